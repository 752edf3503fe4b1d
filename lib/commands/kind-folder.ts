import { Archive } from "../content/archive";
import { Content } from "../content/content";
import { readFolder } from "../content/folder";
import { localPath, statLocal } from "../content/payload";
import { exactlyOne, refuse, show } from "../errors";
import type { Uploads } from "../files/uploads";
import { line } from "../shell/quote";
import type { Expression } from "../terraform/expression";
import { idFor } from "../terraform/ids";
import { type Text, text } from "../terraform/text";
import type { KindFolder } from "./kind-definition";

/** A tree on its way to `runtime/kinds/commands/unpack.sh`. */
export interface SentFolder {
  /** Of what it unpacks to, however that travels. */
  readonly digest: Text;
  /** Where the host finds it. To be asked for at synth. */
  readonly description: () => Text;
}

export function sendFolder(name: string, folder: KindFolder, uploads: Uploads): SentFolder {
  const { source, exclude, keepLinks, archive, strip = 0 } = folder;
  const upload = (format: "bytes" | "tar", digest: string, file: Expression): SentFolder["description"] => {
    const wanted = { id: idFor("folder", name), path: name, format, digest: () => digest, cargo: () => ({ file }) };
    const sent = uploads.add(wanted);
    return () => line(`${strip}`, sent.kind, ...sent.fields());
  };
  if (exactlyOne(folder, ["source", "archive"]) === "source") {
    if (folder.strip != null) refuse("strip is for an archive. Give the inner folder as source.");
    const packed = pack(source!, exclude, keepLinks);
    return { digest: text`${packed.digest}`, description: upload("tar", packed.digest, packed.asset()) };
  }
  if (exclude != null) refuse("exclude is for a source. An archive arrives whole.");
  if (!Number.isInteger(strip) || strip < 0) refuse("strip is not a whole number from 0 that is known at synth.");
  const content = Content.loadAny(archive, "archive");
  if (content.kind === "computed") refuse("archive is text with tokens. Give a file, bytes or a URL.");
  const description =
    content.kind === "bytes"
      ? upload("bytes", content.digest, content.asset())
      : () => line(`${strip}`, content.source.kind, ...content.source.fields());
  return { digest: text`${content.digest} ${`${strip}`}`.digest, description };
}

function pack(source: string, exclude?: readonly string[], keepLinks?: boolean): Archive {
  if (statLocal(localPath(source)).isFile()) {
    refuse(`source ${show(source)} is a file. Give a tar or a zip as archive.`);
  }
  const { folders, files, links } = readFolder(source, exclude, keepLinks);
  if (!files.length) refuse(`source ${show(source)} has no files. Build it before synth, or exclude less.`);
  const archive = new Archive();
  for (const { relative, isPrivate } of folders) archive.addFolder(relative || ".", isPrivate ? 0o700 : 0o755);
  for (const { relative, payload } of files) {
    archive.add(relative, payload, (payload.executable ? 0o755 : 0o644) & (payload.isPrivate ? 0o700 : 0o777));
  }
  for (const { relative, target } of links) archive.addLink(relative, target);
  return archive;
}
