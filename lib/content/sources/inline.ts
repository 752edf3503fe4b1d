import type { Piece } from "../../terraform/text";
import type { Source } from "./source";

/** Text in the spec itself. The digest is of its base64. */
export function inlineSource(digest: Piece, base64: Piece): Source {
  return { kind: "inline", fields: () => ["base64", digest, base64] };
}
