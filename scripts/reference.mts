// The text of API.md: for each construct its purpose, its example, its props and their rules.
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
/** For an interface or a class, the sections that have its props or members. */
const usersOf = new Map<Export, Set<Export>>();
/** A shorter rest of a comment stays in its row. */
const LONGEST_ASIDE = 160;
const FOREIGN = { cdktf: "any resource", "@cdktf/provider-aws": "the provider's `Instance`" };

const oneLine = (text: string) => text.replace(/\s+/g, " ").replaceAll("|", "\\|").trim();
const docOf = (symbol: ts.Symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));
const tagOf = (symbol: ts.Symbol, name: string) =>
  ts.displayPartsToString(symbol.getJsDocTags(checker).find((tag) => tag.name === name)?.text);
const namesOf = (symbols: ts.Symbol[]) => symbols.map(({ name }) => `\`${name}\``).join(", ");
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

/** The exported interface or class that declares a prop or a member. */
const homeOf = (symbol: ts.Symbol) =>
  exported.find((each) => each.symbol.declarations?.includes(symbol.declarations![0].parent as ts.Declaration));

/**
 * A table with a row for each symbol, and below it the rest of each comment. What several sections have is told once, in
 * the section of its home, and is only named in the others.
 */
function listing(page: Export, symbols: ts.Symbol[], header: string[], cellsOf: (symbol: ts.Symbol) => string[]) {
  const own: ts.Symbol[] = [];
  const elsewhere = new Map<Export, ts.Symbol[]>();
  for (const symbol of symbols) {
    const home = homeOf(symbol);
    if (home) usersOf.set(home, (usersOf.get(home) ?? new Set<Export>()).add(page));
    if (!home || home === page || usersOf.get(home)!.size === 1) own.push(symbol);
    else elsewhere.set(home, [...(elsewhere.get(home) ?? []), symbol]);
  }
  const notes: string[] = [];
  const rows = own.map((symbol) => {
    const [meaning, ...rest] = docOf(symbol).split("\n\n");
    if (rest.join().length < LONGEST_ASIDE) return [...cellsOf(symbol), docOf(symbol)];
    notes.push(`#### ${page.name}.${symbol.name}`, meaning, ...rest);
    return [...cellsOf(symbol), `${meaning} [More](#${(page.name + symbol.name).toLowerCase()})`];
  });
  const shared = [...elsewhere].map(([home, each]) => `- From ${code(home.name)}: ${namesOf(each)}.`);
  return { top: [table([...header, "Meaning"], rows), shared.join("\n")], notes };
}

type Listing = ReturnType<typeof listing>;

const inOrder = (...listings: Listing[]) => [
  ...listings.flatMap(({ top }) => top),
  ...listings.flatMap(({ notes }) => notes),
];

function propsOf(page: Export, type: ts.Type): Listing {
  const forms = membersOf(checker.getNonNullableType(type));
  const all = forms.flatMap((form) => checker.getPropertiesOfType(form)).filter((prop) => typeTextOf(prop) !== "never");
  const defaultOf = (prop: ts.Symbol) => {
    if (all.filter(({ name }) => name === prop.name).length < forms.length) return "give one of these";
    if (!(prop.flags & ts.SymbolFlags.Optional)) return "required";
    const given = tagOf(prop, "default");
    return given.startsWith("- ") ? given.slice(2) : given && `\`${given}\``;
  };
  const props = [...new Map(all.map((prop) => [prop.name, prop])).values()];
  const ours = props
    .filter((prop) => !fileOf(prop).includes("node_modules"))
    .sort((a, b) => Number(defaultOf(b) === "required") - Number(defaultOf(a) === "required"));
  const { top, notes } = listing(page, ours, ["Prop", "Type", "Default"], (prop) => [
    `\`${prop.name}\``,
    code(typeTextOf(prop)),
    defaultOf(prop),
  ]);
  const theirs = Object.entries(FOREIGN).flatMap(([folder, meaning]) => {
    const found = props.filter((prop) => fileOf(prop).includes(`node_modules/${folder}/`));
    return found.length ? `- As in ${meaning}: ${namesOf(found)}.` : [];
  });
  return { top: [top[0], [top[1], ...theirs].filter(Boolean).join("\n")], notes };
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

function publicMembersOf(page: Export, type: ts.Type, heading: string) {
  const ours = checker
    .getPropertiesOfType(type)
    .filter((each) => isPublic(each) && !fileOf(each).includes("node_modules"));
  return listing(page, ours, [heading], (each) => [signatureOf(each)]);
}

function classSections(page: Export) {
  const { name, symbol } = page;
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
    ...inOrder(
      ...(props ? [propsOf(page, checker.getTypeOfSymbol(props))] : []),
      publicMembersOf(page, statics, "Static method"),
      publicMembersOf(page, checker.getDeclaredTypeOfSymbol(symbol), "Member"),
    ),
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
      ...inOrder(propsOf(each, type)),
      table(
        ["Constant", "Meaning"],
        constants.map((value) => [`\`${value.name}\``, docOf(value)]),
      ),
    ];
  };
  const [purpose, ...rules] = docOf(symbol).split("\n\n");
  const from = entry.includes("/") && !docOf(symbol).includes(entry) ? ` From \`${entry}\`.` : "";
  return [`### ${name}`, purpose + from, tagOf(symbol, "example"), ...rules, ...body()].filter(Boolean).join("\n\n");
}

export function reference() {
  const rank = ({ name }: Export) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
  const main = exported
    .filter(({ symbol }) => symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Function))
    .sort((a, b) => rank(a) - rank(b));
  const types = new Map<string, string>();
  const write = () => {
    const written = main.map(section);
    for (const each of mentioned) if (!main.includes(each)) types.set(each.name, section(each));
    return written;
  };
  // The first pass only finds out what is shared.
  write();
  const pages = write();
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
