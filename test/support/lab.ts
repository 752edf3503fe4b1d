import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { run, Running } from "./process";
import { tool } from "./tools";
import { DEFAULT_VARIANT, type Variant } from "./variants";

/** A temporary folder, the processes that are ended with it, and the variant that a test runs on. */
export class Lab {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "provision-")));
  private readonly endings: (() => unknown)[] = [];
  private count = 0;
  readonly client: Variant["client"];
  readonly delivery: Variant["delivery"];
  readonly shell: Variant["shell"];
  readonly engine: Variant["engine"];

  constructor(variant = DEFAULT_VARIANT) {
    ({ client: this.client, delivery: this.delivery, shell: this.shell, engine: this.engine } = variant);
  }

  get isOpenSsh() {
    return this.client === "openssh";
  }

  /** How many logins an apply of this many steps takes. */
  loginsFor(steps: number) {
    return this.isOpenSsh ? 1 : steps;
  }

  path(...parts: string[]) {
    return join(this.folder, ...parts);
  }

  newFolder(name: string) {
    const folder = this.path(`${name}${++this.count}`);
    mkdirSync(folder);
    return folder;
  }

  write(name: string, data: string | Uint8Array, mode = 0o644) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), data, { mode });
    return this.path(name);
  }

  start(...args: ConstructorParameters<typeof Running>) {
    const running = new Running(...args);
    this.atEnd(() => running.stop());
    return running;
  }

  /** Returns the path of the private key. */
  async newKey(type = "ed25519") {
    const path = this.path(`key${++this.count}`);
    await run(tool("ssh-keygen")!, ["-q", "-t", type, "-N", "", "-C", "test", "-f", path]);
    return path;
  }

  atEnd(ending: () => unknown) {
    this.endings.unshift(ending);
  }

  async end() {
    for (const ending of this.endings.splice(0)) await ending();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
