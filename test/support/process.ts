import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";

export interface Result {
  ok: boolean;
  status: number | null;
  stdout: string;
  /** Both streams. */
  output: string;
}

/** A process that leads its own group, so that it and its children can be ended by its id. */
export class Running {
  readonly child: ChildProcess;
  readonly done: Promise<Result>;
  output = "";
  ended = false;

  constructor(command: string, args: string[], options: SpawnOptions = {}) {
    this.child = spawn(command, args, { detached: true, stdio: ["ignore", "pipe", "pipe"], ...options });
    let stdout = "";
    this.child.stdout!.setEncoding("utf8").on("data", (text) => (stdout += text));
    for (const stream of [this.child.stdout!, this.child.stderr!]) {
      stream.setEncoding("utf8").on("data", (text) => (this.output += text));
    }
    this.done = new Promise((resolve, reject) => {
      this.child.on("error", reject).on("close", (code) => {
        this.ended = true;
        resolve({ ok: code === 0, status: code, stdout, output: this.output });
      });
    });
  }

  async printed(pattern: RegExp) {
    await until(() => pattern.test(this.output) || this.ended, "output").catch(() => undefined);
    if (!pattern.test(this.output)) throw new Error(`It did not print ${pattern}:\n${this.output}`);
  }

  signal(name: NodeJS.Signals) {
    try {
      if (!this.ended) process.kill(-this.child.pid!, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }

  /** Children that have left the group may hold the pipes, so those are closed too. */
  async stop(name: NodeJS.Signals = "SIGKILL") {
    this.signal(name);
    this.child.stdout!.destroy();
    this.child.stderr!.destroy();
    await this.done;
  }
}

export function attempt(command: string, args: string[], options: SpawnOptions = {}) {
  return new Running(command, args, options).done;
}

/** Returns standard output, or throws with all the output. */
export async function run(command: string, args: string[], options: SpawnOptions = {}) {
  const result = await attempt(command, args, options);
  if (!result.ok) throw new Error(`${command} ${args.join(" ")} failed:\n${result.output}`);
  return result.stdout;
}

export async function until(condition: () => unknown, what: string, seconds = 90) {
  const deadline = Date.now() + seconds * 1000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await pause(20);
  }
}

export function freePort() {
  return new Promise<number>((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** For what goes by the second in which a plan was made, as `enforce` does. */
export function nextSecond() {
  return pause(1001 - (Date.now() % 1000));
}
