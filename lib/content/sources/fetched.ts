import { encoded } from "../../shell/quote";
import type { Text } from "../../terraform/text";
import type { Fetched } from "../payload";

/**
 * Content that the host gets by itself. It is checked against `digest`, and kept for as long as the set wants it.
 *
 * @param script - Shell that writes the content to the file `$1`. It shows in no log and in no process's arguments.
 * It can call the functions of `runtime/kinds/files/download.sh`, which says how it fails.
 */
export function fetchedBy(script: Text, digest: Text): Fetched {
  const source = { kind: "fetched", fields: () => [encoded(digest), script.base64] };
  return { kind: "fetched", digest, source, executable: false };
}
