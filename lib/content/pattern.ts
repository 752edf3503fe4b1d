import { refuse, show } from "../errors";
import type { Text } from "../terraform/text";

/** An escape, a bracket expression, or any other character. */
const PARTS = /\\.|\[\^?\]?(?:\[([:.=]).*?\1\]|[^\]])*\]|./gsu;

const CLASSES: Partial<Record<string, string>> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  blank: " \\t",
  digit: "0-9",
  lower: "a-z",
  space: " \\t-\\r",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};

/** Refuses what JavaScript and the host's `grep -E` would read differently, which would silently match nothing. */
export function checkPattern(pattern: Text, name: string): void {
  const parts = pattern.sketch("x").match(PARTS) ?? [];
  const advice = parts.map((part, i) => adviceOn(part, parts[i - 1], parts.slice(i + 1))).find(Boolean);
  if (advice) refuse(`${name} ${show(pattern.sketch())} is not a POSIX extended expression. ${advice}`);
}

function adviceOn(part: string, before: string | undefined, after: string[]): string | undefined {
  if (/^\\(?![bBsSwW])[A-Za-z]/.test(part)) return "Write [0-9] for \\d, [[:blank:]] for \\t, and others as they are.";
  if (part === "?" && /^[(*+?}]$/.test(before ?? "")) return "Use no (?: or *?.";
  if (!part.startsWith("[") || part.length === 1) return undefined;
  if (/^\[:\w+:\]$/.test(part)) return `Write [${part}].`;
  if (/[^\0-\x7f]/.test(part)) return "Brackets hold only ASCII. Write (é|è) for [éè].";
  const inside = part.replaceAll("\\\\", "");
  if (/\\([A-Za-z0-9]|-(?!\]$))/.test(inside) || (inside.endsWith("\\]") && after.includes("]"))) {
    return "A backslash in brackets is only a backslash. Write [:space:] for \\s, [:alnum:]_ for \\w, and put - last.";
  }
  return undefined;
}

/** New text is literal. So what would stand for a group in sed, Ansible or JavaScript would be written as it is. */
export function refuseBackReference(pattern: Text, replacement: Text, name: string): void {
  const groups = (pattern.sketch("x").match(PARTS) ?? []).filter((part) => part === "(").length;
  const references = replacement.sketch("x").matchAll(/(?:\\|\\g<|\$\{?)([1-9])/g);
  const [reference] = [...references].find(([, number]) => Number(number) <= groups) ?? [];
  if (!reference) return;
  refuse(
    `${name} has ${reference}, but is literal text, in which that does not stand for the pattern's group. Match only what is to change, or write all of the new text. If it is meant literally, leave out the parentheses.`,
  );
}

/** Whether a pattern is sure to match a line. One that cannot be read here is left to the host. */
export function matches(pattern: Text, line: string): boolean {
  const source = pattern.known?.replace(PARTS, (part) =>
    part.startsWith("[")
      ? part.replace(/\\/g, "\\\\").replace(/\[:(\w+):\]/g, (_, name: string) => CLASSES[name] ?? "")
      : part,
  );
  try {
    return Boolean(source) && new RegExp(source!).test(line);
  } catch {
    return false;
  }
}
