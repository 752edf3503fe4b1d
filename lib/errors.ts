import { Annotations } from "cdktf";
import type { IConstruct } from "constructs";

const UNPLACED = Symbol.for("cdktf-provision/unplaced-mistake");

/** Rejects a user's input, as the `inputs` of a `RemoteKind` may. The message gets the construct's path in front. */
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

/** The `cdktf` command prints annotations. Under plain Node.js nothing would. */
export function warn(scope: IConstruct | string, message: string): void {
  if (typeof scope === "string") return console.warn(`warning: ${scope}: ${message}`);
  if (scope.node.metadata.some(({ data }) => data === message)) return;
  Annotations.of(scope).addWarning(message);
  if (!process.env.CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS) warn(scope.node.path, message);
}

/** A value as it appears in a message. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 200 ? `${value.slice(0, 200)}...` : value);
  if (Array.isArray(value)) return "a list";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

export function checkOneOf(name: string, value: unknown, allowed: readonly string[]): void {
  if (value === undefined || allowed.includes(value as string)) return;
  refuse(`${name} is ${show(value)}. Use one of ${allowed.map(show).join(", ")}.`);
}

/** The one key of `props`, out of `names`, that has a value. */
export function exactlyOne<Name extends string>(props: Partial<Record<Name, unknown>>, names: Name[]): Name {
  const given = names.filter((name) => props[name] !== undefined);
  if (given.length === 1) return given[0];
  return refuse(`give exactly one of ${names.join(", ")}. Found ${given.length ? given.join(" and ") : "none"}.`);
}
