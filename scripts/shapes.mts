// Describes the public props from their types, for lib/props/check.ts. With --check, fails if the description is stale.
import { readFileSync, writeFileSync } from "node:fs";
import ts from "typescript";
import { checker, exported, fileOf, inRoot, membersOf } from "./public-api.mts";

/** The code that uses these has a better message for a wrong one. */
const CHECKED = [
  "Content",
  "Edit",
  "Host",
  "ITerraformIterator",
  "ITerraformDependable",
  "IConstruct",
  "RemoteStep",
  "CloudInit",
  "GridNetwork",
];
/** The grid hands these to its provider, so they may be tokens. */
const PASSED_ON = /\/grid\/(scheduler|workloads|network)\.ts$/;

const shapes: Record<string, Record<string, unknown[]>> = {};

function describe(name: string, type: ts.Type) {
  if (shapes[name]) return { props: name };
  const shape: Record<string, unknown[]> = (shapes[name] = {});
  for (const prop of membersOf(type).flatMap((member) => checker.getPropertiesOfType(member))) {
    const forms = formsOf(checker.getTypeOfSymbol(prop), `${name}.${prop.name}`);
    if (forms.includes("boolean") && PASSED_ON.test(fileOf(prop))) forms.push("token");
    if (forms.length) shape[prop.name] = forms;
  }
  return { props: name };
}

function formsOf(type: ts.Type, place: string): unknown[] {
  const members = membersOf(type).filter(({ flags }) => !(flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Never)));
  const oneOf = members.flatMap((member) => (member.isStringLiteral() ? member.value : []));
  const others = members.filter((member) => !member.isStringLiteral());
  const isOneShape = others.length > 1 && others.every((member) => member.isIntersection());
  const forms = isOneShape ? [describe(place, type)] : [...new Set(others.map((member) => formOf(member, place)))];
  return oneOf.length && !forms.includes("string") ? [{ oneOf }, ...forms] : forms;
}

function formOf(type: ts.Type, place: string): unknown {
  const has = (flags: ts.TypeFlags) => (type.isIntersection() ? type.types : [type]).some((each) => each.flags & flags);
  const symbol = type.aliasSymbol ?? type.symbol;
  if (has(ts.TypeFlags.String)) return "string";
  if (has(ts.TypeFlags.Number)) return "number";
  if (has(ts.TypeFlags.BooleanLike)) return "boolean";
  if (has(ts.TypeFlags.Any | ts.TypeFlags.Unknown) || CHECKED.includes(symbol?.name)) return "checked";
  if (symbol?.name === "IResolvable") return "token";
  if (checker.isArrayType(type)) return { list: formsOf(type.getNumberIndexType()!, place) };
  if (type.getStringIndexType()) return { map: formsOf(type.getStringIndexType()!, place) };
  if (type.isClass() || fileOf(symbol).includes("/node_modules/cdktf/")) return "instance";
  return describe(symbol && !symbol.name.startsWith("__") ? symbol.name : place, type);
}

for (const { name, symbol } of exported) {
  // A RemoteKind says its props itself.
  if (fileOf(symbol).includes("/lib/kinds/")) continue;
  if (/(Props|Options|Arguments)$/.test(name)) describe(name, checker.getDeclaredTypeOfSymbol(symbol));
}

const lines = Object.keys(shapes)
  .sort()
  .map((name) => `  ${JSON.stringify(name)}: ${JSON.stringify(shapes[name])}`);
const text = `{\n${lines.join(",\n")}\n}\n`;
if (!process.argv.includes("--check")) writeFileSync(inRoot("lib/props/shapes.json"), text);
else if (readFileSync(inRoot("lib/props/shapes.json"), "utf8") !== text) {
  console.error("lib/props/shapes.json is stale. Run: npm run api");
  process.exitCode = 1;
}
