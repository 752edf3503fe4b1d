import type { Piece } from "../../terraform/text";

/** How a source's file holds content: as it is, in base64, or as members of a gzipped tar. */
export type Format = "bytes" | "base64" | "tar";

/** Where the host finds content. `runtime/kinds/files/planner/sources/KIND.awk` is its other half. */
export interface Source {
  readonly kind: string;

  /** Its fields in the spec. They are asked for at synth. */
  fields(): Piece[];
}
