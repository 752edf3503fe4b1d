import { Annotations } from "cdktf";
import type { IConstruct } from "constructs";

const UNPLACED = Symbol.for("cdktf-provision/unplaced-mistake");

/** Rejects a user's input. The nearest `within` says where it was given. */
export function refuse(message: string): never {
  throw Object.assign(new Error(message), { [UNPLACED]: true });
}

/** Runs `work`, and starts the message of any refusal with the construct's path or the function's name. */
export function within<T>(place: IConstruct | string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (typeof error !== "object" || error === null || !(UNPLACED in error)) throw error;
    const name = typeof place === "string" ? place : place.node.path;
    throw new Error(`${name}: ${(error as unknown as Error).message}`);
  }
}

export function warn(scope: IConstruct, message: string): void {
  if (!scope.node.metadata.some(({ data }) => data === message)) Annotations.of(scope).addWarning(message);
}

/** A value as it appears in a message. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 200 ? `${value.slice(0, 200)}...` : value);
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

export function checkOneOf(name: string, value: unknown, allowed: readonly string[]): void {
  if (value === undefined || allowed.includes(value as string)) return;
  refuse(`${name} is ${show(value)}. Use one of ${allowed.map(show).join(", ")}.`);
}

/** Flags decide what is synthesized, so a token or the string "false" must not pass for true. */
export function checkFlags<Props>(props: Props, names: (keyof Props & string)[]): void {
  const wrong = names.find((name) => props[name] !== undefined && typeof props[name] !== "boolean");
  if (wrong) refuse(`${wrong} is ${show(props[wrong])}. Give true or false; it must be known at synth.`);
}

/** The one key of `props`, out of `names`, that has a value. */
export function exactlyOne<Name extends string>(props: Partial<Record<Name, unknown>>, names: Name[]): Name {
  const given = names.filter((name) => props[name] !== undefined);
  if (given.length === 1) return given[0];
  return refuse(`give exactly one of ${names.join(", ")}. Found ${given.length ? given.join(" and ") : "none"}.`);
}
