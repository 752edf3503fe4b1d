import fc from "fast-check";

const SYNTAX = [
  "$",
  "{",
  "}",
  "%",
  "\\",
  '"',
  "'",
  "${",
  "$${",
  "%{",
  "%%{",
  "\\n",
  "\n",
  "\r\n",
  "\t",
  " ",
  "`",
  "#",
  ": ",
  "- ",
  "*",
];
const WORDS = [
  "${HOME}",
  "${1+1}",
  "%{http_code}",
  "${#a[@]}",
  "^\\d+",
  "$(id)",
  "yes",
  "0644",
  "null",
  "1e3",
  "a",
  "END_OF_DATA",
];
const STABLE_UNICODE = ["é", "日本", "😀", "\u00a0", "\u2028", "\u0085"];
/** What Terraform's normalisation would change or drop. */
const UNSTABLE_UNICODE = ["e\u0301", "\u0301", "\u2126", "\ufeff"];

/** Stands for a token in a sample. */
export const TOKEN = "<TOKEN>";

/** The same awkward strings on every run, unless SEED says otherwise. */
export function awkwardStrings(count: number, { normalised = false, tokens = true } = {}) {
  const pieces = [
    ...SYNTAX,
    ...WORDS,
    ...STABLE_UNICODE,
    ...(normalised ? [] : UNSTABLE_UNICODE),
    ...(tokens ? Array(6).fill(TOKEN) : []),
  ];
  const strings = fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((each) => each.join(""));
  const known = tokens ? [`cost $${TOKEN}`, `$\${A:-${TOKEN}}`, `%${TOKEN}{`, `${TOKEN}`, `"${TOKEN}"`] : [];
  return fc.sample(strings, {
    seed: Number(process.env.SEED ?? 20261225),
    numRuns: count,
    examples: ["", ...known].map((each) => each),
  });
}

/** The value that Terraform gives the token. It is awkward too. */
export const TOKEN_VALUE = "${v} %{x} $$ \\n \"q\" 'q'\né\u0085日本";
