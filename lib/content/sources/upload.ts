import { encoded } from "../../shell/quote";
import type { Piece } from "../../terraform/text";
import type { Format, Source } from "./source";

/** What the resource at `address` has put in the inbox. */
export function uploadSource(format: Format, digest: () => Piece, address: () => Piece): Source {
  return { kind: "upload", fields: () => [format, digest(), encoded(address())] };
}
