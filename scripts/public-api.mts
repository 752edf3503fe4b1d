// The package's exports, as the TypeScript compiler sees them.
import { fileURLToPath } from "node:url";
import ts from "typescript";

export const inRoot = (name: string) => fileURLToPath(new URL(`../${name}`, import.meta.url));

const ENTRIES = {
  "cdktf-provision": "lib/index.ts",
  "cdktf-provision/aws": "lib/aws/index.ts",
  "cdktf-provision/grid": "lib/grid/index.ts",
  "cdktf-provision/testing": "lib/testing/index.ts",
};
const options = { strict: true, module: ts.ModuleKind.Node16, resolveJsonModule: true, skipLibCheck: true };
const program = ts.createProgram(Object.values(ENTRIES).map(inRoot), options);

export const checker = program.getTypeChecker();

export const exported = Object.entries(ENTRIES).flatMap(([entry, file]) =>
  checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(inRoot(file))!)!)
    .map((alias) => ({ entry, name: alias.name, symbol: checker.getAliasedSymbol(alias) })),
);

export const membersOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
export const fileOf = (symbol?: ts.Symbol) => symbol?.declarations?.[0]?.getSourceFile().fileName ?? "";
