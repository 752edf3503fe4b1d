import { forEachItem } from "../content/entry";
import type { NamedEntry } from "../content/file-set";
import { digestOnly } from "../content/sources/digest";
import type { LeftOut } from "../steps/input";
import { encoded, line } from "../shell/quote";
import { call, conditional } from "../terraform/functions";
import { Text, text } from "../terraform/text";
import type { SourceGroup } from "./packed-entry";
import { entryLines } from "./spec";

// Terraform keeps a preview's spec in the state. So it has digests in place of content and commands, and no secret.

export type Commands = Partial<Record<"validate" | "after" | "health", Text>>;

/** @param commands - The digest of each. */
export function previewSpec(entries: readonly NamedEntry[], commands: Commands, isLeftOut: LeftOut): Text {
  return Text.join([
    ...Object.entries(commands).flatMap(([kind, digest]) => (digest && !isLeftOut(digest) ? line(kind, digest) : [])),
    ...entries.map((entry) => previewLines({ ...entry, ...entry.previewed }, isLeftOut)),
  ]);
}

function previewLines(entry: NamedEntry, isLeftOut: LeftOut): Text {
  const omitted = (reason = ""): Text =>
    forEachItem(entry, text`${line("entry", encoded(entry.path))}${line("omitted", "", encoded(reason))}`);
  if (isLeftOut(omitted())) return line("partial");

  const groups = entry.operations.map((operation): SourceGroup => {
    const { source, digest } = operation.payload ? digestOnly(operation.payload) : {};
    return { source: source && (() => source), contents: [{ operation, digest }] };
  });
  const linesWith = (onChange?: Text): Text =>
    entryLines({ entry, groups }, onChange ? line("onchange", onChange.base64.digest) : text``);
  const bare = linesWith();
  if (isLeftOut(bare)) return omitted();
  const whole = entry.onChange ? linesWith(entry.onChange) : bare;
  const lines = isLeftOut(whole) ? bare : whole;

  // An edit cannot be tried without its text. Only a literal one stays out of the state.
  const texts = entry.operations.flatMap(({ payload, shownText }) => (payload ? [] : (shownText ?? [])));
  if (!texts.length || lines.known !== undefined) return lines;
  if (texts.some(({ isPrivate }) => isPrivate)) return omitted("its edit is private, and has tokens");
  const instead = omitted("its edit is sensitive").expression;
  const isSensitive = call("issensitive", lines.expression);
  const chosen = conditional(isSensitive, instead, call("nonsensitive", lines.expression));
  return text`${chosen}`;
}
