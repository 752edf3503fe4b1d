import type { Construct } from "constructs";
import { Archive } from "../content/archive";
import { pathOf } from "../content/entry";
import type { NamedEntry } from "../content/file-set";
import type { Operation } from "../content/operations/operation";
import type { Bytes, Computed } from "../content/payload";
import { BUNDLE_SOURCE } from "../content/sources/bundle";
import { inlineSource } from "../content/sources/inline";
import type { Source } from "../content/sources/source";
import { AssetText } from "../terraform/assets";
import { element } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import type { Repetition } from "../terraform/repetition";
import { Local } from "../terraform/resource";
import { type Piece, text } from "../terraform/text";
import { Delivery } from "./delivery";
import type { PackedEntry, PackedOperation, SourceGroup } from "./packed-entry";
import type { Uploads } from "./uploads";

const LARGEST_BUNDLED_FILE = 1024 * 1024;
/** Terraform holds several copies of a script in memory. A larger archive is uploaded as a file. */
const LARGEST_INLINE_ARCHIVE = 16 * 1024 * 1024;

type KnownFile = Operation & { payload: Bytes };

/** Decides how each entry's content travels: by an upload, or inside the script that installs it. */
export class Packer {
  public readonly packedEntries: PackedEntry[] = [];
  private readonly bundle = new Archive();
  private bundleUpload?: Source;

  public constructor(
    private readonly scope: Construct,
    private readonly fleet: Repetition,
    private readonly delivery: Delivery,
    private readonly uploads: Uploads,
  ) {}

  /** The base64 of the archive that goes inside the script, if there is one. */
  public get inlineArchive(): AssetText | undefined {
    return this.bundle.isEmpty || this.bundleUpload ? undefined : new AssetText(this.bundle.base64Asset());
  }

  public pack(entry: NamedEntry): void {
    const { operations } = entry;
    const computed = operations.flatMap((operation) =>
      operation.payload?.kind === "computed" ? [this.packComputed(entry, operation, operation.payload)] : [],
    );
    const known = operations.filter((operation): operation is KnownFile => operation.payload?.kind === "bytes");
    const fetched = operations.flatMap(({ payload }, i) =>
      payload?.kind === "fetched"
        ? { source: () => payload.source, contents: [{ operation: operations[i], digest: payload.digest }] }
        : [],
    );
    const bare = operations.filter(({ payload }) => !payload).map((operation) => this.packBare(entry, operation));
    this.packedEntries.push({ entry, groups: [...bare, ...computed, ...fetched, ...this.packKnown(entry, known)] });
  }

  private packKnown(entry: NamedEntry, files: KnownFile[]): SourceGroup[] {
    if (this.delivery === Delivery.PER_FILE) {
      // An empty folder has an upload too, because release 0.1 gave it one.
      return entry.kind === "folder" && !entry.operations.some(({ kind }) => kind === "archive")
        ? [this.uploadFolder(entry, files)]
        : files.map((file) => this.uploadFile(entry, file));
    }
    const isLarge = (file: KnownFile): boolean => file.payload.size > LARGEST_BUNDLED_FILE;
    const small = files.filter((file) => !isLarge(file));
    return [
      ...(small.length ? [this.addToBundle(entry, small)] : []),
      ...files.filter(isLarge).map((file) => this.uploadFile(entry, file)),
    ];
  }

  private packBare(entry: NamedEntry, operation: Operation): SourceGroup {
    if (operation.packedLink === undefined) return { contents: [{ operation }] };
    const member = this.bundledName(entry, operation);
    this.bundle.addLink(member, operation.packedLink);
    return { source: () => this.bundleSource, contents: [{ operation, member }] };
  }

  private packComputed(entry: NamedEntry, operation: Operation, payload: Computed): SourceGroup {
    const { items } = entry;
    // A local is evaluated once, so that the digest and the upload agree even about timestamp() or bcrypt().
    const whole = payload.text.base64.expression;
    const id = idFor(`${entry.kind}_content`, entry.name);
    const local = new Local(this.scope, id, this.fleet, () => (items ? items.map(whole) : whole));
    const base64 = items ? element(local.here, items.key) : local.here;
    const { digest } = text`${base64}`;
    const upload = { id: idFor(entry.kind, entry.name), entry, path: entry.path, format: "base64" } as const;
    const source =
      this.delivery === Delivery.BUNDLE
        ? inlineSource(digest, base64)
        : this.uploads.add({ ...upload, digest: () => digest, cargo: () => ({ text: base64 }) });
    return { source: () => source, contents: [{ operation, digest }] };
  }

  private uploadFile(entry: NamedEntry, file: KnownFile): SourceGroup {
    const { digest } = file.payload;
    const source = this.uploads.add({
      id: idFor(entry.kind, file.relative ? `${entry.name}/${file.relative}` : entry.name),
      entry,
      path: pathOf(entry, file.relative),
      format: "bytes",
      digest: () => digest,
      cargo: () => ({ file: file.payload.asset() }),
    });
    return { source: () => source, contents: [{ operation: file, digest }] };
  }

  private uploadFolder(entry: NamedEntry, files: KnownFile[]): SourceGroup {
    const archive = new Archive();
    const contents = files.map((file) => addTo(archive, file.relative, file));
    copiesIn(entry).forEach(({ relative, payload }) => archive.count(relative, payload));
    const source = this.uploadArchive(idFor(entry.kind, entry.name), entry.path, archive);
    return { source: () => source, contents };
  }

  private addToBundle(entry: NamedEntry, files: KnownFile[]): SourceGroup {
    const contents = files.map((file) => addTo(this.bundle, this.bundledName(entry, file), file));
    copiesIn(entry)
      .filter(({ payload }) => payload.size <= LARGEST_BUNDLED_FILE)
      .forEach((copy) => this.bundle.count(this.bundledName(entry, copy), copy.payload));
    if (this.bundle.size > LARGEST_INLINE_ARCHIVE) {
      this.bundleUpload ??= this.uploadArchive("bundle", "(bundle)", this.bundle);
    }
    return { source: () => this.bundleSource, contents };
  }

  /** The installer copies many files at once if they already have their names. */
  private bundledName({ path }: NamedEntry, { kind, relative }: Operation): string {
    if (kind === "archive") return `archive-${this.packedEntries.length}`;
    const folder = path.known === undefined ? `entry-${this.packedEntries.length}` : `root${path.known}`;
    return relative ? `${folder}/${relative}` : folder;
  }

  private get bundleSource(): Source {
    return this.bundleUpload ?? BUNDLE_SOURCE;
  }

  private uploadArchive(id: string, path: Piece, archive: Archive): Source {
    return this.uploads.add({
      id,
      path,
      format: "tar",
      digest: () => archive.digest,
      cargo: () => ({ file: archive.asset() }),
    });
  }
}

function copiesIn({ operations }: NamedEntry): KnownFile[] {
  return operations.flatMap(({ copies = [] }) => copies.filter((each): each is KnownFile => each.kind === "file"));
}

function addTo(archive: Archive, member: string, file: KnownFile): PackedOperation {
  archive.add(member, file.payload);
  return { operation: file, digest: file.payload.digest, member };
}
