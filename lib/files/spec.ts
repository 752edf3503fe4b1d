import { forEachItem } from "../content/entry";
import { encoded, line } from "../shell/quote";
import { Text, text } from "../terraform/text";
import type { Shipment, Source } from "./shipment";

// The spec tells the installer what the host should have. `runtime/files/planner/spec.awk` lists its lines.

export function commandLine(kind: "validate" | "after" | "onchange", commands: Text | undefined): Text {
  return commands ? line(kind, commands.base64.digest, commands.base64) : text``;
}

export function entryLines({ entry, parcels }: Shipment): Text {
  const lines = [
    line("entry", encoded(entry.path), encoded(entry.owner), encoded(entry.group)),
    commandLine("onchange", entry.onChange),
    ...parcels.flatMap(({ source, contents }) => [
      source ? sourceLine(source()) : "",
      ...contents.map(({ operation, digest = "", member = "" }) =>
        line(operation.kind, encoded(operation.relative), ...operation.fields(digest, member)),
      ),
    ]),
  ];
  return forEachItem(entry, Text.join(lines));
}

function sourceLine(source: Source): Text {
  if (source.from === "inbox") return line("upload", source.format, source.digest, encoded(source.address));
  return source.from === "spec" ? line("inline", "base64", source.digest, source.base64) : line("inline", "tar");
}
