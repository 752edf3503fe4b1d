import type { Entry, Operation } from "../content/entry";
import type { Piece, Text } from "../terraform/text";

/** Where the host finds some content. */
export type Source =
  | {
      readonly from: "inbox";
      readonly format: "bytes" | "base64" | "tar";
      readonly digest: Piece;
      readonly address: Text;
    }
  | { readonly from: "spec"; readonly digest: Piece; readonly base64: Piece }
  | { readonly from: "script" };

/** An operation, and how the host will know its content. */
export interface Packed {
  readonly operation: Operation;
  /** Of the bytes; for computed text, of their base64. */
  readonly digest?: Piece;
  /** Its name in an archive. */
  readonly member?: string;
}

/** Operations whose content comes from one place, or that have none. A bundle's place is known only at synth. */
export interface Parcel {
  readonly source?: () => Source;
  readonly contents: readonly Packed[];
}

/** An entry, and how it gets to the host. */
export interface Shipment {
  readonly entry: Entry;
  readonly parcels: readonly Parcel[];
}
