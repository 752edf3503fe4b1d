import { Token } from "cdktf";
import { refuse, show } from "../errors";
import { Text } from "../terraform/text";

/** Refuses a name that does not match. What tokens add to it is checked on the host. */
export function checkName(prop: string, name: string, pattern: RegExp, example: string): void {
  if (pattern.test(Text.of(name, prop).sketch("x"))) return;
  refuse(`${prop} ${show(name)} is not a name that the host would take. Write it like ${example}.`);
}

/** The same for a list, unless only Terraform knows it. */
export function checkNames(prop: string, names: readonly string[] | undefined, pattern: RegExp, example: string): void {
  if (!Token.isUnresolved(names)) names?.forEach((name, i) => checkName(`${prop}[${i}]`, name, pattern, example));
}
