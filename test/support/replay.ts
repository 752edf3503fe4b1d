import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { word } from "../../lib/shell/quote";
import type { Lab } from "./lab";
import type { Build } from "./project";
import type { Recorder, Recording } from "./recorder";
import { tool } from "./tools";

// The client tells one apply from the next by its parent process, so one shell makes all the calls.
const PROVISION = `failed=
# provision NUMBER ID RESOURCE DEPENDENCY...
provision() {
  number=$1 id=$2 resource=$3
  shift 3
  for each in "$id" "$@"; do case " $failed " in *" $each "*) return ;; esac; done
  echo "$number" >>"$REPLAY/begun"
  if (. "$REPLAY/$number"); then echo "$number" >>"$REPLAY/done"; else failed="$failed $id $resource"; fi
}`;

const quote = (text: string) => word(text).known!;
const addressOf = ({ type, name }) => `${type}.${name}`;

/**
 * Applies programs without Terraform: the recorded calls run the real client and the real scripts against the hosts in
 * the lab's ~/.ssh/config. A failure leaves the state that it would under Terraform, which replay.test.ts holds.
 */
export class Replay {
  /** Set it back to go back in time. */
  state = "";

  constructor(
    private readonly lab: Lab,
    private readonly recorder: Recorder,
  ) {}

  async apply(program: Build) {
    return (await this.start(program)).done;
  }

  async start(program: Build) {
    const recording = await this.recorder.record(program, this.state);
    const folder = this.lab.newFolder("replay");
    const env = {
      PATH: `${dirname(tool("ssh")!)}:/usr/bin:/bin`,
      HOME: this.lab.folder,
      TMPDIR: this.lab.folder,
      REPLAY: folder,
    };
    const running = this.lab.start("sh", [writeCalls(recording, folder)], { cwd: recording.folder, env });
    const done = running.done.then((result) => {
      const [begun, finished] = ["begun", "done"].map((name) => readFileSync(join(folder, name), "utf8").split("\n"));
      const idsOf = (isMeant: (number: string) => boolean) =>
        new Set(recording.calls.filter((_, i) => isMeant(`${i}`)).map(({ id }) => id));
      const unfinished = idsOf((number) => !finished.includes(number));
      const reached = idsOf((number) => begun.includes(number));
      this.state = unfinished.size
        ? stateAfterFailure(this.state, recording.state, unfinished, reached)
        : recording.state;
      return result;
    });
    return { done, pressCtrlC: () => running.signal("SIGINT") };
  }
}

/** Returns the script that makes them. */
function writeCalls({ calls, state }: Recording, folder: string) {
  const places = new Map<string, string[]>(
    JSON.parse(state).resources.flatMap((resource) =>
      resource.instances.map(({ attributes, dependencies = [] }) => [
        attributes.id,
        [addressOf(resource), ...dependencies],
      ]),
    ),
  );
  const lines = calls.map(({ id, command, variables }, i) => {
    writeFileSync(
      join(folder, `${i}`),
      `export ${variables.map(quote).join(" ")}\nexec ${command.map(quote).join(" ")}\n`,
    );
    return `provision ${i} ${id} ${(places.get(id) ?? ["destroyed"]).join(" ")}`;
  });
  for (const name of ["begun", "done"]) writeFileSync(join(folder, name), "");
  writeFileSync(join(folder, "apply"), [PROVISION, ...lines, '[ -z "$failed" ]\n'].join("\n"));
  return join(folder, "apply");
}

/** What has failed is tainted. What waits for it stays as it was, or is gone if it was to be replaced. */
function stateAfterFailure(before: string, whole: string, unfinished: Set<string>, reached: Set<string>) {
  const state = JSON.parse(whole);
  const earlier = new Map(
    JSON.parse(before || '{"resources": []}')
      .resources.flatMap(({ instances }) => instances)
      .map((instance) => [instance.attributes.id, instance]),
  );
  const stopped = state.resources
    .filter(({ instances }) => instances.some(({ attributes }) => unfinished.has(attributes.id)))
    .map(addressOf);
  for (const resource of state.resources) {
    resource.instances = resource.instances.flatMap((instance) => {
      const { attributes, dependencies = [] } = instance;
      if (unfinished.has(attributes.id)) return reached.has(attributes.id) ? [{ ...instance, status: "tainted" }] : [];
      return dependencies.some((each) => stopped.includes(each)) ? (earlier.get(attributes.id) ?? []) : [instance];
    });
  }
  return JSON.stringify({ ...state, resources: state.resources.filter(({ instances }) => instances.length) });
}
