import type { NamedEntry } from "../content/file-set";
import type { Operation } from "../content/operations/operation";
import type { Source } from "../content/sources/source";
import type { Piece } from "../terraform/text";

/** An operation, and how the host will know its content. */
export interface PackedOperation {
  readonly operation: Operation;
  /** Of the bytes; for computed text, of their base64. */
  readonly digest?: Piece;
  /** Its name in an archive. */
  readonly member?: string;
}

/** Operations whose content has one source, or that have none. A bundle's source is known only at synth. */
export interface SourceGroup {
  readonly source?: () => Source;
  readonly contents: readonly PackedOperation[];
}

/** An entry, and how its content gets to the host. */
export interface PackedEntry {
  readonly entry: NamedEntry;
  readonly groups: readonly SourceGroup[];
}
