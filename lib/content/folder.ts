import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { isAbsolute, join, posix, relative as relativeTo, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { refuse, show } from "../errors";
import { keepOutputPrivate } from "../terraform/assets";
import { type Bytes, isPrivate, localPath, payloadOfFile, reading, statLocal } from "./payload";

const MAX_FILES = 20_000;

/** Paths are relative to the folder, and sorted. What is in a private folder is private. */
export interface Folder {
  readonly files: { relative: string; payload: Bytes }[];
  /** The first is the folder itself. */
  readonly folders: { relative: string; isPrivate: boolean }[];
  /**
   * Those that stay inside. Each has what following it would give, unless that is endless or too much.
   * With `keepLinks` they are all here, and none is followed.
   */
  readonly links: { relative: string; target: string; followed?: Folder }[];
}

/** A folder on the way down. `real` is its path without links. */
interface Level {
  readonly relative: string;
  readonly real: string;
  readonly isPrivate: boolean;
}

/**
 * Reads a local folder. `exclude` takes the patterns of a `.gitignore`.
 *
 * @param keepLinks - Whether every link is taken as it is written. Otherwise one that leads out is followed.
 */
export function readFolder(source: string, exclude: readonly string[] = [], keepLinks = false): Folder {
  if (!statLocal(localPath(source)).isDirectory()) {
    refuse(`source ${show(source)} is not a folder. List a single file under files.`);
  }
  const folder = emptyFolder();
  new Reader(source, exclude, keepLinks).read(folder, "", [], true);
  return folder;
}

class Reader {
  private readonly root: string;
  private readonly excluded: Ignore;
  private readonly counts = { files: 0, folders: 0, followed: 0 };

  public constructor(
    private readonly source: string,
    exclude: readonly string[],
    private readonly followsNoLink: boolean,
  ) {
    this.root = localPath(source);
    this.excluded = ignore({ ignorecase: false, allowRelativePaths: true }).add(exclude);
  }

  /** Adds what is at a path. Returns false if it has given up following a link. */
  public read(into: Folder, relative: string, above: readonly Level[], keepsLinks: boolean): boolean {
    const path = join(this.root, relative);
    if (relative && this.followsNoLink && reading(path, () => lstatSync(path)).isSymbolicLink()) {
      checkFileCount(`source ${show(this.source)}`, ++this.counts.files);
      into.links.push({ relative, target: writtenTarget(path) });
      return true;
    }
    const stats = statLocal(path);
    if (relative && stats.isDirectory() && this.excluded.ignores(`${relative}/`)) return true;
    const target = relative && keepsLinks ? this.targetInside(relative, above) : undefined;
    if (!keepsLinks && ++this.counts.followed > 2 * MAX_FILES) return false;
    if (keepsLinks) {
      checkFileCount(`source ${show(this.source)}`, ++this.counts[stats.isDirectory() ? "folders" : "files"]);
    }
    if (target !== undefined) {
      const followed = emptyFolder();
      into.links.push({
        relative,
        target,
        followed: this.read(followed, relative, above, false) ? followed : undefined,
      });
      return true;
    }
    const isClosed = isPrivate(stats) || Boolean(above.at(-1)?.isPrivate);
    if (isClosed) keepOutputPrivate();
    if (!stats.isDirectory()) {
      into.files.push({ relative, payload: { ...payloadOfFile(path), isPrivate: isClosed } });
      return true;
    }
    const level = { relative, real: realpathSync(path), isPrivate: isClosed };
    if (above.some(({ real }) => real === level.real)) {
      return keepsLinks && refuse(`local path ${show(path)} links to a folder that holds it. Exclude it.`);
    }
    into.folders.push({ relative, isPrivate: isClosed });
    const names = reading(path, () => readdirSync(path)).sort();
    return names.every((name) => {
      if (this.excluded.ignores(posix.join(relative, name))) return true;
      checkEncoding(path, name);
      return this.read(into, posix.join(relative, name), [...above, level], keepsLinks);
    });
  }

  /** What a link is to point to on the host, if what it leads to arrives there too. */
  private targetInside(relative: string, above: readonly Level[]): string | undefined {
    const path = join(this.root, relative);
    if (!lstatSync(path).isSymbolicLink()) return undefined;
    const real = realpathSync(path);
    const holder = above.findLast((level) => `${real}${sep}`.startsWith(`${level.real}${sep}`));
    if (!holder) return undefined;
    const end = posix.join(holder.relative, ...relativeTo(holder.real, real).split(sep));
    const suffix = statLocal(path).isDirectory() ? "/" : "";
    if (end !== "." && this.excluded.ignores(end + suffix)) return undefined;
    const written = readlinkSync(path);
    const next = posix.join(posix.dirname(relative), written);
    const holdsAsWritten =
      !isAbsolute(written) &&
      /^(\.\.\/)*(?!.*\.\.)/.test(written) &&
      !next.startsWith("..") &&
      (next === "." || !this.excluded.ignores(next)) &&
      above.at(-1)!.real === join(above[0].real, posix.dirname(relative));
    return holdsAsWritten ? written : posix.relative(`/${posix.dirname(relative)}`, `/${end}`) || ".";
  }
}

function emptyFolder(): Folder {
  return { files: [], folders: [], links: [] };
}

function writtenTarget(link: string): string {
  const target = reading(link, () => readlinkSync(link, "buffer"));
  if (!isUtf8(target)) refuse(`the target of local link ${show(link)} is not UTF-8. Change it, or exclude it.`);
  return target.toString();
}

/** Node.js reads a name that is not UTF-8 as another name, which does not exist. */
function checkEncoding(folder: string, name: string): void {
  if (!name.includes("\ufffd")) return;
  if (!readdirSync(folder, "buffer").some((bytes) => !isUtf8(bytes) && bytes.toString() === name)) return;
  refuse(`the name of local path ${show(join(folder, name))} is not UTF-8. Rename it, or exclude it.`);
}

export function checkFileCount(name: string, count: number): void {
  if (count > MAX_FILES) refuse(`${name} has more than ${MAX_FILES} files. Exclude some, or ship them as one archive.`);
}
