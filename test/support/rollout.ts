import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { TerraformIterator, type TerraformStack, Token } from "cdktf";
import { Content, RemoteFiles, RemoteSequence, type RemoteSequenceProps, SshHost } from "cdktf-provision";
import { startFleet } from "./fleet";
import type { Lab } from "./lab";
import { type Running, until } from "./process";
import { Project } from "./project";
import { untilIdle } from "./sequences";
import type { Sshd, SshdOptions } from "./sshd";

/**
 * Machines named a, b and so on, with an application whose hook copies `conf` to `live`. All write to one log: -a when a
 * is drained, a=2 when it loads version 2, and +a when it is back.
 */
export class Pool {
  static async start(lab: Lab, size: number, options?: SshdOptions) {
    return new Pool(lab, await startFleet(lab, size, options));
  }

  readonly project: Project;
  readonly boxes: Record<string, Sshd>;
  readonly log: string;
  /** Those that are in the code. */
  keys: string[];
  private readonly generations: Record<string, number> = {};

  private constructor(
    readonly lab: Lab,
    boxes: Sshd[],
  ) {
    this.project = new Project(lab);
    this.boxes = Object.fromEntries(boxes.map((box, i) => ["abcdefgh"[i], box]));
    this.keys = Object.keys(this.boxes);
    this.log = lab.write("log", "");
  }

  hostIn(stack: TerraformStack, props = {}) {
    const entries = this.keys.map((key) => {
      const { address, home } = this.boxes[key];
      return [key, { address, home, identity: this.identityOf(key) }];
    });
    const machine = TerraformIterator.fromMap(Object.fromEntries(entries));
    const host = new SshHost(stack, "pool", {
      ...this.boxes.a.props,
      ...{ forEach: machine, address: machine.getString("address"), identity: machine.getString("identity") },
      ssh: { ...this.boxes.a.ssh, timeout: "2s" },
      ...props,
    });
    return { host, home: machine.getString("home"), key: Token.asString(machine.key) };
  }

  /** The sequence, and a function that adds the application to it. */
  sequenceIn(stack: TerraformStack, props: Partial<RemoteSequenceProps> = {}, hostProps = {}) {
    const { host: machines, home, key } = this.hostIn(stack, hostProps);
    const host = new RemoteSequence(stack, "web", {
      host: machines,
      batchSize: 1,
      beforeChange: ["touch drained", `echo -${key} >>${this.log}`, gate("drain")],
      healthCheck: { inline: ['! grep -qsx "$(cat live)" bad'], timeout: "1ms", stableFor: "0s" },
      afterChange: [`echo +${key} >>${this.log}`, "rm -f drained"],
      ...props,
    });
    const addApp = (version: number | string) =>
      new RemoteFiles(stack, "app", {
        host,
        files: { [`${home}/conf`]: Content.text(`${version}`) },
        afterFiles: ["cat conf >live 2>/dev/null || :", `echo "${key}=$(cat live)" >>${this.log}`, gate("$(cat live)")],
      });
    return { host, machines, home, key, addApp };
  }

  /** The application alone. */
  program(version: number | string, props: Partial<RemoteSequenceProps> = {}, hostProps = {}) {
    return (stack) => this.sequenceIn(stack, props, hostProps).addApp(version);
  }

  /** What each machine has loaded, with a ! if it is drained. */
  get versions() {
    const versionOf = (box: Sshd) => (box.has("live") ? box.read("live") : "") || "-";
    return this.keys
      .map((key) => `${versionOf(this.boxes[key])}${this.boxes[key].has("drained") ? "!" : ""}`)
      .join(" ");
  }

  get identities() {
    return this.keys.map((key) => this.identityOf(key));
  }

  keysWith(version: number) {
    return this.keys.filter((key) => this.boxes[key].has("conf") && this.boxes[key].read("conf") === `${version}`);
  }

  takeLog() {
    const text = readFileSync(this.log, "utf8");
    writeFileSync(this.log, "");
    return text.trim().replaceAll("\n", " ");
  }

  /** Gives a machine an empty home and a new identity. */
  replace(key: string) {
    const { home } = this.boxes[key];
    for (const name of [".cdktf-provision", "conf", "live", "setting", "drained", "bad"]) {
      rmSync(`${home}/${name}`, { recursive: true, force: true });
    }
    this.generations[key] = (this.generations[key] ?? 0) + 1;
  }

  /** It takes no new connection, and loses those that it has. */
  async silence(key: string) {
    await this.boxes[key].cutOff();
  }

  /** Applies until a machine reaches a gate, kills Terraform there, and lets the machine go on by itself. */
  async killAt(key: string, name: string | number, build?: (stack) => unknown, isReady = () => true) {
    this.boxes[key].write(`hold-${name}`, "");
    if (build) this.project.synth(build);
    const apply = await this.project.start("apply", "-auto-approve");
    await apply.printed(new RegExp(`\\[${key}\\] holding at ${name}`));
    await until(async () => isReady() && (await killTerraform(this.project, apply)), "the moment to kill");
    rmSync(this.boxes[key].path(`hold-${name}`));
    await this.untilIdle();
  }

  async untilIdle() {
    for (const box of Object.values(this.boxes)) if (box.has(".cdktf-provision/locks")) await untilIdle(box);
  }

  historyOf(key: string) {
    return historyOn(this.boxes[key]);
  }

  private identityOf(key: string) {
    return `${key}${this.generations[key] ?? 0}`;
  }
}

/** With all that it has started, unless it is just writing its state, of which nothing would be left. */
export async function killTerraform(project: Project, apply: Running) {
  apply.signal("SIGSTOP");
  await pause(20);
  if (apply.ended || !project.state.endsWith("}\n") || !project.state.includes('"check_results"')) {
    apply.signal("SIGCONT");
    return false;
  }
  await apply.stop();
  await pause(300);
  return true;
}

/** Waits while the machine has the file hold-NAME. */
export const gate = (name: string) => `while [ -e "hold-${name}" ]; do echo "holding at ${name}"; sleep 0.1; done`;

export function historyOn(box: Sshd) {
  const file = ".cdktf-provision/history.jsonl";
  const lines = box.has(file) ? box.read(file).split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
