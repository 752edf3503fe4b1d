import { refuse, show } from "../../errors";
import { encoded, word } from "../../shell/quote";
import { type Piece, type Text, text } from "../../terraform/text";
import { hostPath } from "../host-path";
import { attributesOf, type Entry, modeOf } from "../entry";
import type { DirectoryOptions } from "../file-options";
import { readFolder } from "../folder";
import { archiveOperation } from "./archive";
import { differ, type Operation } from "./operation";
import { exposureWarnings, FileOperation } from "./file";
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
  ) {}

  public contradicts(other: this): boolean {
    return differ(this.mode?.known, other.mode?.known);
  }

  public fields(): Piece[] {
    return [encoded(this.mode), String(this.isForced)];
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
  const { source, archive, strip, exclude, mode, folderMode, purge } = directory;
  if (archive != null && source != null) {
    refuse(`folder ${show(target.sketch())} has a source and an archive. Keep one.`);
  }
  if (archive == null && strip != null) refuse(`folder ${show(target.sketch())} has strip, but no archive. Give one.`);
  if ((source ?? archive) == null && ("source" in directory || "archive" in directory || mode != null)) {
    refuse(
      `folder ${show(target.sketch())} has no source. Write { source: "local/folder" }, or for the folder alone give only folderMode and the owner.`,
    );
  }
  const local = source == null ? { files: [], subfolders: [] } : readFolder(source, exclude ?? []);
  const fileMode = mode == null ? undefined : modeOf(mode, "mode", target);
  const ownMode = folderMode == null ? undefined : modeOf(folderMode, "folderMode", target);
  const files = local.files.map(({ relative, payload }) => new FileOperation(relative, payload, fileMode));
  const isForced = (source ?? archive) == null || ownMode !== undefined;
  const folders = ["", ...local.subfolders].map((relative) => new FolderOperation(relative, ownMode, isForced));
  const unpacked = archive == null ? [] : [archiveOperation(target, directory, fileMode, ownMode)];
  return {
    kind: "folder",
    ...attributesOf(target, directory),
    operations: [...folders, ...files, ...unpacked, ...(purge ? [purgeOperation(target, exclude ?? [])] : [])],
    warnings: exposureWarnings(target, files),
  };
}
