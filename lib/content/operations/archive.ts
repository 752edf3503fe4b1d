import { refuse, show } from "../../errors";
import { encoded } from "../../shell/quote";
import { type Piece, type Text, text } from "../../terraform/text";
import { Content } from "../content";
import type { DirectoryOptions } from "../file-options";
import type { Operation } from "./operation";
import { rulesOf } from "./purge";

/** A tar or a zip. Only the host looks inside, where each member becomes a file, a folder or a link of the set. */
export function archiveOperation(path: Text, options: DirectoryOptions, mode?: Text, folderMode?: Text): Operation {
  const strip = options.strip ?? 0;
  if (!Number.isInteger(strip) || strip < 0) {
    refuse(`strip of ${show(path.sketch())} is not a whole number from 0 that is known at synth.`);
  }
  // It has no field of its own: digests and the specs that hosts have stored go straight on to the rules.
  const marks = options.keepLinks ? ["keepLinks"] : [];
  const settings = [String(strip), encoded(mode), encoded(folderMode), ...marks, ...rulesOf(options.exclude ?? [])];
  const describe = (digest: Piece): Piece[] => ["archive", digest, ...settings];
  return {
    kind: "archive",
    relative: "",
    payload: Content.loadAny(options.archive, `the archive of ${show(path.sketch())}`),
    claim: ["archive", ""],
    // The folder's own operation says what can share its path.
    goesWith: () => true,
    fields: (digest, member) => [encoded(member), digest, ...settings],
    fingerprint: describe,
    summary: (digest) =>
      text`archive ${digest}${strip ? `, strip ${strip}` : ""}${options.keepLinks ? ", keepLinks" : ""}`,
  };
}
