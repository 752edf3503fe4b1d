import { refuse, show } from "../errors";
import { commandWords } from "../shell/commands";
import { call } from "../terraform/functions";
import type { Items } from "../terraform/items";
import { type Piece, Text, text } from "../terraform/text";
import type { OwnershipOptions } from "./file-options";
import type { Payload } from "./payload";

/** One thing to do to one path. `runtime/files/planner/operations/KIND.awk` is its other half. */
export interface Operation {
  readonly kind: string;
  /** Below the entry's path, or "" for that path itself. */
  readonly relative: string;
  /** What it needs the path to be, so that no other operation can have it. */
  readonly occupies?: "file" | "folder";
  /** Content that must travel to the host. */
  readonly payload?: Payload;
  /** A link that is quicker to unpack from an archive than to make. */
  readonly packedLink?: string;
  /** What other sets must know of it: a kind of claim, and its detail. */
  readonly claim?: readonly [string, string];

  /** Whether it and another set's operation of the same kind, on the same path, would undo each other. */
  contradicts?(other: this): boolean;

  /** Its fields in the spec, given its content's digest and its name in an archive. */
  fields(digest: Piece, member: string): Piece[];

  /** What it adds to the set's digest. This is in users' state, and must never change. */
  fingerprint(digest: Piece): Piece[];

  /** What a plan shows for it, if anything. The same holds. */
  summary(digest: Piece): Text | undefined;

  /** Its text, for `showDiff`. */
  readonly preview?: Payload;

  /** What does the same under cloud-init, where a file is not all it takes. Without one, `CloudInit` refuses it. */
  atBoot?(path: Text): Text[];
}

/** One path that the user named, read and checked. */
export interface Entry {
  readonly kind: string;
  readonly path: Text;
  readonly owner?: Text;
  readonly group?: Text;
  /** As shell words. */
  readonly onChange?: Text;
  readonly operations: readonly Operation[];
  /** For `addEach`: the entry stands for one of each. */
  readonly items?: Items;
  readonly warnings?: readonly string[];
}

/** `lines` once, or for an `addEach` once per item. */
export function forEachItem({ items }: Entry, lines: Text): Text {
  return items ? text`${call("join", "", call("values", items.map(lines.expression)))}` : lines;
}

export function pathOf(entry: Entry, relative: string): Text {
  return relative ? text`${entry.path}/${relative}` : entry.path;
}

/** Whether two settings are both known, and not the same. What only Terraform knows is compared on the host. */
export function differ(a: string | undefined, b: string | undefined): boolean {
  return Boolean(a && b && a !== b);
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
): Pick<Entry, "path" | "owner" | "group" | "onChange"> {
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
  return { path, owner: account("owner"), group: account("group"), onChange };
}
