import { randomUUID } from "node:crypto";
import { Document, Scalar, visit } from "yaml";
import { checkData, Expression, splitTokens, wholeToken } from "../terraform/expression";
import { call } from "../terraform/functions";
import { type Piece, Text } from "../terraform/text";

/** Characters that JSON allows raw, but that a YAML reader refuses or takes for a line break. */
const UNSAFE_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/gu;
const NOT_ASCII = /[^\0-\x7e]/gu;
const PLAIN_YAML_STRING = /^[A-Za-z_/][\w./-]*( [\w./-]+)*$/;

export function jsonText(value: unknown): Text {
  return serialize(value, "the JSON", (data) => `${JSON.stringify(data, null, 2)}\n`);
}

export function yamlText(value: unknown): Text {
  return serialize(value, "the YAML", (data) => escapeForYaml(toYaml(data), UNSAFE_IN_YAML));
}

/** YAML on one line and in ASCII, which Terraform's normalisation leaves alone. */
export function yamlLine(value: unknown, name: string): Text {
  return serialize(value, name, (data) => escapeForYaml(toYaml(data, "flow").trimEnd(), NOT_ASCII));
}

function toYaml(data: unknown, collectionStyle: "block" | "flow" = "block"): string {
  const document = new Document(data, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && !PLAIN_YAML_STRING.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const style = collectionStyle === "flow" ? { collectionStyle, flowCollectionPadding: false } : {};
  return document.toString({ doubleQuotedAsJSON: true, lineWidth: 0, singleQuote: false, ...style });
}

/** These characters only ever stand inside double quotes. */
function escapeForYaml(yaml: string, characters: RegExp): string {
  return yaml.replace(characters, (character) => {
    const code = character.codePointAt(0)!.toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
}

/** Writes the document with a marker for each token, then lets Terraform put JSON, which is YAML too, in their place. */
function serialize(value: unknown, name: string, write: (data: unknown) => string): Text {
  const marker = `@${randomUUID()}`;
  const tokens: Expression[] = [];
  const mark = (kind: "value" | "part", token: Expression): string => `${marker}${kind}${tokens.push(token) - 1};`;
  const markString = (string: string, where: string): string =>
    splitTokens(string, where)
      .map((part) => (typeof part === "string" ? part : mark("part", part)))
      .join("");

  const markAll = (item: unknown, where: string, depth: number): unknown => {
    const token = wholeToken(item);
    if (token) return mark("value", token);
    checkData(item, where, depth);
    if (typeof item === "string") return markString(item, where);
    if (typeof item !== "object" || item === null) return item;
    if (Array.isArray(item)) return Array.from(item, (member, i) => markAll(member, `${where}[${i}]`, depth + 1));
    return Object.fromEntries(
      Object.entries(item).map(([key, member]) => [
        markString(key, where),
        markAll(member, `${where}.${key}`, depth + 1),
      ]),
    );
  };

  const pieces = write(markAll(value, name, 0)).split(new RegExp(`("${marker}value\\d+;"|${marker}part\\d+;)`));
  return Text.join(
    pieces.map((piece, i): Piece => {
      if (i % 2 === 0) return piece;
      const json = toJson(tokens[Number(/(\d+);/.exec(piece)![1])]);
      return piece.startsWith('"') ? json : call("trimsuffix", call("trimprefix", json, '"'), '"');
    }),
  );
}

function toJson(token: Expression): Expression {
  // Of the characters in UNSAFE_IN_YAML that jsonencode leaves raw, NEL is the one that readers alter without a word.
  return call("replace", call("jsonencode", token), "\x85", "\\u0085");
}
