/**
 * The type of a prop of a `RemoteKind`. `[type]` is a list, and `{ name: type }` an object. A `"map"` has strings, and
 * `"any"` is for a `Content` or a step, which are checked where they are used. All but a boolean may be a token.
 */
export type PropType =
  "string" | "number" | "boolean" | "map" | "any" | readonly [PropType] | { readonly [name: string]: PropType };
