import { isUtf8 } from "node:buffer";
import { basename } from "node:path";
import { refuse, show } from "../errors";
import { assetOf } from "../terraform/assets";
import { isPlainObject, valueOf, wholeToken } from "../terraform/expression";
import { call } from "../terraform/functions";
import { slug } from "../terraform/ids";
import { type Text, text } from "../terraform/text";

/** What Terraform makes of a template, which was read from `path`. */
export function renderedTemplate(path: string, source: Buffer, variables: unknown): Text {
  if (!isUtf8(source)) refuse(`template ${show(path)} is not UTF-8. Save it as UTF-8, or use Content.file.`);
  // Terraform leaves all that follows it unrendered.
  if (/\r(?!\n)/.test(source.toString())) refuse(`template ${show(path)} has a CR alone. Save it with LF or CRLF.`);
  if (!wholeToken(variables)) checkSyntax(path, source.toString(), namesOf(variables));
  const template = assetOf(source, `-${slug(basename(path))}`);
  return text`${call("tostring", call("templatefile", template, valueOf(variables, "variables")))}`;
}

function namesOf(variables: unknown): string[] {
  if (!isPlainObject(variables)) refuse(`the template's variables are ${show(variables)}. Give an object.`);
  const bad = Object.keys(variables).find((name) => !/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name));
  if (bad !== undefined) {
    refuse(`template variable ${show(bad)} is not a Terraform name. Use letters, digits, _ and -.`);
  }
  return Object.keys(variables);
}

/** Terraform would install Jinja as it is, and fail on the shell's variables without naming the file. */
function checkSyntax(path: string, source: string, names: string[]): void {
  if (names.length && /\{[{%]/.test(source) && !/[$%]\{/.test(source)) {
    refuse(`template ${show(path)} looks like Jinja, and uses none of its variables. Write \${name} for {{ name }}.`);
  }
  const inLoops = [...source.matchAll(/\bfor\s+([\w-]+)(?:\s*,\s*([\w-]+))?\s+in\b/g)].flatMap((loop) => loop.slice(1));
  const known = new Set([...names, ...inLoops, "true", "false", "null"]);
  for (const [start, name, next] of source.matchAll(/(?<!\$)\$\{([A-Za-z_]\w*)(\}|:[-=?+])/g)) {
    if (next === "}" && known.has(name)) continue;
    const cause = next === "}" ? "which is not among its variables. Add it, or" : "which Terraform cannot read. So";
    refuse(`template ${show(path)} has ${start}, ${cause} write $${start} to keep it as text.`);
  }
}
