import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { DataResource } from "cdktf";
import { Content, type Delivery, Provisioner, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import type { Lab } from "./lab";
import { run, type Running, until } from "./process";
import { Project } from "./project";
import { Proxy } from "./proxy";
import { Sshd, type SshdOptions } from "./sshd";

/** Terraform writes a local state whenever a resource finishes. OpenTofu waits, so a kill loses the whole apply. */
export const savesAsItGoes = (lab: Lab) => !lab.engine.startsWith("opentofu");

const WIPED_UNDER_SCP =
  /scp: .cdktf-provision\/inbox: No such file|Failed to upload script: Process exited with status 1\b/;

/** Says that it has been reached, and waits there while the test holds it. An undo goes through. */
const gate = (name: string) =>
  `if [ -e hold-${name} ] && [ ! -e conf/only-in-1 ]; then echo reached ${name}; while [ -e hold-${name} ]; do sleep 0.05; done; fi`;

/** Version 1 of a set and a command is applied. A test then breaks the apply of version 2. */
export class Scene {
  static async start(lab: Lab, delivery: Delivery, options?: SshdOptions) {
    const box = await Sshd.start(lab, options);
    const scene = new Scene(lab, delivery, box, await Proxy.start(lab, box.port), new Project(lab));
    box.write("conf/theirs", "not ours");
    await scene.project.apply(scene.version(1));
    // OpenSSH's connection outlives the apply by a moment, and would spring a trap that is meant for the next.
    scene.proxy.cut();
    box.takeLog();
    scene.project.synth(scene.version(2));
    return scene;
  }

  /** Random, so that it is as large on the wire as on disk. */
  private readonly noise = randomBytes(300_000).toString("base64");

  private constructor(
    private readonly lab: Lab,
    private readonly delivery: Delivery,
    readonly box: Sshd,
    readonly proxy: Proxy,
    readonly project: Project,
  ) {}

  private filesOf(version: number) {
    return { "conf/large": `${version}${this.noise}`, "other/small": `${version}`, [`conf/only-in-${version}`]: "x" };
  }

  version(version: number) {
    return (stack) => {
      const { box } = this;
      const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, port: this.proxy.port } });
      const onChange = [gate("onChange"), "echo changed >>log"];
      const files = new RemoteFiles(stack, "set", {
        host,
        delivery: this.delivery,
        files: Object.fromEntries(
          Object.entries(this.filesOf(version)).map(([name, text]) => [
            box.path(name),
            { content: Content.text(text), onChange },
          ]),
        ),
        validate: [gate("validate")],
        afterFiles: [gate("afterFiles"), "echo after >>log"],
      });
      new RemoteCommand(stack, "command", {
        host,
        inline: [gate("command"), "echo command >>log"],
        triggers: { files: files.digest },
      });
    };
  }

  /** Starts an apply in which an unrelated resource finishes when `kill` lets it, which makes Terraform save the state. */
  async startWithNeighbour(build = this.version(2)) {
    const held = (stack, id: string, after: string) => {
      const command = `while [ -e ${this.lab.write(`hold-${id}`, "")} ]; do sleep 0.05; done`;
      return new DataResource(stack, id, {
        triggersReplace: { after },
        provisioners: [Provisioner.localExec({ command })],
      });
    };
    this.project.synth((stack) => {
      build(stack);
      // The witness starts only when the neighbour's state has been written.
      held(stack, "witness", held(stack, "neighbour", `${Date.now()}`).id);
    });
    return this.project.start("apply", "-auto-approve");
  }

  async kill(apply: Running, signal: "SIGKILL" | "SIGINT") {
    rmSync(this.lab.path("hold-neighbour"));
    await apply.printed(/witness: Provisioning/);
    // A kill in the middle of a write would leave no state at all.
    await pause(150);
    apply.signal(signal);
    expect((await apply.done).ok).toBe(false);
    rmSync(this.lab.path("hold-witness"));
    this.proxy.cut();
    await this.idle();
  }

  /** Waits until the host has noticed. */
  async idle() {
    const locks = `${this.box.workFolder}/locks`;
    await until(
      () => !this.box.has(".cdktf-provision/locks") || !readdirSync(locks).length,
      "the step on the host to end",
    );
    // The hooks of a change that is undone will run again.
    if (this.box.has("conf/only-in-1")) this.box.takeLog();
  }

  expectNothingTruncatedOrLost() {
    for (const name of ["conf/large", "other/small"]) {
      expect([1, 2].some((version) => this.box.read(name) === this.filesOf(version)[name])).toBe(true);
    }
    expect(this.box.read("conf/theirs")).toBe("not ours");
  }

  expectVersion(version: number) {
    const files = this.filesOf(version);
    expect(Object.keys(files).filter((name) => readFileSync(this.box.path(name), "utf8") !== files[name])).toEqual([]);
    expect([readdirSync(this.box.path("conf")).sort(), readdirSync(this.box.path("other"))]).toEqual([
      ["large", `only-in-${version}`, "theirs"],
      ["small"],
    ]);
  }

  /** Version 2 is there, each of its commands has finished exactly once, and there is nothing left to do. */
  async expectConverged() {
    this.expectVersion(2);
    expect(this.box.takeLog()).toEqual(["changed", "after", "command"]);
    expect(await this.project.plan()).toContain("No changes");
  }

  /** Runs the command that a failed apply printed, as a user would paste it. */
  async runCure(output: string) {
    // The built-in client can only pass on scp's complaint, and sometimes loses it. The manual has this command.
    if (WIPED_UNDER_SCP.test(output)) {
      const addresses = await run(this.project.engine, ["state", "list"], {
        cwd: this.project.folder,
        env: this.project.env,
      });
      output = `terraform apply -replace=${/^\S+_ready_[0-9A-F]{8}$/m.exec(addresses)![0]}`;
    }
    const [cure] = /terraform apply( -replace=('[^']+'|[\w.-]+))+/.exec(output) ?? [`no cure in: ${output}`];
    const env = {
      ...this.project.env,
      PATH: `${dirname(this.lab.write("cure/terraform", `#!/bin/sh\nexec ${this.project.engine} "$@"\n`, 0o755))}:/usr/bin:/bin`,
    };
    await run("sh", ["-c", `${cure} -auto-approve`], { cwd: this.project.folder, env });
  }
}
