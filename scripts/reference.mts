// The text of API.md: for each construct its purpose, its example, and one table of all its props.
import ts from "typescript";
import { checker, exported, fileOf, membersOf } from "./public-api.mts";

type Export = (typeof exported)[number];

const ORDER = [
  "SshHost",
  "RemoteSequence",
  "RemoteFiles",
  "Content",
  "Edit",
  "RemoteCommand",
  "LocalCommand",
  "RemotePackages",
  "RemoteRepository",
  "RemoteUser",
  "RemoteService",
  "RemoteRelease",
  "RemoteCompose",
  "RemoteFirewall",
  "RemoteReboot",
  "RemoteValue",
  "RemoteFacts",
  "CloudInit",
  "AwsHost",
];
/** Types that a page has named, and that need a section of their own. */
const mentioned = new Set<Export>();

const oneLine = (text: string) => text.replace(/\s+/g, " ").replaceAll("|", "\\|").trim();
const docOf = (symbol: ts.Symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));
const tagOf = (symbol: ts.Symbol, name: string) =>
  ts.displayPartsToString(symbol.getJsDocTags(checker).find((tag) => tag.name === name)?.text);
const table = (header: string[], rows: string[][]) =>
  rows.length
    ? [header, header.map(() => "---"), ...rows].map((row) => `| ${row.map(oneLine).join(" | ")} |`).join("\n")
    : "";

function isPublic(symbol: ts.Symbol) {
  const hidden = ts.ModifierFlags.Private | ts.ModifierFlags.Protected;
  const [declaration] = symbol.declarations ?? [];
  return (
    declaration &&
    !(ts.getCombinedModifierFlags(declaration) & hidden) &&
    !symbol.getJsDocTags().some(({ name }) => name === "internal")
  );
}

/** Code, with a link for each of the package's own names in it. */
function code(source: string) {
  const pieces = source.replace(/\breadonly /g, "").split(/\b([A-Z]\w+)\b/);
  const linked = pieces.map((piece) => {
    const target = exported.find(({ name }) => name === piece);
    if (target) mentioned.add(target);
    return target ? `\`[\`${piece}\`](#${piece.toLowerCase()})\`` : piece;
  });
  return `\`${linked.join("")}\``.replaceAll("``", "");
}

const typeTextOf = (symbol: ts.Symbol) =>
  (symbol.declarations![0] as ts.PropertySignature).type?.getText() ??
  checker.typeToString(checker.getTypeOfSymbol(symbol));

function propsTable(type: ts.Type) {
  const forms = membersOf(checker.getNonNullableType(type));
  const all = forms.flatMap((form) => checker.getPropertiesOfType(form)).filter((prop) => typeTextOf(prop) !== "never");
  const props = [...new Map(all.map((prop) => [prop.name, prop])).values()];
  const rows = props.map((prop) => {
    const isOneOfSeveral = all.filter(({ name }) => name === prop.name).length < forms.length;
    const given = tagOf(prop, "default");
    const fallback = given.startsWith("- ") ? given.slice(2) : given && `\`${given}\``;
    const isOptional = prop.flags & ts.SymbolFlags.Optional;
    const source = /node_modules\/(@cdktf\/provider-aws|cdktf)\//.exec(fileOf(prop))?.[1];
    const inherited = source === "cdktf" ? "none" : source ? "the provider's" : "";
    const meaning = source ? `As in ${source === "cdktf" ? "any resource" : "an `Instance`"}.` : docOf(prop);
    return [
      `\`${prop.name}\``,
      code(typeTextOf(prop)),
      isOneOfSeveral ? "give one of these" : isOptional ? fallback || inherited : "required",
      meaning,
    ];
  });
  return table(
    ["Prop", "Type", "Default", "Meaning"],
    rows.sort((a, b) => Number(b[2] === "required") - Number(a[2] === "required")),
  );
}

function signatureOf(symbol: ts.Symbol) {
  const declaration = symbol.declarations![0];
  if (!ts.isMethodDeclaration(declaration) && !ts.isFunctionDeclaration(declaration)) {
    return `\`${symbol.name}\`: ${code(typeTextOf(symbol))}`;
  }
  return code(
    `${symbol.name}(${declaration.parameters.map((each) => each.getText()).join(", ")}): ${declaration.type!.getText()}`,
  );
}

function membersTable(type: ts.Type, heading: string) {
  const own = checker
    .getPropertiesOfType(type)
    .filter((each) => isPublic(each) && !fileOf(each).includes("node_modules"));
  return table(
    [heading, "Meaning"],
    own.map((each) => [signatureOf(each), docOf(each)]),
  );
}

function classSections({ name, symbol }: Export) {
  const statics = checker.getTypeOfSymbol(symbol);
  const [constructor] = statics.getConstructSignatures();
  const isOpen =
    constructor?.declaration &&
    !(ts.getCombinedModifierFlags(constructor.declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);
  const props = isOpen ? constructor.parameters.at(-1) : undefined;
  if (props && !tagOf(symbol, "example")) throw new Error(`${name} has no @example`);
  const isForSubclasses = constructor?.declaration && !isOpen && tagOf(symbol, "example").includes("super(");
  return [
    isForSubclasses
      ? code(`super(${constructor.declaration!.parameters.map((each) => each.getText()).join(", ")})`)
      : "",
    props ? propsTable(checker.getTypeOfSymbol(props)) : "",
    membersTable(statics, "Static method"),
    membersTable(checker.getDeclaredTypeOfSymbol(symbol), "Member"),
  ];
}

function section(each: Export) {
  const { name, symbol, entry } = each;
  const is = (flags: ts.SymbolFlags) => symbol.flags & flags;
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  const body = () => {
    if (is(ts.SymbolFlags.Class)) return classSections(each);
    if (is(ts.SymbolFlags.Function)) return [signatureOf(symbol)];
    if (is(ts.SymbolFlags.Enum)) {
      return [
        table(
          ["Value", "Meaning"],
          [...symbol.exports!.values()].map((value) => [`\`${value.name}\``, docOf(value)]),
        ),
      ];
    }
    const declaration = symbol.declarations![0];
    if (ts.isTypeAliasDeclaration(declaration) && !/(Options|Props|Check|Commands)$/.test(name)) {
      return [code(declaration.type.getText())];
    }
    const constants = is(ts.SymbolFlags.Variable) ? checker.getPropertiesOfType(checker.getTypeOfSymbol(symbol)) : [];
    return [
      propsTable(type),
      table(
        ["Constant", "Meaning"],
        constants.map((value) => [`\`${value.name}\``, docOf(value)]),
      ),
    ];
  };
  const purpose = docOf(symbol) + (entry.includes("/") && !docOf(symbol).includes(entry) ? ` From \`${entry}\`.` : "");
  return [`### ${name}`, purpose, tagOf(symbol, "example"), ...body()].filter(Boolean).join("\n\n");
}

export function reference() {
  const rank = ({ name }: Export) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
  const main = exported
    .filter(({ symbol }) => symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Function))
    .sort((a, b) => rank(a) - rank(b));
  const pages = main.map(section);
  const types = new Map<string, string>();
  for (const each of mentioned) if (!main.includes(each)) types.set(each.name, section(each));
  return `${[
    "# API",
    "Generated by `npm run api`. A construct is made with `new Name(scope, id, props)`, and its props type is `NameProps`.",
    main.map(({ name }) => code(name)).join(", "),
    "## Constructs and helpers",
    ...pages,
    "## Types",
    ...[...types.keys()].sort().map((name) => types.get(name)),
  ].join("\n\n")}\n`;
}
