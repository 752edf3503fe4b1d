import { refuse, show } from "../errors";
import { type Expression, isPlainObject, wholeToken } from "../terraform/expression";
import { call, conditional, element, mapList } from "../terraform/functions";
import { type Piece, Text, text } from "../terraform/text";

const QUOTED_QUOTE = "'\\''";

/** One shell word that means exactly this text. */
export function word(value: Piece): Text {
  return text`'${replaced(text`${value}`, "'", QUOTED_QUOTE)}'`;
}

/** A user's string for a shell, which cannot hold a NUL. */
export function shellText(value: unknown, name: string): Text {
  const result = Text.of(value, name);
  if (result.sketch().includes("\0")) refuse(`${name} contains a NUL character, which no shell can hold.`);
  return result;
}

/** A user's list of strings, or list token, as shell words. */
export function words(list: readonly string[], name: string): Text {
  const token = wholeToken(list);
  if (token) {
    return text`${call(
      "join",
      " ",
      mapList(token, (item) => word(call("tostring", item)).expression),
    )}`;
  }
  if (!Array.isArray(list)) refuse(`${name} is ${show(list)}. Give a list of strings.`);
  return Text.join(
    Array.from(list, (item, i) => word(shellText(item, `${name}[${i}]`))),
    " ",
  );
}

/** A command that writes lines to a file, with no process of its own. Their fields are encoded, so none has a quote. */
export function writeLines(target: string, lines: Piece): Text {
  return text`printf %s '${lines}' >${target}\n`;
}

/** The same for lines in which the shell is to expand variables. */
export function writeExpanded(target: string, lines: Piece): Text {
  return text`printf %s "${lines}" >${target}\n`;
}

/** A command that writes the bytes behind `base64` to a file. Plain ASCII that synth knows needs no process. */
export function writeDecoded(target: string, base64: Piece): Text {
  const { known } = text`${base64}`;
  const bytes = known === undefined ? undefined : Buffer.from(known, "base64").toString("latin1");
  if (bytes !== undefined && /^[\t\n -~]*$/.test(bytes)) return text`printf %s ${word(bytes)} >${target}\n`;
  return text`base64 -d >${target} <<'END_OF_DATA'\n${base64}\nEND_OF_DATA\n`;
}

const PLAIN_WORD = "^[A-Za-z0-9_@%+=:,./~-]+$";

/** A word for people to read and paste, quoted only if it must be. A leading `~` is left to be expanded. */
export function wordIfNeeded(value: Text): Text {
  if (value.known !== undefined) return new RegExp(PLAIN_WORD).test(value.known) ? value : word(value);
  const isPlain = call("can", call("regex", PLAIN_WORD, value.expression));
  return text`${conditional(isPlain, value.expression, word(value).expression)}`;
}

/** Escapes a character everywhere in a text. */
export function replaced(value: Text, from: string, to: string): Text {
  return value.map(
    (part) => part.replaceAll(from, () => to),
    (part) => (part.isWord ? part : call("replace", part, from, to)),
  );
}

/** A user's map of variables, or map token, as `NAME=value` words in the order of their names. */
export function assignments(variables: Readonly<Record<string, string>>, name: string): Text {
  const token = wholeToken(variables);
  if (token) {
    const assignment = (key: Expression): Expression =>
      word(text`${key}=${call("tostring", element(token, key))}`).expression;
    return text`${call("join", " ", mapList(call("keys", token), assignment))}`;
  }
  if (!isPlainObject(variables)) refuse(`${name} is ${show(variables)}. Give a map of names to strings.`);
  const each = Object.keys(variables)
    .sort()
    .map((key) => {
      checkVariableName(key, name);
      return word(text`${key}=${shellText(variables[key], `${name}.${key}`)}`);
    });
  return Text.join(each, " ");
}

export function checkVariableName(key: string, name: string): void {
  if (!/^[A-Za-z_]\w*$/.test(key)) {
    refuse(`${name} has the name ${show(key)}. Use letters, digits and _, with no digit first.`);
  }
}

/** A line of fields, as the installer reads them. */
export function line(...fields: Piece[]): Text {
  return text`${Text.join(fields, "\t")}\n`;
}

/** Any text as one such field. */
export function encoded(value: Piece = ""): Text {
  return text`${value}`.percentEncoded;
}
