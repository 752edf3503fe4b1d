import type { ITerraformIterator } from "cdktf";
import type { IConstruct } from "constructs";
import { refuse, show, within } from "../errors";
import { checkProps, type ShapeName } from "../props/check";
import { isPlainObject } from "../terraform/expression";
import type { Text } from "../terraform/text";
import type { Content } from "./content";
import { checkLength, hostPath, OccupiedPaths } from "./host-path";
import { attributesOf, type Entry, pathOf } from "./entry";
import type {
  ChangeOptions,
  DirectoryOptions,
  EachFileOptions,
  EditsOptions,
  FileOptions,
  FileSetOptions,
  LinkOptions,
  PermissionsOptions,
  RemovalOptions,
} from "./file-options";
import { checkFileCount } from "./folder";
import { absentEntry } from "./operations/absent";
import { CREATE, Edit } from "./operations/edit";
import { eachEntry, fileEntry } from "./operations/file";
import { directoryEntry } from "./operations/folder";
import { linkEntry } from "./operations/link";
import { permissionsEntry } from "./operations/permissions";

/** An entry with a name that is unique among those of its kind, and the same in every synth. */
export interface NamedEntry extends Entry {
  readonly name: string;
  /** Its options as the user gave them. */
  readonly given: ChangeOptions;
}

/** The entries of a set, whichever way they will travel. */
export class FileSet {
  public readonly entries: NamedEntry[] = [];
  private readonly occupied = new OccupiedPaths();
  private readonly names = new Set<string>();
  private readonly sketches = new Map<string, number>();
  private fileCount = 0;
  private isChecked = false;

  /** @param onAdd - Gets each entry as it is added, and may refuse it. */
  public constructor(
    private readonly place: IConstruct | string,
    private readonly onAdd: (entry: NamedEntry) => void,
  ) {}

  /** Adds what the props list. Their types have been checked as a whole. */
  public addAll(props: FileSetOptions): void {
    // It would count as empty, and an empty set removes its files.
    const hollow = (["files", "directories", "links", "edits", "permissions"] as const).find(
      (key) => props[key] === null,
    );
    if (hollow) within(this.place, () => refuse(`${hollow} is null. Leave it out, or give an object.`));
    const { files = {}, directories = {}, links = {}, absent, edits = {}, permissions = {} } = props;
    this.isChecked = true;
    Object.entries(files).forEach(([path, file]) => this.addFile(path, file));
    Object.entries(directories).forEach(([path, directory]) => this.addDirectory(path, directory));
    Object.entries(links).forEach(([path, link]) => this.addLink(path, link));
    for (const each of absent ?? []) {
      if (typeof each === "object") this.addAbsent(each.path, { onChange: each.onChange, recursive: each.recursive });
      else this.addAbsent(each);
    }
    Object.entries(edits).forEach(([path, each]) => this.addEdits(path, each));
    Object.entries(permissions).forEach(([path, each]) => this.addPermissions(path, each));
    this.isChecked = false;
  }

  public addFile(path: string, file: Content | FileOptions): void {
    this.add(path, "FileOptions", (isPlainObject(file) ? file : { content: file }) as FileOptions, () =>
      fileEntry(path, file),
    );
  }

  public addEach(id: string, iterator: ITerraformIterator, file: EachFileOptions): void {
    this.add(id, "EachFileOptions", file, () => eachEntry(id, iterator, file));
  }

  public addDirectory(path: string, directory: DirectoryOptions): void {
    this.add(path, "DirectoryOptions", directory, () => directoryEntry(path, directory));
  }

  public addLink(path: string, link: string | LinkOptions): void {
    this.add(path, "LinkOptions", typeof link === "string" ? ({ target: link } as LinkOptions) : link, () =>
      linkEntry(path, link),
    );
  }

  public addAbsent(path: string, options: RemovalOptions = {}): void {
    this.add(path, "RemovalOptions", options, () => absentEntry(path, options));
  }

  public addPermissions(path: string, options: PermissionsOptions): void {
    this.add(path, "PermissionsOptions", options, () => permissionsEntry(path, options));
  }

  public addEdits(path: string, given: readonly Edit[] | EditsOptions): void {
    const options = (Array.isArray(given) ? { edits: given } : given) as EditsOptions;
    this.add(path, "EditsOptions", options, () => {
      const target = hostPath(path, "file");
      const name = `the edits of ${show(target.sketch())}`;
      if (!options.edits?.length) refuse(`${name} are missing. Give a list of at least one.`);
      const check = (shape: ShapeName, each: unknown): void => checkProps(this.place, shape, each, name);
      const operations = options.edits.map((edit, i) => Edit.load(edit, `${name}[${i}]`, check));
      const blocks = operations.flatMap(({ claim }) => (claim?.[0] === "block" ? claim[1] : []));
      if (new Set(blocks).size < blocks.length) refuse(`${name} have two blocks of one name. Rename one.`);
      if (options.create) operations.unshift(CREATE);
      if (target.known !== undefined) this.occupied.addFile(target.known);
      return { kind: "edits", ...attributesOf(target, { onChange: options.onChange }), operations };
    });
  }

  private add(given: string, shape: ShapeName, options: ChangeOptions, read: () => Entry): void {
    if (!this.isChecked || options == null) checkProps(this.place, shape, options, show(given));
    within(this.place, () => {
      const entry = read();
      const unique = `${entry.kind} ${entry.path.known ?? given}`;
      if (this.names.has(unique)) {
        refuse(
          `${entry.items ? "the addEach id" : "destination"} ${show(entry.items ? given : entry.path.sketch())} is given twice. Keep one.`,
        );
      }
      this.names.add(unique);
      checkFileCount("the set", (this.fileCount += entry.operations.filter(({ kind }) => kind !== "folder").length));
      this.reserve(entry);
      const named = { ...entry, given: options, name: entry.items ? given : this.nameOf(entry.path) };
      this.onAdd(named);
      this.entries.push(named);
    });
  }

  private reserve(entry: Entry): void {
    for (const { relative, occupies } of entry.operations) {
      const path = pathOf(entry, relative);
      if (relative) checkLength(path.sketch("x"));
      if (path.known === undefined) continue;
      if (occupies === "file") this.occupied.addFile(path.known);
      if (occupies === "folder") this.occupied.addFolder(path.known);
    }
  }

  /** A token's placeholder changes from synth to synth, so paths that differ only in tokens are numbered. */
  private nameOf(path: Text): string {
    if (path.known !== undefined) return path.known;
    const number = (this.sketches.get(path.sketch()) ?? 0) + 1;
    this.sketches.set(path.sketch(), number);
    return `${path.sketch()} ${number}`;
  }
}
