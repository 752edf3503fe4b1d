import { refuse, show } from "../../errors";
import { shellText, word } from "../../shell/quote";
import { keepOutputPrivate } from "../../terraform/assets";
import { type Expression, isPlainObject, wholeToken } from "../../terraform/expression";
import { call, element, mapList } from "../../terraform/functions";
import { Text, text } from "../../terraform/text";

/** What a header's name may not have. `runtime/kinds/files/headers.sh` holds tokens to the same rules. */
const NOT_IN_A_NAME = /[^\w!#$%&'*+.^`|~-]/;

/** Each header's name and value as shell words, or nothing if there are none. No message shows a value. */
export function headerWords(headers: unknown): Text | undefined {
  if (headers == null) return undefined;
  const token = wholeToken(headers);
  if (token) {
    const pair = (name: Expression): Expression =>
      text`${word(name)} ${word(call("chomp", call("tostring", element(token, name))))}`.expression;
    return text`${call("join", " ", mapList(call("keys", token), pair))}`;
  }
  if (!isPlainObject(headers)) refuse('headers is not a map. Write it as { Authorization: "Bearer ..." }.');
  const pairs = Object.entries(headers).map(
    ([name, value]) => text`${word(nameOf(name))} ${word(valueOf(name, value))}`,
  );
  return pairs.length ? Text.join(pairs, " ") : undefined;
}

function nameOf(name: string): string {
  if (Text.of(name, "a name in headers").known === undefined) {
    refuse("a name in headers has a token. Give a plain name.");
  }
  const wrong = name.search(NOT_IN_A_NAME);
  if (name !== "" && wrong < 0) return name;
  // The rest may be the value, as in "Authorization: Bearer ...".
  const which = name === "" ? "is empty" : `begins with ${show(name.slice(0, wrong + 1))}`;
  return refuse(`a name in headers ${which}. Use letters, digits and -, and give the value apart.`);
}

function valueOf(name: string, given: unknown): Text {
  const header = `the header ${show(name)}`;
  if (!["string", "number", "boolean"].includes(typeof given) && (Array.isArray(given) || !wholeToken(given))) {
    refuse(`${header} is not a string. Give one, or leave the header out.`);
  }
  const value = shellText(given, header);
  if (/[^\t -~\u0080-\uffff]/.test(value.sketch())) {
    refuse(`${header} has a line break or another control character. Remove it, for example with trim().`);
  }
  if (value.sketch("") !== "") keepOutputPrivate();
  // What file() reads mostly ends in a newline.
  return value.map(
    (part) => part,
    (part) => call("chomp", part),
  );
}
