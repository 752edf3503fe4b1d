import type { ITerraformIterator } from "cdktf";
import { refuse, show } from "../errors";
import { commandWords } from "../shell/commands";
import { call } from "../terraform/functions";
import { Items } from "../terraform/items";
import { Text, text } from "../terraform/text";
import { Content } from "./content";
import { destination, Destinations } from "./destination";
import type { DirectoryOptions, EachFileOptions, FileOptions, FileSetOptions, OwnershipOptions } from "./file-options";
import { checkFileCount, readFolder } from "./folder";
import type { Payload } from "./payload";

export interface EntryFile {
  /** Below the entry's path, or "" if the entry is the file. */
  readonly relative: string;
  readonly mode: Text;
  readonly payload: Payload;
}

/** One thing that the user asked for, read and checked: a file, a folder, or a file per item. */
export interface Entry {
  readonly kind: "file" | "folder" | "each";
  /** Unique among entries of its kind, and the same in every synth. */
  readonly name: string;
  readonly path: Text;
  readonly owner?: Text;
  readonly group?: Text;
  /** As shell words. */
  readonly onChange?: Text;
  readonly files: readonly EntryFile[];
  /** Relative paths, with "" for the folder itself. */
  readonly folders: readonly string[];
  readonly items?: Items;
}

/** The public methods that fill a set. */
interface FileSetBuilder {
  addFile(path: string, file: Content | FileOptions): unknown;
  addDirectory(path: string, directory: DirectoryOptions): unknown;
}

/** Feeds props through the public methods, so that one path validates. */
export function addAll(builder: FileSetBuilder, { files = {}, directories = {} }: FileSetOptions): void {
  Object.entries(files).forEach(([path, file]) => builder.addFile(path, file));
  Object.entries(directories).forEach(([path, directory]) => builder.addDirectory(path, directory));
}

/** The entries of a set of files, whichever way they will travel. */
export class FileSet {
  public readonly entries: Entry[] = [];
  private readonly destinations = new Destinations();
  private readonly names = new Set<string>();
  private readonly sketches = new Map<string, number>();
  private fileCount = 0;

  public addFile(path: string, file: Content | FileOptions): Entry {
    const target = destination(path, "file");
    return this.add({ kind: "file", name: this.nameOf(target), path: target, ...fileFields(target, file) }, path);
  }

  public addEach(id: string, iterator: ITerraformIterator, file: EachFileOptions): Entry {
    const items = new Items(iterator);
    const path = destination(file?.path, "file");
    if (path.known !== undefined) {
      refuse(`path ${show(path.known)} of ${show(id)} is the same for every item. Put the iterator's key in it.`);
    }
    return this.add({ kind: "each", name: id, path, items, ...fileFields(path, file) }, id);
  }

  public addDirectory(path: string, directory: DirectoryOptions): Entry {
    const target = destination(path, "folder");
    const name = show(target.sketch());
    if (typeof directory?.source !== "string") {
      refuse(`folder ${name} has no source. Write { source: "local/folder" }.`);
    }
    const folder = readFolder(directory.source, directory.exclude);
    const files = folder.files.map((file) => ({ ...file, mode: modeOf(directory.mode, file.payload, name) }));
    const fields = { files, folders: ["", ...folder.subfolders], ...ownership(directory, name) };
    return this.add({ kind: "folder", name: this.nameOf(target), path: target, ...fields }, target.known ?? path);
  }

  private add(entry: Entry, given: string): Entry {
    const unique = `${entry.kind} ${given}`;
    if (this.names.has(unique)) {
      refuse(
        `${entry.items ? "the addEach id" : "destination"} ${show(entry.items ? given : entry.path.sketch())} is given twice. Keep one.`,
      );
    }
    this.names.add(unique);
    checkFileCount("the set", (this.fileCount += entry.files.length));
    if (entry.path.known !== undefined) {
      entry.folders.forEach((relative) => this.destinations.addFolder(pathOf(entry, relative).known!));
      entry.files.forEach(({ relative }) => this.destinations.addFile(pathOf(entry, relative).known!));
    }
    this.entries.push(entry);
    return entry;
  }

  /** A token's placeholder changes from synth to synth, so paths that differ only in tokens are numbered. */
  private nameOf(path: Text): string {
    if (path.known !== undefined) return path.known;
    const number = (this.sketches.get(path.sketch()) ?? 0) + 1;
    this.sketches.set(path.sketch(), number);
    return `${path.sketch()} ${number}`;
  }
}

/** `lines` once, or for an `addEach` once per item. */
export function forEachItem({ items }: Entry, lines: Text): Text {
  return items ? text`${call("join", "", call("values", items.map(lines.expression)))}` : lines;
}

export function pathOf(entry: Entry, relative: string): Text {
  return relative ? text`${entry.path}/${relative}` : entry.path;
}

function fileFields(path: Text, file: Content | FileOptions): Omit<Entry, "kind" | "name" | "path"> {
  const name = show(path.sketch());
  const options = Content.isContent(file) || typeof file !== "object" || !file ? { content: file } : file;
  const payload = Content.load(options.content, `the content of ${name}`);
  return {
    files: [{ relative: "", payload, mode: modeOf(options.mode, payload, name) }],
    folders: [],
    ...ownership(options, name),
  };
}

function modeOf(mode: string | undefined, payload: Payload, name: string): Text {
  if (mode === undefined) return text`${payload.executable ? "0755" : "0644"}`;
  const given = typeof mode === "string" ? Text.of(mode, `the mode of ${name}`) : undefined;
  if (given && given.known === undefined) return given;
  if (!given || !/^0?[0-7]{3,4}$/.test(mode)) {
    refuse(`mode ${show(mode)} of ${name} is not a string of three or four octal digits. Write it like "0640".`);
  }
  return text`${mode.padStart(4, "0").slice(-4)}`;
}

function ownership(options: OwnershipOptions, name: string): Pick<Entry, "owner" | "group" | "onChange"> {
  const account = (kind: "owner" | "group"): Text | undefined => {
    if (options[kind] === undefined) return undefined;
    const value = Text.of(options[kind], `the ${kind} of ${name}`);
    if (/^[^-+:\p{Cc}][^:\p{Cc}]*$/u.test(value.sketch())) return value;
    return refuse(
      `${kind} ${show(value.sketch())} of ${name} is not a name or a number. Give owner and group apart, like "www-data".`,
    );
  };
  return {
    owner: account("owner"),
    group: account("group"),
    onChange: commandWords(options.onChange, `onChange of ${name}`),
  };
}
