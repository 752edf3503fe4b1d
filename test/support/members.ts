import { basename } from "node:path";
import type { TerraformStack } from "cdktf";
import type { Host, RemoteStep } from "cdktf-provision";
import { descriptionOf, modeOf, writeJob } from "../../lib/runs/job-folder";
import { scriptSource } from "../../lib/shell/scripts";
import { text } from "../../lib/terraform/text";
import { newStack } from "./synth";

type Build = (stack: TerraformStack, host: Host) => RemoteStep | RemoteStep[];

const write = (path: string, text: string) => `echo ${Buffer.from(text).toString("base64")} | base64 -d >${path}\n`;

/** With a name that Terraform need not compute. */
function plainRecord({ tag }) {
  const path = text`steps/${tag}`;
  return { tag, formerTag: tag, path, formerPath: path, placesInScript: [path] };
}

/**
 * Runs steps as root, by the host's one driver and without Terraform or SSH, which a guest would make slow. A list of them
 * is a sequence.
 */
export class Members {
  private readonly sent = new Map<string, Promise<unknown>>();
  private count = 0;

  constructor(private readonly machine: { sh(script: string): Promise<string> }) {}

  async apply(build: Build) {
    const { ok, output } = await this.run(build, () => 'perform_run "$run"');
    if (!ok) throw new Error(output);
    return output;
  }

  /** Returns the output on one line. */
  async fail(build: Build) {
    const { ok, output } = await this.run(build, () => 'perform_run "$run"');
    if (ok) throw new Error(`It succeeded:\n${output}`);
    return output.replace(/\s+/g, " ");
  }

  /** Returns the lines that the steps print. */
  async ask(verb: "check" | "preview" | "remove", build: Build) {
    const act = verb === "remove" ? 'true >"$job/leaving" >"$job/staying"; act finish' : `act ${verb}`;
    const { ok, output } = await this.run(build, (tags) => tags.map((tag) => `open_job ${tag}; ${act}`).join("\n"));
    if (!ok) throw new Error(output);
    return output.split("\n").filter(Boolean);
  }

  private async run(build: Build, commands: (tags: string[]) => string) {
    const id = ++this.count;
    const { stack, host } = newStack();
    const jobs = [build(stack, host)].flat().map(({ member: { job } }) => ({
      ...job,
      record: plainRecord(job.record),
      // Only Terraform can compute it.
      lateInputs: job.lateInputs.filter(({ name }) => name !== "version"),
      follows: job.follows.map((each) => ({ ...each, record: plainRecord(each.record) })),
    }));
    const programs = await Promise.all([...new Set(jobs.flatMap(({ kind }) => kind.scripts))].map(this.send));
    const script = [
      `. ${await this.send("engine/run.sh")}; set -eu; begin ${id} ${id}; ln ${programs.join(" ")} "$programs"`,
      jobs.length > 1 ? 'echo policy_record=steps/all >"$job/policy"; make_job "$job/self"; echo all >"$job/name"' : "",
      jobs.length > 1 ? "write_member run.sh launch - steps/all; job=${job%/*}" : "",
      'begin_listing "$job" all',
      ...jobs.map((job) => {
        const description = descriptionOf(job, modeOf(job), job.record.placesInScript).known;
        return `list_job ${job.record.tag} ${id} ${description}\n${writeJob(job, "apply").known}true >"$job/followed"`;
      }),
      commands(jobs.map(({ record }) => record.tag)),
    ].join("\n");
    const file = `/root/session${id}`;
    const output = await this.machine.sh(`cd /root; ${write(file, script)}sh ${file} 2>&1 || echo FAILED`);
    return { ok: !output.endsWith("FAILED\n"), output };
  }

  private readonly send = async (name: Parameters<typeof scriptSource>[0]) => {
    const path = name === "engine/run.sh" ? "/root/engine.sh" : `/root/${basename(name)}`;
    if (!this.sent.has(name)) this.sent.set(name, this.machine.sh(write(path, scriptSource(name))));
    await this.sent.get(name);
    return path;
  };
}
