import { forEachItem } from "../content/entry";
import { privacyOf } from "../content/payload";
import type { Source } from "../content/sources/source";
import { encoded, line } from "../shell/quote";
import { Text, text } from "../terraform/text";
import type { PackedEntry } from "./packed-entry";

// The spec tells the installer what the host should have. `runtime/kinds/files/planner/spec.awk` lists its lines.

export function commandLine(kind: "validate" | "after" | "onchange", commands: Text | undefined): Text {
  return commands ? line(kind, commands.base64.digest, commands.base64) : text``;
}

export function entryLines({ entry, groups }: PackedEntry, hookLine = commandLine("onchange", entry.onChange)): Text {
  const edited = entry.operations.flatMap(({ kind, shownText }) => (kind === "edit" ? (shownText ?? []) : []));
  const privacy = privacyOf(edited, "");
  const lines = [
    line("entry", encoded(entry.path), encoded(entry.owner), encoded(entry.group)),
    hookLine,
    privacy === "" ? "" : line("edits-are", privacy),
    ...groups.flatMap(({ source, contents }) => [
      source ? sourceLine(source()) : "",
      ...contents.map(({ operation, digest = "", member = "" }) =>
        line(operation.kind, encoded(operation.relative), ...operation.fields(digest, member)),
      ),
    ]),
  ];
  return forEachItem(entry, Text.join(lines));
}

function sourceLine(source: Source): Text {
  return line(source.kind, ...source.fields());
}
