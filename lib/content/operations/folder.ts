import { refuse, show } from "../../errors";
import { encoded, word } from "../../shell/quote";
import { type Piece, type Text, text } from "../../terraform/text";
import { hostPath } from "../host-path";
import { attributesOf, type Entry, modeOf } from "../entry";
import type { DirectoryOptions } from "../file-options";
import { type Folder, readFolder } from "../folder";
import { archiveOperation } from "./archive";
import { differ, type Operation } from "./operation";
import { FileOperation } from "./file";
import { linkOperation } from "./link";
import { purgeOperation } from "./purge";

/** A folder. */
export class FolderOperation implements Operation {
  public readonly kind = "folder";
  public readonly occupies = "folder";
  public readonly claim = ["listed", ""] as const;

  /** @param isForced - Whether a folder that is there already gets the mode and the owner too. */
  public constructor(
    public readonly relative: string,
    private readonly mode: Text | undefined,
    public readonly isForced: boolean,
    private readonly isPrivate = false,
  ) {}

  public contradicts(other: this): boolean {
    return differ(this.mode?.known, other.mode?.known);
  }

  public fields(): Piece[] {
    return [encoded(this.mode), String(this.isForced), ...(this.isPrivate ? ["private"] : [])];
  }

  public fingerprint(): Piece[] {
    return this.isForced ? ["folder", encoded(this.mode)] : [];
  }

  public summary(): Text | undefined {
    return this.isForced ? text`folder ${this.mode ?? ""}` : undefined;
  }

  public atBoot(path: Text): Text[] {
    return this.mode ? [text`chmod ${word(text`0${this.mode}`)} ${word(path)}`] : [];
  }
}

export function directoryEntry(path: string, directory: DirectoryOptions): Entry {
  const target = hostPath(path, "folder");
  const { source, archive, strip, exclude, mode, folderMode, purge, keepLinks } = directory;
  if (archive != null && source != null) {
    refuse(`folder ${show(target.sketch())} has a source and an archive. Keep one.`);
  }
  if (archive == null && strip != null) refuse(`folder ${show(target.sketch())} has strip, but no archive. Give one.`);
  if ((source ?? archive) == null && ("source" in directory || "archive" in directory || mode != null)) {
    refuse(
      `folder ${show(target.sketch())} has no source. Write { source: "local/folder" }, or for the folder alone give only folderMode and the owner.`,
    );
  }
  if ((source ?? archive) == null && keepLinks) {
    refuse(`folder ${show(target.sketch())} has keepLinks, but no source or archive. Give one.`);
  }
  const fileMode = mode == null ? undefined : modeOf(mode, "mode", target);
  const ownMode = folderMode == null ? undefined : modeOf(folderMode, "folderMode", target);
  const isForced = (source ?? archive) == null || ownMode !== undefined;
  const operationsOf = ({ folders, files, links }: Folder): Operation[] => [
    ...folders.map(({ relative, isPrivate }) => new FolderOperation(relative, ownMode, isForced, isPrivate)),
    ...files.map(({ relative, payload }) => new FileOperation(relative, payload, fileMode)),
    ...links.map(({ relative, target: to, followed }) => ({
      ...linkOperation(relative, text`${to}`, keepLinks),
      // It travels in the spec, since the folder's upload is named after its copies.
      packedLink: undefined,
      nuance: `link to ${to}`,
      copies: followed && operationsOf(followed),
    })),
  ];
  const local =
    source == null
      ? [new FolderOperation("", ownMode, isForced)]
      : operationsOf(readFolder(source, exclude ?? [], keepLinks));
  const unpacked = archive == null ? [] : [archiveOperation(target, directory, fileMode, ownMode)];
  return {
    kind: "folder",
    ...attributesOf(target, directory),
    operations: [...local, ...unpacked, ...(purge ? [purgeOperation(target, exclude ?? [])] : [])],
  };
}

/** An entry as it is where a local folder's links are followed. Triggers and user data have that form, and cannot change. */
export function withLinksFollowed<Given extends Entry>(entry: Given): Given {
  if (!entry.operations.some(({ copies }) => copies)) return entry;
  const all = entry.operations.flatMap((operation) => operation.copies ?? operation);
  const byPath = ({ relative: a }: Operation, { relative: b }: Operation): number =>
    a.replaceAll("/", "\0") < b.replaceAll("/", "\0") ? -1 : 1;
  const ofKind = (kind: string): Operation[] => all.filter((each) => each.kind === kind).sort(byPath);
  const others = all.filter(({ kind }) => kind !== "folder" && kind !== "file");
  return { ...entry, operations: [...ofKind("folder"), ...ofKind("file"), ...others] };
}
