import { type Entry, type EntryFile, forEachItem } from "../content/file-set";
import { ifIndependent } from "../terraform/functions";
import { type Piece, Text, text } from "../terraform/text";

// The spec tells the installer what the host should have. `host/planner/input.awk` lists its lines.

/** A file of an entry, as the installer will find it. */
export interface PackedFile extends EntryFile {
  /** Of the bytes; for computed text, of their base64. */
  readonly digest: Piece;
  /** Its name in an archive. */
  readonly member?: string;
}

/** Files that come from one place. */
export interface Parcel {
  /** The spec's line for that place. */
  readonly source: () => Text;
  readonly files: readonly PackedFile[];
}

/** An entry, and how its files get to the host. */
export interface Shipment {
  readonly entry: Entry;
  readonly parcels: readonly Parcel[];
}

export function line(...fields: Piece[]): Text {
  return text`${Text.join(fields, "\t")}\n`;
}

export function encoded(value: Piece = ""): Text {
  return text`${value}`.percentEncoded;
}

export function commandLine(kind: "validate" | "after" | "onchange", commands: Text | undefined): Text {
  return commands ? line(kind, commands.base64.digest, commands.base64) : text``;
}

export function entryLines({ entry, parcels }: Shipment): Text {
  const lines = [
    line("entry", encoded(entry.path), encoded(entry.owner), encoded(entry.group)),
    commandLine("onchange", entry.onChange),
    ...entry.folders.map((relative) => line("folder", encoded(relative))),
    ...parcels.flatMap(({ source, files }) => [
      source(),
      ...files.map((file) =>
        line("file", encoded(file.relative), encoded(file.mode), file.digest, encoded(file.member)),
      ),
    ]),
  ];
  return forEachItem(entry, Text.join(lines));
}

/** The paths of another set's entry. Those that come from a resource are left out: that could close a cycle. */
export function claimLines(entry: Entry): Text {
  const claims = entry.files.map(({ relative }) => line("claim", encoded(relative)));
  const lines = forEachItem(entry, Text.join([line("sibling", encoded(entry.path)), ...claims]));
  if (lines.known !== undefined) return lines;
  return text`${ifIndependent([...entry.path.unknowns, ...(entry.items ? [entry.items.all] : [])], lines.expression, "")}`;
}
