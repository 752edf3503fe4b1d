import { readdirSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import {
  Content,
  Edit,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";
import fc from "fast-check";
import type { Lab } from "../support/lab";
import { opensshTest } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { Proxy } from "../support/proxy";
import { fileKind, killRun, untilIdle } from "../support/sequences";
import { Sshd } from "../support/sshd";

// A seeded walk over one sequence, against a model of the host. STEPS and SEED give other walks.

const COUNT = Number(process.env.STEPS ?? 10);
const SEED = Number(process.env.SEED ?? 1);
const MEMBERS = ["left", "right", "setting", "undoable", "once"] as const;
const GUESTS = ["extra", "cache"];
const FAULTS = ["none", "member", "health", "kill", "cut", "kill in the undo", "cut in the undo"] as const;

type Name = (typeof MEMBERS)[number];

interface Program {
  order: Name[];
  values: Record<Name, string>;
  /** Each member's id, and the one that it had in the code before. */
  ids: Partial<Record<Name, string[]>>;
  /** The members that come and go. */
  guests: string[];
  /** Which set has the file that moves. */
  mover: Name;
  /** The member after which a command fails, or "health". */
  failsAt?: string;
}

/**
 * Two sets that edit one file and pass another between them, a user's own kind, and a command with and without undo. Any
 * of those may be renamed. Another set and own kind are removed, and come back.
 */
class World {
  code: Program = {
    order: [...MEMBERS],
    values: { left: "0", right: "0", setting: "0", undoable: "0", once: "0" },
    ids: {},
    guests: GUESTS,
    mover: "left",
  };
  applied = structuredClone(this.code);

  constructor(
    readonly box: Sshd,
    readonly proxy: Proxy,
    readonly project: Project,
  ) {}

  start() {
    process.env.CDKTF_PROVISION_TRACE = "1";
    this.project.synth(this.build);
    delete process.env.CDKTF_PROVISION_TRACE;
    return this.project.start("apply", "-auto-approve");
  }

  /** All but what cannot be undone. */
  get host() {
    const { box } = this;
    const read = (name: string) => (box.has(name) ? box.read(name).trim() : "");
    return {
      files: readdirSync(box.path("www"), { recursive: true }).sort(),
      texts: ["www/left", "www/right", "live-left", "live-right", "setting", "undoable"].map(read),
      edited: box.read("shared").split("\n").filter(Boolean).sort(),
      guests: GUESTS.filter((name) => box.has(name)),
      hasLostData: read("log").includes("remove setting"),
    };
  }

  hostOf({ values: { left, right, setting, undoable }, guests }: Program) {
    return {
      files: ["left", `left-${left}`, "moving", "right", `right-${right}`],
      texts: [left, right, left, right, setting, undoable],
      edited: ["by hand", `left=${left}`, `right=${right}`],
      guests: GUESTS.filter((name) => guests.includes(name)),
      hasLostData: false,
    };
  }

  private readonly build = (stack) => {
    const { box } = this;
    const { order, values, ids, guests, mover, failsAt } = this.code;
    const host = new RemoteSequence(stack, "all", {
      host: new SshHost(stack, "box", {
        ...box.props,
        ssh: { ...box.ssh, port: this.proxy.port },
        removeOrphans: true,
      }),
      beforeChange: ["touch drained"],
      afterChange: ["rm -f drained"],
      healthCheck: { stableFor: "0s", inline: [failsAt === "health" ? "false" : "true"], timeout: "1ms" },
    });
    const idOf = (name: Name) => ids[name]?.[0] ?? name;
    const placed = (name: Name) => ({ host, movedFrom: ids[name]?.[1] });
    const removalPolicy = RemovalPolicy.DESTROY;
    const set = (name: Name, value: string) =>
      new RemoteFiles(stack, idOf(name), {
        ...placed(name),
        files: Object.fromEntries(
          [name, `${name}-${value}`, ...(mover === name ? ["moving"] : [])].map((file) => [
            box.path(`www/${file}`),
            Content.text(file === name ? value : ""),
          ]),
        ),
        edits: { [box.path("shared")]: [Edit.line(`${name}=${value}`, { replacing: `^${name}=` })] },
        afterFiles: [`test -e drained && cp www/${name} live-${name}`],
      });
    const add = {
      left: set,
      right: set,
      setting: (name, value) =>
        new RemoteResource(stack, idOf(name), { ...placed(name), ...fileKind(name, value), removalPolicy }),
      undoable: (name, value) =>
        new RemoteCommand(stack, idOf(name), {
          ...placed(name),
          inline: [`echo ${value} >>history`, "tail -n 1 history >undoable"],
          undo: [`sed -i '$ {/^${value}$/d}' history`, "tail -n 1 history >undoable"],
        }),
      once: (name, value) =>
        new RemoteCommand(stack, idOf(name), { ...placed(name), inline: [`echo ${value} >>once`] }),
    };
    if (guests.includes("extra")) {
      new RemoteFiles(stack, "extra", { host, files: { [box.path("extra")]: Content.text("") } });
    }
    if (guests.includes("cache")) {
      const remove = ["test -e drained", "rm -f cache"];
      new RemoteResource(stack, "cache", { host, ...fileKind("cache", "warm"), remove, removalPolicy });
    }
    for (const name of order) {
      add[name](name, values[name]);
      if (failsAt === name) new RemoteCommand(stack, "failing", { host, inline: ["false"] });
    }
  };
}

function walk() {
  const sample = <T>(arbitrary: fc.Arbitrary<T>) => fc.sample(fc.noBias(arbitrary), { seed: SEED, numRuns: COUNT });
  const faults = sample(fc.shuffledSubarray([...FAULTS], { minLength: FAULTS.length })).flat();
  const choice = fc.record({
    order: fc.shuffledSubarray([...MEMBERS], { minLength: MEMBERS.length }),
    changed: fc.shuffledSubarray([...MEMBERS], { minLength: 2 }),
    mover: fc.constantFrom<Name>("left", "right"),
    failsAfter: fc.constantFrom(...MEMBERS),
    moment: fc.nat(99),
    reverts: fc.boolean(),
    renamed: fc.subarray([...MEMBERS], { maxLength: 2 }),
    guests: fc.subarray(GUESTS),
  });
  return sample(choice).map((each, i) => ({ ...each, fault: faults[i], value: `${i + 1}` }));
}

/** Returns whether an interruption has struck. */
async function step(world: World, choice) {
  const { order, changed, renamed, guests, mover, failsAfter, moment, reverts, fault, value } = choice;
  const { code, applied, box } = world;
  Object.assign(code, { order, guests, mover });
  renamed.forEach((name: Name) => (code.ids[name] = [`${name}-${value}`, code.ids[name]?.[0] ?? name]));
  changed.forEach((name: Name) => (code.values[name] = value));
  const inTheUndo = fault.endsWith("undo");
  code.failsAt = fault === "member" ? failsAfter : fault === "health" || inTheUndo ? "health" : undefined;
  box.write("once", "");

  const apply = await world.start();
  let hasStruck = false;
  if (/^(kill|cut)/.test(fault)) {
    // Each changed member starts programs at least twice going forward, and as often going back.
    const [from, programs] = inTheUndo
      ? [/running \S+ undo/, changed.length]
      : [/running beforeChange/, 2 * changed.length];
    const begun = () => apply.output.slice(apply.output.search(from)).match(/trace .*: running/g)?.length ?? 0;
    await until(
      () => apply.ended || (from.test(apply.output) && begun() >= Math.floor((moment * programs) / 100)),
      "the moment",
    );
    await pause(moment % 40);
    hasStruck = fault.startsWith("kill") ? await killRun(box) : world.proxy.cut();
  }
  const { ok, output } = await apply.done;
  await untilIdle(box);
  if (!/^(kill|cut)/.test(fault)) expect([ok, output]).toEqual([fault === "none", output]);
  if (!fault.startsWith("kill")) {
    const states = ok ? [code] : fault === "cut" ? [applied, code] : [applied];
    expect(states.map(world.hostOf)).toContainEqual(world.host);
    if (!hasStruck) expect(box.has("drained")).toBe(false);
  }

  const hasRun = box.read("once") !== "";
  if (!ok) {
    world.code = { ...(reverts ? structuredClone(applied) : code), failsAt: undefined };
    const next = await (await world.start()).done;
    if (!next.ok) throw new Error(`The next apply has failed too:\n${next.output}`);
  }
  expect([world.host, box.has("drained")]).toEqual([world.hostOf(world.code), false]);
  const [before, now] = [applied, world.code].map(({ values }) => values.once);
  const runs = box.read("once").split("\n").slice(0, -1);
  const owed = !changed.includes("once") ? [] : now !== before ? [value] : hasRun ? [value, before] : [];
  // A command that was interrupted may not have been recorded.
  if (hasStruck && changed.includes("once")) expect(runs.at(-1) ?? before).toBe(now);
  else expect(runs).toEqual(owed);
  world.applied = structuredClone(world.code);
  return hasStruck && !ok;
}

async function start(lab: Lab) {
  const box = await Sshd.start(lab);
  const world = new World(box, await Proxy.start(lab, box.port), new Project(lab));
  box.write("shared", "by hand\n");
  expect(await (await world.start()).done).toMatchObject({ ok: true });
  return world;
}

opensshTest(
  `${COUNT} seeded changes, renames, removals, failures, kills and cuts leave a machine wholly old or wholly new`,
  async (lab) => {
    const world = await start(lab);
    let strikes = 0;
    for (const choice of walk()) {
      const hasStruck = await step(world, choice).catch((error) => {
        throw new Error(`${JSON.stringify(choice)}\n${error.message.replace(/.*trace .*\n/g, "").slice(-5000)}`);
      });
      strikes += Number(hasStruck);
    }
    expect(strikes).toBeGreaterThanOrEqual(COUNT / 4);
    expect(await world.project.plan()).toContain("No changes");
  },
  COUNT * 60_000,
);
