import { refuse, show } from "../../errors";
import { encoded } from "../../shell/quote";
import { literal, type Text, text } from "../../terraform/text";
import type { Operation } from "./operation";

/** Refuses to act on a whole system folder. The host looks again, once it has followed links. */
export function checkReach(prop: string, { known = "" }: Text): void {
  if (/^\/[^/]*$|^\/(usr|usr\/local|var)\/(bin|sbin|lib|lib64|libexec|share|include|local|log|run)$/.test(known)) {
    refuse(`${prop} is refused for ${show(known)}, which is one of the system's top folders. Name one below it.`);
  }
}

/** The patterns of `exclude`, as fields of the spec. */
export function rulesOf(exclude: readonly string[]): string[] {
  return exclude.flatMap((pattern) => ruleOf(literal(pattern) ?? refuse("exclude has a token. Give plain patterns.")));
}

/** Removes from a folder what no set wants. */
export function purgeOperation(folder: Text, exclude: readonly string[]): Operation {
  checkReach("purge", folder);
  const rules = rulesOf(exclude);
  return {
    kind: "purge",
    relative: "",
    fields: () => rules,
    fingerprint: () => ["purge", ...exclude.map((pattern) => encoded(pattern))],
    summary: () => text`purged`,
  };
}

/** awk sees bytes, so one character is a first byte and any that continue it. This stands for their range. */
const CONTINUATION = "\0";

const PARTS = /\\(.)|(?<=^|\/)\*{2,}(\/|$)|\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|./gsu;

/** A pattern of a `.gitignore` as a rule for awk, which has no library for them. It is percent-encoded. */
function ruleOf(pattern: string): string[] {
  const [, not, glob, slash] = /^(!?)(.*?)(\/?)(?<!\\) *$/s.exec(pattern) ?? [];
  if (!glob || pattern.startsWith("#")) return [];
  const parts = [...glob.replace(/^\//, "").matchAll(PARTS)].map(([part, escaped, afterStars]) =>
    encoded(expressionFor(part, escaped, afterStars)).known!.replaceAll("%00", "%80-%BF"),
  );
  const start = `${not ? "-" : "+"}${slash ? "d" : "a"}${glob.includes("/") ? "^" : "(^|/)"}`;
  return [`${encoded(start).known}${parts.join("")}%24`];
}

function expressionFor(part: string, escaped: string | undefined, afterStars: string | undefined): string {
  if (afterStars !== undefined) return afterStars ? "(.*/)?" : ".+";
  if (part.startsWith("*")) return "[^/]*";
  if (part === "?") return `[^/${CONTINUATION}][${CONTINUATION}]*`;
  if (part.startsWith("[") && part.length > 1) {
    if (/[^\0-\x7f]/.test(part)) {
      refuse(`exclude has ${show(part)}, but purge takes only ASCII in brackets. Give each name.`);
    }
    return /^.[!^]/.test(part) ? `${part.replace(/^..(\]?-?)/, `[^$1/${CONTINUATION}`)}[${CONTINUATION}]*` : part;
  }
  return (escaped ?? part).replace(/[\\^[]/, "\\$&").replace(/^[.*+?$(){}|]$/, "[$&]");
}
