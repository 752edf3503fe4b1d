import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { Archive } from "../content/archive";
import { type Entry, type EntryFile, forEachItem, pathOf } from "../content/file-set";
import type { Bytes, Computed } from "../content/payload";
import { warn } from "../errors";
import type { Machine } from "../hosts/machine";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, element } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { Local, Resource } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { Delivery } from "./delivery";
import { encoded, line, type PackedFile, type Parcel, type Shipment } from "./spec";

const LARGEST_BUNDLED_FILE = 1024 * 1024;
/** Terraform holds several copies of a script in memory. A larger archive is uploaded as a file. */
const LARGEST_INLINE_ARCHIVE = 16 * 1024 * 1024;
const MOST_UPLOADS_WITHOUT_WARNING = 100;

type KnownFile = EntryFile & { payload: Bytes };

interface Upload {
  readonly id: string;
  readonly entry?: Entry;
  readonly path: Piece;
  readonly format: "bytes" | "base64" | "tar";
  readonly digest: () => Piece;
  readonly data: () => { source: Expression } | { content: Expression };
}

export interface CourierProps {
  readonly machine: Machine;
  readonly delivery: Delivery;
  readonly setId: Expression;
  readonly dependsOn: readonly Dependency[];
}

const uploadsInStack = new WeakMap<TerraformStack, number>();

/** Gets a set's content to the host: by an upload resource, or inside the script that installs it. */
export class Courier {
  public readonly shipments: Shipment[] = [];
  private readonly uploadIds: Text[] = [];
  private readonly bundle = new Archive();
  private bundleUpload?: () => Text;

  public constructor(
    private readonly scope: Construct,
    private readonly props: CourierProps,
  ) {}

  /** Changes whenever something is uploaded again. */
  public get uploadsDigest(): Text {
    return this.uploadIds.length
      ? text`${call(
          "sha256",
          call(
            "join",
            "",
            call(
              "sort",
              this.uploadIds.map((id) => id.expression),
            ),
          ),
        )}`
      : text``;
  }

  /** The base64 of the archive that goes inside the script, if there is one. */
  public get inlineArchive(): Expression | undefined {
    return this.bundle.isEmpty || this.bundleUpload ? undefined : call("filebase64", this.bundle.asset());
  }

  public ship(entry: Entry): void {
    this.shipments.push({ entry, parcels: this.pack(entry) });
  }

  private pack(entry: Entry): Parcel[] {
    const [first] = entry.files;
    if (first?.payload.kind === "computed") return [this.packComputed(entry, first, first.payload)];
    const files = entry.files as KnownFile[];
    if (this.props.delivery === Delivery.PER_FILE) {
      return [entry.kind === "folder" ? this.uploadFolder(entry, files) : this.uploadFile(entry, files[0])];
    }
    const isLarge = (file: KnownFile): boolean => file.payload.size > LARGEST_BUNDLED_FILE;
    const small = files.filter((file) => !isLarge(file));
    return [
      ...(small.length ? [this.addToBundle(entry, small)] : []),
      ...files.filter(isLarge).map((file) => this.uploadFile(entry, file)),
    ];
  }

  private packComputed(entry: Entry, file: EntryFile, payload: Computed): Parcel {
    const { items } = entry;
    // A local is evaluated once, so that the digest and the upload agree even about timestamp() or bcrypt().
    const base64 = payload.text.base64.expression;
    const local = new Local(
      this.scope,
      idFor(`${entry.kind}_content`, entry.name),
      this.props.machine.repetition,
      () => (items ? items.map(base64) : base64),
    );
    const content = items ? element(local.here, items.key) : local.here;
    const { digest } = text`${content}`;
    const source =
      this.props.delivery === Delivery.BUNDLE
        ? (): Text => line("inline", "base64", digest, content)
        : this.upload({
            id: idFor(entry.kind, entry.name),
            entry,
            path: entry.path,
            format: "base64",
            digest: () => digest,
            data: () => ({ content }),
          });
    return { source, files: [{ ...file, digest }] };
  }

  private uploadFile(entry: Entry, file: KnownFile): Parcel {
    const { digest } = file.payload;
    const source = this.upload({
      id: idFor(entry.kind, file.relative ? `${entry.name}/${file.relative}` : entry.name),
      entry,
      path: pathOf(entry, file.relative),
      format: "bytes",
      digest: () => digest,
      data: () => ({ source: file.payload.asset() }),
    });
    return { source, files: [{ ...file, digest }] };
  }

  private uploadFolder(entry: Entry, files: KnownFile[]): Parcel {
    const archive = new Archive();
    const packed = files.map((file) => addTo(archive, file.relative, file));
    return { source: this.uploadArchive(idFor(entry.kind, entry.name), entry.path, archive), files: packed };
  }

  private addToBundle(entry: Entry, files: KnownFile[]): Parcel {
    // The installer copies many files at once if they already have their names.
    const folder = entry.path.known === undefined ? `entry-${this.shipments.length}` : `root${entry.path.known}`;
    const packed = files.map((file) => addTo(this.bundle, file.relative ? `${folder}/${file.relative}` : folder, file));
    if (this.bundle.size > LARGEST_INLINE_ARCHIVE) {
      this.bundleUpload ??= this.uploadArchive("bundle", "(bundle)", this.bundle);
    }
    return { source: () => this.bundleUpload?.() ?? line("inline", "tar"), files: packed };
  }

  private uploadArchive(id: string, path: Piece, archive: Archive): () => Text {
    return this.upload({
      id,
      path,
      format: "tar",
      digest: () => archive.digest,
      data: () => ({ source: archive.asset() }),
    });
  }

  /** Adds an upload resource, and returns its line for the spec. */
  private upload({ id, entry, path, format, digest, data }: Upload): () => Text {
    const { machine, delivery, setId, dependsOn } = this.props;
    const isPerFile = delivery === Delivery.PER_FILE;
    const resource = new Resource(this.scope, id, {
      type: isPerFile ? "null_resource" : "terraform_data",
      repetition: entry?.items ? machine.repetition.times(entry.items) : machine.repetition,
      dependsOn: () => [machine.ready, ...dependsOn],
      body: () => ({
        [isPerFile ? "triggers" : "triggers_replace"]: {
          path: text`${path}`,
          digest: text`${digest()}`,
          machine: machine.readyId,
          set: setId,
        },
        provisioner: [machine.upload(text`${setId}-${digest()}`, data())],
      }),
    });
    const uploadId = line(resource.get("id"));
    this.uploadIds.push(entry ? forEachItem(entry, uploadId) : uploadId);
    if (isPerFile) this.countUpload();
    return () => line("upload", format, digest(), encoded(resource.instanceAddress));
  }

  private countUpload(): void {
    const stack = TerraformStack.of(this.scope);
    const count = (uploadsInStack.get(stack) ?? 0) + 1;
    uploadsInStack.set(stack, count);
    if (count <= MOST_UPLOADS_WITHOUT_WARNING) return;
    warn(
      this.scope,
      `The stack uploads more than ${MOST_UPLOADS_WITHOUT_WARNING} files one by one, and Terraform keeps each connection ` +
        "open until the apply ends. Use delivery: Delivery.BUNDLE.",
    );
  }
}

function addTo(archive: Archive, member: string, file: KnownFile): PackedFile {
  archive.add(member, file.payload);
  return { ...file, digest: file.payload.digest, member };
}
