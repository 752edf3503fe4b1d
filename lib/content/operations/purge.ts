import { refuse, show } from "../../errors";
import { encoded } from "../../shell/quote";
import { literal, type Text, text } from "../../terraform/text";
import type { Operation } from "../entry";

/** Removes from a folder what no set wants. The host refuses more system folders, once it has followed links. */
export function purgeOperation(folder: Text, exclude: readonly string[]): Operation {
  if (/^\/[^/]*$/.test(folder.known ?? "")) {
    refuse(`purge is refused for ${show(folder.known)}, which is one of the system's top folders. Name one below it.`);
  }
  const rules = exclude.flatMap((pattern) =>
    ruleOf(literal(pattern) ?? refuse("exclude has a token. Give plain patterns.")),
  );
  return {
    kind: "purge",
    relative: "",
    fields: () => rules,
    fingerprint: () => ["purge", ...exclude.map((pattern) => encoded(pattern))],
    summary: () => text`purged`,
  };
}

const PARTS = /\\(.)|(?<=^|\/)\*\*(\/|$)|\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|./gsu;

/** A pattern of a `.gitignore` as a rule for awk, which has no library for them. It is percent-encoded. */
function ruleOf(pattern: string): string[] {
  const [, not, glob, slash] = /^(!?)(.*?)(\/?)(?<!\\) *$/s.exec(pattern) ?? [];
  if (!glob || pattern.startsWith("#")) return [];
  const parts = [...glob.replace(/^\//, "").matchAll(PARTS)].map(([part, escaped, afterStars]) => {
    // awk sees bytes, so one character is a first byte and any that continue it.
    if (part === "?") return `${encoded("[^/][").known}%80-%BF${encoded("]*").known}`;
    return encoded(expressionFor(part, escaped, afterStars)).known;
  });
  const start = `${not ? "-" : "+"}${slash ? "d" : "a"}${glob.includes("/") ? "^" : "(^|/)"}`;
  return [`${encoded(start).known}${parts.join("")}%24`];
}

function expressionFor(part: string, escaped: string | undefined, afterStars: string | undefined): string {
  if (afterStars !== undefined) return afterStars ? "(.*/)?" : ".+";
  if (part.startsWith("*")) return "[^/]*";
  if (part.startsWith("[") && part.length > 1) return part.replace(/^\[!/, "[^");
  return (escaped ?? part).replace(/[\\^[]/, "\\$&").replace(/^[.*+?$(){}|]$/, "[$&]");
}
