import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { assemblePlanner } from "../../../lib/shell/planner";
import { ROOT } from "../../support/tools";

const FOLDER = join(ROOT, "runtime/kinds/files/planner");
const FILES = Object.fromEntries(
  readdirSync(FOLDER, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".awk"))
    .map((name) => [name, readFileSync(join(FOLDER, name), "utf8")]),
);
const SETTINGS = [...readFileSync(join(FOLDER, "../plan.sh"), "utf8").matchAll(/-v (\w+)=/g)].map(([, name]) => name);
const KEYWORDS = "break continue delete do else exit for function getline if in print printf return while".split(" ");

const changed = (file: string, from: string, to: string) => {
  expect(FILES[file]).toContain(from);
  return { ...FILES, [file]: FILES[file].replace(from, to) };
};

/** Each function's code, without its comments, strings and patterns. */
function functionsIn(files: Record<string, string>) {
  return Object.entries(files).flatMap(([file, source]) => {
    const code = source.replace(/#.*|"(\\.|[^"\\])*"|(?<=[~,] |\()\/(\\.|\[[^\]]*\]|[^/\\\n])+\//g, "0");
    return [...code.matchAll(/^(?:function (\w+)\(([^)]*)\)|BEGIN) \{\n(.*?)^\}/gms)].map(
      ([, name, parameters = "", body]) => ({
        file,
        name,
        parameters: parameters.match(/\w+/g) ?? ([] as string[]),
        body,
      }),
    );
  });
}

/** The names that a body assigns, or hands to a function that fills them. */
function writtenIn(body: string, fillers: (readonly [string, number])[]) {
  const names = [...body.matchAll(/(?:\+\+|--|delete |getline |for \((?=\w+ in ))(\w+)/g)].map(([, name]) => name);
  let flat = body;
  for (let before = ""; flat !== before; flat = flat.replace(/\[[^[\]]*\]/g, "")) {
    before = flat;
    names.push(...[...flat.matchAll(/(\w+)(?: [-+*/]?= |\+\+|--)/g)].map(([, name]) => name));
  }
  for (const [filler, position] of fillers) {
    const calls = new RegExp(`\\b${filler}\\((?:(?:[^,()]|\\([^()]*\\))*, ){${position}}(\\w+)[,)]`, "g");
    names.push(...[...flat.matchAll(calls)].map(([, name]) => name));
  }
  return names;
}

function faultsOfGlobals(files: Record<string, string>) {
  const functions = functionsIn(files);
  const builtIn = [
    ["split", 1],
    ["sub", 2],
    ["gsub", 2],
  ] as const;
  const fillers = functions.flatMap(({ name, parameters, body }) =>
    writtenIn(body, [...builtIn])
      .filter((each) => parameters.includes(each) && new RegExp(`\\b${each}\\[`).test(body))
      .map((array) => [name, parameters.indexOf(array)] as const),
  );
  const [writers, used] = [new Map<string, Set<string>>(), new Set<string>()];
  for (const { file, parameters, body } of functions) {
    const isGlobal = (name: string) => /^[a-z]/.test(name) && !parameters.includes(name) && !KEYWORDS.includes(name);
    (body.match(/\b\w+\b(?!\()/g) ?? []).filter(isGlobal).forEach((name) => used.add(name));
    for (const name of writtenIn(body, [...builtIn, ...fillers]).filter(isGlobal)) {
      writers.set(name, new Set([...(writers.get(name) ?? []), file]));
    }
  }
  const prefixOf = (file: string) => `${basename(file, ".awk").replace(/ies$/, "y").replace(/s$/, "")}_`;
  return [...used].flatMap((name) => {
    const all = [...(writers.get(name) ?? [])].sort();
    if (SETTINGS.includes(name) ? !all.length : all.length === 1 && name.startsWith(prefixOf(all[0]))) return [];
    return `${name} is written by ${all.join(" and ") || "no file"}`;
  });
}

test("each global of the planner is written by the one file that its name begins with", () => {
  expect(faultsOfGlobals(FILES)).toEqual([]);
});

test.each([
  ["change_unchanged++", "change_unchanged is written by changes.awk and operations/absent.awk"],
  ["host_kind[op_path[o]] = 1", "host_kind is written by host.awk and operations/absent.awk"],
  ["find_debts(at, 1, manifest_owes)", "manifest_owes is written by manifest.awk and operations/absent.awk"],
  ["forgotten = 1", "forgotten is written by operations/absent.awk"],
  ["uid = 0", "uid is written by operations/absent.awk"],
  ["host_knid[at]", "host_knid is written by no file"],
])("%s in another file is noticed", (code, fault) => {
  expect(faultsOfGlobals(changed("operations/absent.awk", "count_unchanged()", code))).toEqual([fault]);
});

test("no field is read by its position", () => {
  expect(
    Object.values(FILES)
      .join("")
      .match(/\b(?!pieces|rules)\w+\[\d+\]/g),
  ).toBeNull();
});

test.each([
  ["function file_plan(", "function file_plna(", "nothing calls file_plna"],
  ["function file_plan(o", "function file_plan(operation", "the parameter of file_plan must be named o"],
  ["function file_drop(r", "function file_drop(o", "the parameter of file_drop must be named r"],
  ["function file_probe(", "function fiel_probe(", "file_want needs a file_probe"],
  ["function file_drop(", "function fiel_drop(", "fiel_drop needs the fields of FIEL_RECORD"],
  ["[FILE_MODE]", "[FILE_MOOD]", "FILE_MOOD is no declared field"],
  ["# fields FILE: kind", "# fields FILE: kind kind", "FILE_KIND is declared twice"],
])("the planner is not put together with %s written as %s", (from, to, message) => {
  expect(() => assemblePlanner(Object.values(changed("operations/file.awk", from, to)))).toThrow(message);
});
