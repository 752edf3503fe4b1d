import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { Asset } from "../terraform/assets";
import { sha256 } from "../terraform/ids";
import type { Bytes } from "./payload";

const BLOCK = 512;
const GZIP_AFTER_BYTES = 4 * 1024 * 1024;

interface Member {
  readonly digest: string;
  readonly type: "File" | "SymbolicLink" | "Directory";
  readonly mode?: number;
  readonly payload?: Bytes;
  readonly target?: string;
}

/** Files, folders and links to be sent as one gzipped tar. */
export class Archive {
  private readonly members = new Map<string, Member>();
  private readonly counted = new Map<string, Bytes>();
  private bytes = 0;

  /** @param mode - For an archive that is unpacked in place. A set gives each file its mode afterwards. */
  public add(name: string, payload: Bytes, mode?: number): void {
    if (!this.members.has(name)) this.bytes += payload.size;
    this.members.set(name, {
      type: "File",
      payload,
      mode,
      digest: mode ? `${payload.digest}:${mode}` : payload.digest,
    });
  }

  public addFolder(name: string, mode: number): void {
    this.members.set(`${name}/`, { type: "Directory", mode, digest: `folder:${mode}` });
  }

  /** Has a file count for the size and the digest, which are in users' state, though it is not sent. */
  public count(name: string, payload: Bytes): void {
    if (!this.counted.has(name)) this.bytes += payload.size;
    this.counted.set(name, payload);
  }

  public addLink(name: string, target: string): void {
    this.members.set(name, { type: "SymbolicLink", target, digest: `link:${target}` });
  }

  public get isEmpty(): boolean {
    return this.members.size === 0;
  }

  /** Before compression. */
  public get size(): number {
    return this.bytes;
  }

  /** A digest of the members, not of the tar: that would change with the version of zlib. */
  public get digest(): string {
    return sha256(
      [...this.members, ...this.counted]
        .map(([name, { digest }]) => `${name}\0${digest}\0`)
        .sort()
        .join(""),
    );
  }

  public asset(): Asset {
    return new Asset(`${this.digest}.tar.gz`, (path) => this.write(path));
  }

  /** The same in base64, to go inside a script. */
  public base64Asset(): Asset {
    return new Asset(`${this.digest}.tar.gz.base64`, (path) => {
      this.write(path);
      writeFileSync(path, readFileSync(path, "base64"));
    });
  }

  /** Gzip streams may follow one another, so memory is bounded by the largest file. */
  private write(path: string): void {
    writeFileSync(path, "");
    let blocks: Buffer[] = [];
    let pending = 0;
    const flush = (): void => {
      appendFileSync(path, gzipSync(Buffer.concat(blocks)));
      [blocks, pending] = [[], 0];
    };
    for (const [name, member] of this.members) {
      const data = member.payload?.read() ?? Buffer.alloc(0);
      blocks.push(...headers(name, data.length, member), data, Buffer.alloc(-data.length & (BLOCK - 1)));
      pending += data.length + BLOCK;
      if (pending > GZIP_AFTER_BYTES) flush();
    }
    blocks.push(Buffer.alloc(2 * BLOCK));
    flush();
  }
}

function headers(path: string, size: number, { type, mode = 0o600, target: linkpath }: Member): Buffer[] {
  const header = new Header({ path, size, type, linkpath, mode, uid: 0, gid: 0, mtime: new Date(86_400_000) });
  const needsPax = header.encode();
  return needsPax ? [new Pax({ path, linkpath }).encode(), header.block!] : [header.block!];
}
