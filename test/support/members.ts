import { basename } from "node:path";
import type { TerraformStack } from "cdktf";
import type { Host, RemoteStep } from "cdktf-provision";
import { scriptSource } from "../../lib/shell/scripts";
import { newStack } from "./synth";

type Build = (stack: TerraformStack, host: Host) => RemoteStep | RemoteStep[];

const write = (path: string, text: string) => `echo ${Buffer.from(text).toString("base64")} | base64 -d >${path}\n`;

/** Runs steps on the contract as root, by the host's own runner and without Terraform. A list of them is one transaction. */
export class Members {
  private readonly sent = new Map<string, Promise<unknown>>();
  private count = 0;

  constructor(private readonly machine: { sh(script: string): Promise<string> }) {}

  async apply(build: Build) {
    const { ok, output } = await this.run(build, (tags) => `run_members ${tags.join(" ")}`);
    if (!ok) throw new Error(output);
    return output;
  }

  /** Returns the output on one line. */
  async fail(build: Build) {
    const { ok, output } = await this.run(build, (tags) => `run_members ${tags.join(" ")}`);
    if (ok) throw new Error(`It succeeded:\n${output}`);
    return output.replace(/\s+/g, " ");
  }

  /** Returns the lines that the steps print. */
  async ask(verb: "check" | "preview" | "remove", build: Build) {
    const each = (tag: string) => `(step_job=$job; open_member ${tag}; act ${verb})`;
    const { ok, output } = await this.run(build, (tags) => tags.map(each).join("\n"));
    if (!ok) throw new Error(output);
    return output.split("\n").filter(Boolean);
  }

  private async run(build: Build, commands: (tags: string[]) => string) {
    const id = ++this.count;
    const { stack, host } = newStack();
    const members = [build(stack, host)].flat().map(({ member }) => member);
    let script = `. ${await this.send("steps/runner.sh")}; may_finish() { false; }; set -eu; begin ${id} ${id}\n`;
    for (const member of members) {
      const [{ tag }, work, kind] = [member.record, member["work"], member["kind"]];
      const scripts = await Promise.all(kind.scripts.map((name) => this.send(name)));
      const follows = work.follows?.map(({ record }) => `${record.tag} steps/${record.tag} steps/${record.tag}\n`);
      script += [
        `(job=$job/${tag}; mkdir $job; ln ${scripts.join(" ")} $job; true >$job/followed\n`,
        `echo ${basename(kind.scripts[0])} launch - steps/${tag} steps/${tag} >$job/member\n`,
        follows?.length ? write("$job/follows", follows.join("")) : "",
        ...[...work.files(), ...(member.health ? [member.health.write("health")] : [])].map(({ known }) => known),
        ")\n",
      ].join("");
    }
    script += commands(members.map(({ record }) => record.tag));
    const file = `/root/session${id}`;
    const output = await this.machine.sh(`cd /root; ${write(file, script)}sh ${file} 2>&1 || echo FAILED`);
    return { ok: !output.endsWith("FAILED\n"), output };
  }

  private async send(name: Parameters<typeof scriptSource>[0]) {
    const path = `/root/${basename(name)}`;
    if (!this.sent.has(name)) this.sent.set(name, this.machine.sh(write(path, scriptSource(name))));
    await this.sent.get(name);
    return path;
  }
}
