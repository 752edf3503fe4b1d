import { type Entry, forEachItem, pathOf } from "../content/entry";
import { withLinksFollowed } from "../content/operations/folder";
import type { Bytes } from "../content/payload";
import { encoded, line } from "../shell/quote";
import { assetOf } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, mapFrom, element } from "../terraform/functions";
import { Text, text } from "../terraform/text";
import type { PackedEntry, PackedOperation } from "./packed-entry";

// These values are triggers in users' state. Changing how one is computed would run every user's steps again.

/** A digest of the paths, contents, modes and owners, whatever their order and their delivery. */
export function filesDigest(packedEntries: readonly PackedEntry[]): Text {
  return digestOfAll(
    packedEntries.map((packed) => {
      const { entry } = packed;
      return forEachItem(
        entry,
        line(encoded(entry.path), encoded(entry.owner), encoded(entry.group), contentsDigest(packed)),
      );
    }),
  );
}

export function commandsDigest(entries: readonly Entry[], validate?: Text, afterFiles?: Text): Text {
  return digestOfAll([
    line("validate", validate?.base64.digest ?? ""),
    line("after", afterFiles?.base64.digest ?? ""),
    ...entries.flatMap((entry) =>
      entry.onChange ? [forEachItem(entry, line(encoded(entry.path), entry.onChange.base64.digest))] : [],
    ),
  ]);
}

/** A map from each path to its digest, mode and owner, which lets the plan of a bundle show what changes. */
export function listing(packedEntries: readonly PackedEntry[]): Expression {
  return mapOfRows(packedEntries.map((packed) => ({ entry: packed.entry, rows: rowsOf(packed) })));
}

/** A Terraform map of rows. Those that are known at synth go into an asset. */
export function mapOfRows(tables: readonly { entry: Entry; rows: [Text, Text][] }[]): Expression {
  const known: Record<string, string> = {};
  const computed: Expression[] = [];
  for (const { entry, rows } of tables) {
    for (const [path, summary] of rows) {
      if (path.known !== undefined && summary.known !== undefined) known[path.known] = summary.known;
      else {
        const row = [call("nonsensitive", path.expression), summary.expression];
        const all = entry.items ? entry.items.map(row) : [row];
        computed.push(mapFrom(all, (each) => [element(each, 0), element(each, 1)]));
      }
    }
  }
  return call("merge", call("jsondecode", call("file", assetOf(JSON.stringify(known), ".json"))), ...computed);
}

function rowsOf(packed: PackedEntry): [Text, Text][] {
  const { entry } = packed;
  const ownership = (entry.owner ?? entry.group) ? text` ${entry.owner ?? ""}:${entry.group ?? ""}` : "";
  if (entry.kind === "folder" && text`${entry.path}${ownership}`.known === undefined) {
    return [[text`${entry.path}/`, text`${contentsDigest(packed)}${ownership}`]];
  }
  const summaries = new Map<string, Text[]>();
  for (const { operation, digest = "" } of inOrder(packed)) {
    const summary = operation.summary(digest);
    if (summary) summaries.set(operation.relative, [...(summaries.get(operation.relative) ?? []), summary]);
  }
  return [...summaries].map(([relative, each]) => [
    pathOf(entry, relative),
    text`${Text.join(each, ", ")}${ownership}`,
  ]);
}

/** Those with content by their names, then the rest as they were given. */
function inOrder({ entry, groups }: PackedEntry): PackedOperation[] {
  const packed = groups.flatMap(({ contents }) => contents);
  const followed = withLinksFollowed(entry);
  const all =
    followed === entry
      ? packed
      : followed.operations.map((operation) => ({
          operation,
          digest: (operation.payload as Bytes | undefined)?.digest,
        }));
  const files = all.filter(({ operation }) => operation.payload);
  files.sort((a, b) => (a.operation.relative < b.operation.relative ? -1 : 1));
  return [...files, ...all.filter(({ operation }) => !operation.payload)];
}

function contentsDigest(packed: PackedEntry): Text {
  return Text.join(
    inOrder(packed).map(({ operation, digest = "" }) =>
      line(encoded(operation.relative), ...operation.fingerprint(digest)),
    ),
  ).digest;
}

function digestOfAll(lines: Text[]): Text {
  const known = Text.join(lines.flatMap((each) => each.known ?? []).sort()).digest;
  const computed = lines.filter((each) => each.known === undefined).map((each) => each.expression);
  return computed.length ? text`${known}${call("join", "", call("sort", computed))}`.digest : known;
}
