import { isUtf8 } from "node:buffer";
import { copyFileSync, readFileSync, type Stats, statSync, lstatSync, readlinkSync } from "node:fs";
import { resolve } from "node:path";
import { Token } from "cdktf";
import { refuse, show } from "../errors";
import { Asset, assetOf, keepOutputPrivate } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, conditional } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import type { Piece, Text } from "../terraform/text";
import type { Source } from "./sources/source";

const MIB = 1024 * 1024;
const MAX_FILE_BYTES = 1024 * MIB;
/** For scripts, and for anything that Terraform has to build in memory. */
export const MAX_TEXT_BYTES = 8 * MIB;
export const LARGEST_SHOWN = 64 * 1024;

/** What content keeps of the local file that it was made from. */
interface Origin {
  readonly executable: boolean;
  /** Whether only its owner can read that file. */
  readonly isPrivate?: boolean;
  /** What Terraform renders, if that file is a template. */
  readonly template?: { readonly path: string; readonly source: Bytes; readonly variables: unknown };
}

/** Bytes that are known at synth. A local file's are read again when needed, and not held. */
export interface Bytes extends Origin {
  readonly kind: "bytes";
  readonly digest: string;
  readonly size: number;
  read(): Buffer;
  /** Their path beside `cdk.tf.json`. */
  asset(): Expression;
}

/** Text that Terraform has to build. */
export interface Computed extends Origin {
  readonly kind: "computed";
  readonly text: Text;
}

/** Bytes that never pass through Terraform: the host gets them from their own source. */
export interface Fetched extends Origin {
  readonly kind: "fetched";
  readonly digest: Text;
  readonly source: Source;
  /** Where a first boot can download it. */
  readonly url?: Text;
  /** Whether that URL is not all that the request takes. */
  readonly hasHeaders?: boolean;
}

/** Content that Terraform can send. */
export type Payload = Bytes | Computed;

/** What a `Content` turns out to be, once it is read and checked. */
export type FileContent = Payload | Fetched;

/** For a place that needs the content itself. */
export function sendable(content: FileContent, name: string): Payload {
  if (content.kind !== "fetched") return content;
  return refuse(
    `${name} is fetched by the host, which works only for a file of RemoteFiles, a script of RemoteCommand, or the apply of a RemoteResource. Give local content, or install it with a set and name its path.`,
  );
}

export function payloadOfBytes(data: Buffer, origin?: Origin): Bytes {
  checkSize("the content", data.length, MAX_FILE_BYTES);
  return {
    kind: "bytes",
    digest: sha256(data),
    size: data.length,
    executable: origin?.executable ?? false,
    isPrivate: origin?.isPrivate,
    read: () => data,
    asset: () => assetOf(data),
  };
}

export function payloadOfText(text: Text, origin?: Origin): Payload {
  const { known } = text;
  if (known !== undefined) return payloadOfBytes(Buffer.from(known), origin);
  checkSize("text with tokens", Buffer.byteLength(text.sketch()), MAX_TEXT_BYTES);
  return { kind: "computed", text, executable: origin?.executable ?? false, isPrivate: origin?.isPrivate };
}

export function payloadOfFile(path: string, limit = MAX_FILE_BYTES): Bytes {
  const stats = statLocal(path);
  if (!stats.isFile()) {
    refuse(
      `local path ${show(path)} is ${stats.isDirectory() ? "a folder. List it under directories" : "not a regular file"}.`,
    );
  }
  checkSize(`local file ${show(path)}`, stats.size, limit);
  const read = (): Buffer => reading(path, () => readFileSync(path));
  const digest = sha256(read());
  if (isPrivate(stats)) keepOutputPrivate();
  return {
    kind: "bytes",
    digest,
    size: stats.size,
    executable: (stats.mode & 0o100) !== 0,
    isPrivate: isPrivate(stats),
    read,
    asset: () => new Asset(digest, (target) => copyFileSync(path, target)),
  };
}

export function localPath(path: string): string {
  if (typeof path !== "string" || path === "") refuse(`a local path is ${show(path)}. Give a string.`);
  if (Token.isUnresolved(path)) {
    refuse("a local path holds a token, but local files are read at synth. Give a plain string.");
  }
  if (/^https?:\/\//.test(path)) refuse("a local path is a URL. Write Content.url(url, { sha256 }).");
  return resolve(path);
}

/** Follows symlinks. */
export function statLocal(path: string): Stats {
  return reading(path, () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) return stats;
    if (lstatSync(path, { throwIfNoEntry: false })) {
      refuse(
        `local path ${show(path)} is a symlink to ${show(readlinkSync(path))}, which does not exist. Fix or remove the link.`,
      );
    }
    return refuse(`local path ${show(path)} does not exist. Relative paths start at the folder where synth runs.`);
  });
}

/** Turns a system error into a refusal. */
export function reading<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code) refuse(`local path ${show(path)} cannot be read (${code}).`);
    throw error;
  }
}

export function checkSize(name: string, size: number, limit: number): void {
  if (size <= limit) return;
  refuse(
    `${name} has ${size} bytes, and the limit is ${limit / MIB} MiB. Have the host download it instead, with Content.url.`,
  );
}

/** The word "private" if any of these is private here, or has a sensitive value. */
export function privacyOf(contents: readonly FileContent[], otherwise: string): Piece {
  if (contents.some((each) => each.isPrivate)) return "private";
  const computed = contents.flatMap((each) => (each.kind === "computed" ? each.text.unknowns : []));
  if (!computed.length) return otherwise;
  return call("nonsensitive", conditional(call("issensitive", call("join", "", computed)), "private", otherwise));
}

/** Whether only its owner can read it. */
export function isPrivate({ mode }: Stats): boolean {
  return (mode & 0o044) === 0;
}

/** The text of bytes that people may be shown: not those that are private, binary or large. */
export function readableText(payload: Bytes): string | undefined {
  const bytes = payload.size <= LARGEST_SHOWN && !payload.isPrivate ? payload.read() : undefined;
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** The exact base64 of a payload. */
export function base64Of(payload: Payload): Text | string {
  return payload.kind === "bytes" ? payload.read().toString("base64") : payload.text.base64;
}
