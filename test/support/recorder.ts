import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "./lab";
import { type Build, Project } from "./project";

/** One `local-exec`, as Terraform would have run it. */
export interface Call {
  /** The id of the instance that it belongs to. */
  id: string;
  command: string[];
  /** The variables that its block sets, as NAME=VALUE. */
  variables: string[];
}

/** An apply in which every provisioner succeeds. */
export interface Recording {
  /** Where the calls run, since their assets are there. */
  folder: string;
  calls: Call[];
  state: string;
}

const NOTE_CALL = `call=$CALLS/$(($(ls "$CALLS" | wc -l) / 2))
printf '%s\\0' "$@" >"$call.words"
env -0 >"$call.variables"`;

/** Has Terraform work out what an apply would run, and reaches no host. Each program is recorded once for each state. */
export class Recorder {
  private readonly recordings = new Map<Build, Map<string, Promise<Recording>>>();

  constructor(private readonly lab: Lab) {}

  record(program: Build, state: string) {
    const byState = this.recordings.get(program) ?? new Map<string, Promise<Recording>>();
    this.recordings.set(program, byState);
    if (!byState.has(state)) byState.set(state, this.apply(program, state));
    return byState.get(state)!;
  }

  private async apply(program: Build, state: string): Promise<Recording> {
    const project = new Project(this.lab);
    const folder = (project.env.CALLS = this.lab.newFolder("calls"));
    project.rewrite = notingCalls(this.lab.write("note-call", NOTE_CALL));
    writeFileSync(project.synth(program).stateFile, state);
    await project.applyWith("-parallelism=1");
    const read = (name: string) => readFileSync(join(folder, name), "utf8").split("\0").slice(0, -1);
    const calls = Array.from({ length: readdirSync(folder).length / 2 }, (_, i) => {
      const [id, ...command] = read(`${i}.words`);
      return { id, command, variables: read(`${i}.variables`).filter((each) => each.startsWith("CDKTF_")) };
    });
    return { folder: project.folder, calls: inOrderOfMachines(calls, project.state), state: project.state };
  }
}

/** Terraform takes the instances of a resource in any order. */
function inOrderOfMachines(calls: Call[], state: string) {
  const families: string[][] = JSON.parse(state).resources.map(({ instances }) =>
    instances.map(({ attributes }) => attributes.id),
  );
  const ids = new Set(calls.flatMap(({ id }) => families.find((family) => family.includes(id)) ?? id));
  return [...ids].flatMap((id) => calls.filter((call) => call.id === id));
}

const notingCalls = (script: string) => (json) =>
  JSON.parse(JSON.stringify(json), (key, block) => {
    if (key === "remote-exec") throw new Error("Only the OpenSSH client can be recorded.");
    return key === "local-exec" ? { ...block, interpreter: ["sh", script, "${self.id}", ...block.interpreter] } : block;
  });
