import { Token } from "cdktf";
import { refuse, show } from "../errors";
import { Text } from "../terraform/text";

/** The name of a user or a group. */
export const ACCOUNT = /^\w[\w.@-]*$/;

/** Refuses what is not the id of a user or a group. */
export function checkId(prop: string, id: number | undefined): void {
  if (id == null || Token.isUnresolved(id) || (Number.isInteger(id) && id >= 0 && id < 2 ** 32 - 1)) return;
  refuse(`${prop} ${show(id)} is not an id. Give a whole number, such as 2000.`);
}

/** Refuses a name that does not match. What tokens add to it is checked on the host. */
export function checkName(prop: string, name: string, pattern: RegExp, example: string): void {
  if (pattern.test(Text.of(name, prop).sketch("x"))) return;
  refuse(`${prop} ${show(name)} is not a name that the host would take. Write it like ${example}.`);
}

/** The same for a list, unless only Terraform knows it. */
export function checkNames(prop: string, names: readonly string[] | undefined, pattern: RegExp, example: string): void {
  if (!Token.isUnresolved(names)) names?.forEach((name, i) => checkName(`${prop}[${i}]`, name, pattern, example));
}
