import { refuse, show } from "../errors";
import { commandWords } from "../shell/commands";
import { call, withoutWaiting } from "../terraform/functions";
import type { Items } from "../terraform/items";
import { Text, text } from "../terraform/text";
import type { OwnershipOptions } from "./file-options";
import type { Operation } from "./operations/operation";

/** One path that the user named, read and checked. */
export interface Entry {
  readonly kind: string;
  readonly path: Text;
  readonly owner?: Text;
  readonly group?: Text;
  /** The same for a preview, which must not wait for a user's step. */
  readonly previewed?: Pick<Entry, "owner" | "group">;
  /** As shell words. */
  readonly onChange?: Text;
  readonly operations: readonly Operation[];
  /** For `addEach`: the entry stands for one of each. */
  readonly items?: Items;
}

/** `lines` once, or for an `addEach` once per item. */
export function forEachItem({ items }: Entry, lines: Text): Text {
  return items ? text`${call("join", "", call("values", items.map(lines.expression)))}` : lines;
}

export function pathOf(entry: Entry, relative: string): Text {
  return relative ? text`${entry.path}/${relative}` : entry.path;
}

/** A user's mode as four digits. `subject` is what the message calls it. */
export function modeOf(mode: string, subject: string, path: Text): Text {
  const given = typeof mode === "string" ? Text.of(mode, `the ${subject} of ${show(path.sketch())}`) : undefined;
  if (given && given.known === undefined) return given;
  if (!given || !/^0?[0-7]{3,4}$/.test(mode)) {
    refuse(
      `${subject} ${show(mode)} of ${show(path.sketch())} is not a string of three or four octal digits. Write it like "0640".`,
    );
  }
  return text`${mode.padStart(4, "0").slice(-4)}`;
}

export function attributesOf(
  path: Text,
  options: OwnershipOptions,
): Pick<Entry, "path" | "owner" | "group" | "previewed" | "onChange"> {
  const name = show(path.sketch());
  const account = (kind: "owner" | "group"): Text | undefined => {
    if (options[kind] == null) return undefined;
    const value = Text.of(options[kind], `the ${kind} of ${name}`);
    if (/^[^-+:\p{Cc}][^:\p{Cc}]*$/u.test(value.sketch())) return value;
    return refuse(
      `${kind} ${show(value.sketch())} of ${name} is not a name or a number. Give owner and group apart, like "www-data".`,
    );
  };
  const onChange = commandWords(options.onChange, `onChange of ${name}`);
  const plain = (value?: string): Text | undefined =>
    value == null ? undefined : Text.of(withoutWaiting(value), name);
  const [owner, group] = [account("owner"), account("group")];
  return { path, owner, group, previewed: { owner: plain(options.owner), group: plain(options.group) }, onChange };
}
