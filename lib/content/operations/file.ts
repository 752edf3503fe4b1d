import type { ITerraformIterator } from "cdktf";
import { refuse, show } from "../../errors";
import { encoded, word } from "../../shell/quote";
import { Items } from "../../terraform/items";
import { type Piece, Text, text } from "../../terraform/text";
import { Content } from "../content";
import { hostPath } from "../host-path";
import { attributesOf, type Entry, modeOf } from "../entry";
import type { EachFileOptions, FileOptions } from "../file-options";
import { base64Of, type FileContent, type Payload, privacyOf, sendable } from "../payload";
import { differ, type Operation } from "./operation";

/** A regular file, with all its content. */
export class FileOperation implements Operation {
  public readonly kind = "file";
  public readonly occupies = "file";
  public readonly mode: Text;

  public constructor(
    public readonly relative: string,
    public readonly payload: FileContent,
    private readonly givenMode: Text | undefined,
    public readonly ifMissing = false,
  ) {
    this.mode = givenMode ?? text`${this.defaultMode}`;
  }

  public get claim(): [string, string] {
    return ["file", this.payload.kind === "bytes" ? this.payload.digest : ""];
  }

  public get shownText(): Payload | undefined {
    return this.payload.kind === "fetched" ? undefined : this.payload;
  }

  /** Whether it is to be closed to others because the local file is. */
  public get isPrivate(): boolean {
    return !this.givenMode && Boolean(this.payload.isPrivate);
  }

  public get nuance(): string | undefined {
    if (this.isPrivate) return "private";
    const given = this.givenMode?.sketch(this.defaultMode);
    return given === this.defaultMode ? "mode given" : undefined;
  }

  public get closedBy(): Text | undefined {
    return !this.givenMode && this.payload.kind === "computed" ? this.payload.text : undefined;
  }

  public contradicts(other: this): boolean {
    return (
      this.ifMissing !== other.ifMissing ||
      differ(this.mode.known, other.mode.known) ||
      differ(this.claim[1], other.claim[1])
    );
  }

  public fields(digest: Piece, member: string): Piece[] {
    return [encoded(this.mode), digest, encoded(member), this.defaulted, ...this.marks];
  }

  public fingerprint(digest: Piece): Piece[] {
    return [encoded(this.mode), digest, ...this.marks];
  }

  public summary(digest: Piece): Text {
    return Text.join([digest, this.mode, ...this.marks], " ");
  }

  /** cloud-init's own `write_files` can neither check a digest nor leave a file alone. */
  public get needsCommandAtBoot(): boolean {
    return this.ifMissing || this.payload.kind === "fetched";
  }

  public atBoot(path: Text, { owner, group }: Pick<Entry, "owner" | "group">): Text[] {
    if (!this.needsCommandAtBoot) return [];
    const { payload } = this;
    const how =
      payload.kind === "fetched" && payload.url
        ? text`download ${word(payload.url)} ${word(payload.digest)}`
        : text`decode ${word(base64Of(sendable(payload, path.sketch())))}`;
    const place = text`place ${word(path)} ${word(this.mode)} ${word(text`${owner ?? "root"}:${group ?? ""}`)} ${how}`;
    return [this.ifMissing ? text`[ -e ${word(path)} ] || [ -L ${word(path)} ] || ${place}` : place];
  }

  private get defaultMode(): string {
    return this.payload.executable ? "0755" : "0644";
  }

  private get defaulted(): Piece {
    return this.givenMode ? "false" : privacyOf([this.payload], "true");
  }

  private get marks(): string[] {
    return this.ifMissing ? ["ifMissing"] : [];
  }
}

export function fileEntry(path: string, file: Content | FileOptions): Entry {
  return { kind: "file", ...read(hostPath(path, "file"), file) };
}

export function eachEntry(id: string, iterator: ITerraformIterator, file: EachFileOptions): Entry {
  const items = new Items(iterator);
  const path = hostPath(file?.path, "file");
  if (path.known !== undefined) {
    refuse(`path ${show(path.known)} of ${show(id)} is the same for every item. Put the iterator's key in it.`);
  }
  return { kind: "each", items, ...read(path, file) };
}

function read(path: Text, file: Content | FileOptions): Omit<Entry, "kind"> {
  const options = Content.isContent(file) || typeof file !== "object" || !file ? { content: file } : file;
  const payload = Content.loadAny(options.content, `the content of ${show(path.sketch())}`);
  const operation = new FileOperation(
    "",
    payload,
    options.mode == null ? undefined : modeOf(options.mode, "mode", path),
    Boolean(options.ifMissing),
  );
  return { ...attributesOf(path, options), operations: [operation] };
}
