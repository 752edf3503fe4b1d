import { createHash } from "node:crypto";
import type { TerraformElement, TerraformStack } from "cdktf";
import type { Node } from "constructs";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** The readable end of `text`, in the characters that Terraform allows in a name. */
export function slug(text: string): string {
  const words = text.replace(/[^A-Za-z0-9]+/g, "_");
  return words.slice(-48).replace(/^_|_$/g, "");
}

/** A construct id for any text. CDKTF drops punctuation from ids, so the hash keeps `a.conf` apart from `aconf`. */
export function idFor(kind: string, text: string): string {
  return `${kind}_${slug(text)}_${sha256(text).slice(0, 8)}`;
}

/** CDKTF starts a name with the first id of the path, but Terraform takes none that starts with a digit or a hyphen. */
export function validName(name: string): string {
  return /^[\p{L}_]/u.test(name) ? name : `_${name}`;
}

export function validlyNamed<T extends TerraformElement>(element: T): T {
  const name = element.cdktfStack.getLogicalId(element);
  if (validName(name) !== name) element.overrideLogicalId(validName(name));
  return element;
}

/** The name of a resource that is not in the code. CDKTF makes one from nothing but the ids on the way down from the stack. */
export function nameAt(stack: TerraformStack, ids: readonly string[]): string {
  return validName(stack.getLogicalId({ scopes: [stack, ...ids.map((id) => ({ node: { id } }))] } as Node));
}
