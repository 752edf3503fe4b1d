import type { Source } from "./source";

/** The archive inside the step's script. */
export const BUNDLE_SOURCE: Source = { kind: "bundle", fields: () => [] };
