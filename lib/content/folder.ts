import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { refuse, show } from "../errors";
import { type Bytes, localPath, payloadOfFile, reading, statLocal } from "./payload";

const MAX_FILES = 20_000;

/** Paths are relative to the folder, and sorted. */
export interface Folder {
  readonly files: { relative: string; payload: Bytes }[];
  readonly subfolders: string[];
}

/** Reads a local folder, following symlinks. `exclude` takes the patterns of a `.gitignore`. */
export function readFolder(source: string, exclude: readonly string[] = []): Folder {
  const root = localPath(source);
  if (!statLocal(root).isDirectory()) refuse(`source ${show(source)} is not a folder. List a single file under files.`);
  const excluded = ignore({ ignorecase: false, allowRelativePaths: true }).add(exclude);
  const files: string[] = [];
  const subfolders: string[] = [];

  const walk = (prefix: string, ancestors: string[]): void => {
    const folder = join(root, prefix);
    const { dev, ino } = statLocal(folder);
    if (ancestors.includes(`${dev}:${ino}`)) {
      refuse(`local path ${show(folder)} links to a folder that holds it. Exclude it.`);
    }
    for (const name of reading(folder, () => readdirSync(folder)).sort()) {
      const relative = prefix + name;
      if (excluded.ignores(relative)) continue;
      checkEncoding(folder, name);
      if (!statLocal(join(root, relative)).isDirectory()) files.push(relative);
      else if (!excluded.ignores(`${relative}/`)) {
        subfolders.push(relative);
        walk(`${relative}/`, [...ancestors, `${dev}:${ino}`]);
      }
      checkFileCount(`source ${show(source)}`, Math.max(files.length, subfolders.length));
    }
  };
  walk("", []);
  return { files: files.map((relative) => ({ relative, payload: payloadOfFile(join(root, relative)) })), subfolders };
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
