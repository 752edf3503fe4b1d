import type { Piece, Text } from "../../terraform/text";
import type { FileContent, Payload } from "../payload";

/** One thing to do to one path. `runtime/kinds/files/planner/operations/KIND.awk` is its other half. */
export interface Operation {
  readonly kind: string;
  /** Below the entry's path, or "" for that path itself. */
  readonly relative: string;
  /** What it needs the path to be, so that no other operation can have it. */
  readonly occupies?: "file" | "folder";
  /** Content that the host must get. */
  readonly payload?: FileContent;
  /** Where a link leads. */
  readonly target?: Text;
  /** A link that is quicker to unpack from an archive than to make. */
  readonly packedLink?: string;
  /** What other sets must know of it: a kind of claim, and its detail. */
  readonly claim?: readonly [string, string];

  /** Whether it and another set's operation of the same kind, on the same path, would undo each other. */
  contradicts?(other: this): boolean;

  /** Whether it can share its path with another set's operation of another kind. */
  goesWith?(other: Operation): boolean;

  /** Its fields in the spec, given its content's digest and its name in an archive. */
  fields(digest: Piece, member: string): Piece[];

  /** What it adds to the set's digest. This is in users' state, and must never change. */
  fingerprint(digest: Piece): Piece[];

  /** What a plan shows for it, if anything. The same holds. */
  summary(digest: Piece): Text | undefined;

  /** What it asks for that `fingerprint` leaves out, since that cannot change. See `suffixOnceChanged`. */
  readonly nuance?: string;

  /** Text that has it closed to others if that is sensitive, which its fingerprint leaves out too. */
  readonly closedBy?: Text;

  /** For a link of a local folder: the copies that it stands for in digests and in user data, where links are followed. */
  readonly copies?: readonly Operation[];

  /** Its text, for `showDiff`. */
  readonly shownText?: Payload;

  /** What does the same under cloud-init, where a file is not all it takes. Without one, `CloudInit` refuses it. */
  atBoot?(path: Text, ownership: { readonly owner?: Text; readonly group?: Text }): Text[];
}

/** Whether two settings are both known, and not the same. What only Terraform knows is compared on the host. */
export function differ(a: string | undefined, b: string | undefined): boolean {
  return Boolean(a && b && a !== b);
}
