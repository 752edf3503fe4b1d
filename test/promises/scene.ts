import type { Lab } from "../support/lab";
import { freePort, type Result } from "../support/process";
import type { Build } from "../support/project";
import type { Recorder } from "../support/recorder";
import { Replay } from "../support/replay";
import { type FaultName, FAULTS } from "./faults";
import { type Login, Machine } from "./machine";
import { DATA, type Path, type Version } from "./paths";
import type { Outcome, Stage } from "./promises";

const programs = new Map<Path, Partial<Record<Version, Build>>>();

/** The same function each time, by which the recorder knows it. */
function programOf(path: Path, version: Version) {
  if (!programs.has(path)) programs.set(path, {});
  return (programs.get(path)![version] ??= (stack) => path.program(stack, version));
}

/** A path's machines, just before the apply that a fault is to strike. They can be put back there any number of times. */
export class Scene {
  static async start(lab: Lab, recorder: Recorder, path: Path, fault: FaultName, login: Login) {
    const machines = await Promise.all(path.machines.map(() => Machine.start(lab, login, path.kind)));
    const scene = new Scene(lab, new Replay(lab, recorder), path, fault, machines);
    await scene.prepare();
    return scene;
  }

  private readonly states = new Map<string, string>();

  private constructor(
    private readonly lab: Lab,
    private readonly replay: Replay,
    readonly path: Path,
    readonly fault: FaultName,
    private readonly machines: Machine[],
  ) {}

  /** Returns nothing if the apply has fewer writes. */
  async strike(write: number) {
    const [machine] = this.machines;
    await this.restore("start");
    const start = () => this.replay.start(programOf(this.path, this.change));
    const result = await FAULTS[this.fault].strike(start, machine, write);
    await machine.untilIdle();
    machine.endFault();
    if (!result) return undefined;
    // Ctrl-C comes before the change is whole, so that apply cannot succeed either.
    const outcome = this.outcomeOf("fault", this.fault === "Ctrl-C" ? "bad" : this.change, result);
    await this.save("struck");
    return { outcome, place: machine.struck };
  }

  /** Goes on from the last strike. */
  async follow(stage: Exclude<Stage, "fault">) {
    const version = ({ retry: this.change, fix: "fixed", revert: "old" } as const)[stage];
    await this.restore("struck");
    return this.outcomeOf(stage, version, await this.replay.apply(programOf(this.path, version)));
  }

  private get change(): Version {
    return this.fault === "a failure" || this.path.goesBack ? "bad" : "new";
  }

  private async prepare() {
    const { path, replay, machines } = this;
    this.dial();
    expect(await replay.apply(programOf(path, "old"))).toMatchObject({ ok: true });
    for (const machine of machines) {
      for (const [name, text] of Object.entries(DATA)) {
        if (name in path.contents("old")) machine.host.write(`/srv/app/${name}`, text);
      }
      expect(machine.contents).toEqual(path.contents("old"));
      machine.takeLog();
    }
    if (path.isMissed) {
      this.dial(await freePort());
      expect((await replay.apply(programOf(path, this.change))).output).toContain("were passed over");
      this.dial();
    }
    await this.save("start");
  }

  private dial(port?: number) {
    this.lab.write(".ssh/config", this.machines.map((each, i) => each.section(this.path.machines[i], port)).join(""));
  }

  private async save(name: string) {
    this.states.set(name, this.replay.state);
    await Promise.all(this.machines.map((machine) => machine.save(name)));
  }

  private async restore(name: string) {
    this.replay.state = this.states.get(name)!;
    await Promise.all(this.machines.map((machine) => machine.restore(name)));
  }

  private outcomeOf(stage: Stage, version: Version, { ok, output }: Result): Outcome {
    const { path, fault } = this;
    const machines = this.machines.map((it) => {
      return { contents: it.contents, isDrained: it.isDrained, keys: it.keys, history: it.history, log: it.takeLog() };
    });
    const heldBack = path.holdsBack ? machines.splice(1) : [];
    return {
      ...{ fault, machines, heldBack },
      ...{ stage, ok, output, old: path.contents("old") },
      wanted: version === "bad" ? undefined : path.contents(version),
    };
  }
}
