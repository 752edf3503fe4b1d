import { type Entry, forEachItem, pathOf } from "../content/file-set";
import { assetOf } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, mapFrom, element } from "../terraform/functions";
import { Text, text } from "../terraform/text";
import { encoded, line, type PackedFile, type Shipment } from "./spec";

// These values are triggers in users' state. Changing how one is computed would run every user's steps again.

/** A digest of the paths, contents, modes and owners, whatever their order and their delivery. */
export function filesDigest(shipments: readonly Shipment[]): Text {
  return digestOfAll(
    shipments.map((shipment) => {
      const { entry } = shipment;
      return forEachItem(
        entry,
        line(encoded(entry.path), encoded(entry.owner), encoded(entry.group), contentsDigest(shipment)),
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
export function listing(shipments: readonly Shipment[]): Expression {
  const known: Record<string, string> = {};
  const computed: Expression[] = [];
  for (const shipment of shipments) {
    for (const [path, summary] of rowsOf(shipment)) {
      const { items } = shipment.entry;
      if (path.known !== undefined && summary.known !== undefined) known[path.known] = summary.known;
      else {
        const row = [call("nonsensitive", path.expression), summary.expression];
        computed.push(mapFrom(items ? items.map(row) : [row], (each) => [element(each, 0), element(each, 1)]));
      }
    }
  }
  return call("merge", call("jsondecode", call("file", assetOf(JSON.stringify(known), ".json"))), ...computed);
}

function rowsOf(shipment: Shipment): [Text, Text][] {
  const { entry } = shipment;
  const ownership = (entry.owner ?? entry.group) ? text` ${entry.owner ?? ""}:${entry.group ?? ""}` : "";
  if (entry.kind === "folder" && text`${entry.path}${ownership}`.known === undefined) {
    return [[text`${entry.path}/`, text`${contentsDigest(shipment)}${ownership}`]];
  }
  return filesOf(shipment).map((file) => [pathOf(entry, file.relative), text`${file.digest} ${file.mode}${ownership}`]);
}

function filesOf({ parcels }: Shipment): PackedFile[] {
  return parcels.flatMap(({ files }) => files).sort((a, b) => (a.relative < b.relative ? -1 : 1));
}

function contentsDigest(shipment: Shipment): Text {
  return Text.join([
    ...filesOf(shipment).map((file) => line(encoded(file.relative), encoded(file.mode), file.digest)),
    ...shipment.entry.folders.map((relative) => line(encoded(relative))),
  ]).digest;
}

function digestOfAll(lines: Text[]): Text {
  const known = Text.join(lines.flatMap((each) => each.known ?? []).sort()).digest;
  const computed = lines.filter((each) => each.known === undefined).map((each) => each.expression);
  return computed.length ? text`${known}${call("join", "", call("sort", computed))}`.digest : known;
}
