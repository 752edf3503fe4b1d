import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { RemoteCommand, RemoteResource, UndoScope } from "cdktf-provision";
import fc from "fast-check";
import { opensshTest } from "../support/needs";
import { type Running, until } from "../support/process";
import { killTerraform, Pool } from "../support/rollout";
import { fileKind, killRun } from "../support/sequences";

// A seeded walk over a fleet of four. Each step is one apply, and nothing is mended between two. STEPS and SEED give other walks.

const COUNT = Number(process.env.STEPS ?? 18);
const SEED = Number(process.env.SEED ?? 1);
const KEYS = ["a", "b", "c", "d"];
const STEPS = [
  "good",
  "bad",
  "canary",
  "revert",
  "join",
  "leave",
  "silent",
  "kill Terraform",
  "kill a machine",
] as const;
const QUESTION = /nobody can say whether/;

interface Code {
  version: number;
  batchSize: number;
  undoScope: UndoScope;
  rollOutTo?: string[];
  /** Whether the migration has been given a way to tell that it has run. */
  canTell?: boolean;
}

/** Each even version has a migration, which the version after it keeps. */
const migrationOf = (version: number) => `m${version - (version % 2)}`;

class World {
  code: Code = { version: 0, batchSize: 1, undoScope: UndoScope.FLEET };
  /** The versions that all machines have had, each with the machines that then knew its migration. */
  readonly released: { version: number; machines: string[] }[] = [];
  /** The migrations during which something was killed, or a machine was away. */
  readonly doubtful = new Set<string>();
  readonly ledger: string;

  constructor(readonly pool: Pool) {
    this.ledger = pool.lab.write("ledger", "");
  }

  get migrations() {
    return readFileSync(this.ledger, "utf8").split("\n").slice(0, -1);
  }

  start() {
    const { pool, ledger } = this;
    const { version, canTell, ...props } = this.code;
    pool.project.synth((stack) => {
      const { host, addApp } = pool.sequenceIn(stack, { ...props, maxUnreachable: 1 });
      const once = migrationOf(version);
      new RemoteResource(stack, "setting", { host, ...fileKind("setting", `${version}`) });
      const unless = canTell ? [`grep -qx ${once} ${ledger}`] : undefined;
      new RemoteCommand(stack, "migrate", { host, once, unless, inline: [`echo ${once} >>${ledger}`] });
      addApp(version);
    });
    return pool.project.start("apply", "-auto-approve");
  }

  isOn(key: string, version: number) {
    const box = this.pool.boxes[key];
    const holds = (name: string) => box.has(name) && box.read(name) === `${version}`;
    return ["setting", "conf", "live"].every(holds) && !box.has("drained");
  }
}

function walk() {
  const sample = <T>(arbitrary: fc.Arbitrary<T>) => fc.sample(fc.noBias(arbitrary), { seed: SEED, numRuns: COUNT });
  const steps = sample(fc.shuffledSubarray([...STEPS], { minLength: STEPS.length })).flat();
  const choice = fc.record({
    order: fc.shuffledSubarray(KEYS, { minLength: KEYS.length }),
    batchSize: fc.constantFrom(1, 2),
    undoScope: fc.constantFrom(UndoScope.FLEET, UndoScope.FLEET, UndoScope.FLEET, UndoScope.MACHINE),
    isNew: fc.boolean(),
    isBad: fc.boolean(),
    moment: fc.nat(99),
  });
  return sample(choice).map((each, i) => ({ ...each, step: steps[i], fresh: i + 1 }));
}

type Choice = ReturnType<typeof walk>[number];

/** Changes the code and the machines. Returns the machine on which the version is bad, and the one that is silent. */
async function prepare(world: World, { step, order, batchSize, undoScope, isNew, isBad, fresh }: Choice) {
  const { pool, code, released } = world;
  const [chosen, second] = order.filter((key) => pool.keys.includes(key));
  const isKill = step.startsWith("kill");
  const bad = step === "bad" || (isKill && isBad) ? chosen : undefined;
  const isChange = bad || isKill || isNew || step === "good" || step === "canary";
  const version = isChange && step !== "revert" ? fresh : code.version;
  world.code = {
    version,
    batchSize,
    undoScope,
    canTell: code.canTell && migrationOf(version) === migrationOf(code.version),
  };
  for (const key of KEYS) pool.boxes[key].write("bad", key === bad ? `${version}\n` : "");

  if (step === "canary") world.code.rollOutTo = isNew ? [chosen] : [chosen, second];
  // A key that has left the code lasts only as long as a machine of its time.
  const known = released.filter(({ machines }) => machines.some((each) => pool.identities.includes(each)));
  if (step === "revert") world.code.version = (known.findLast((it) => it.version !== version) ?? code).version;
  if (step === "leave" && pool.keys.length > 2) pool.keys = pool.keys.filter((key) => key !== chosen);
  if (step === "join") {
    const joining = order.find((key) => !pool.keys.includes(key)) ?? chosen;
    pool.replace(joining);
    pool.keys = KEYS.filter((key) => key === joining || pool.keys.includes(key));
  }
  if (step === "silent") await pool.silence(chosen);
  if (isKill || step === "silent") world.doubtful.add(migrationOf(version));
  return { bad, silent: step === "silent" ? chosen : undefined };
}

/** Returns whether it has struck, and the machine if it was one. */
async function kill(pool: Pool, apply: Running, { step, moment, isBad, order }: Choice) {
  // One in five comes before the turns. A rollout has about ten lines for each machine, and half as many more going back.
  const [from, lines] = moment % 5 ? [/takes its turn/, (isBad ? 12 : 10) * pool.keys.length] : [/^Plan:/m, 50];
  const since = () => apply.output.slice(apply.output.search(from)).split("\n").length;
  await until(() => apply.ended || (from.test(apply.output) && since() > (moment * lines) / 100), "the moment");
  await pause(moment % 50);
  while (!apply.ended) {
    if (step === "kill Terraform") {
      if (await killTerraform(pool.project, apply)) return { hasStruck: true };
    } else {
      for (const victim of order.filter((key) => pool.boxes[key].has(".cdktf-provision/locks"))) {
        if (await killRun(pool.boxes[victim])) return { hasStruck: true, victim };
      }
    }
    await pause(10);
  }
  return { hasStruck: false };
}

function mostOutAtOnce(log: string, excused: (string | undefined)[]) {
  const out = new Set<string>();
  const sizes = (log.match(/(?<!\S)[-+][a-d](?!\S)/g) ?? []).map(([sign, key]) => {
    if (sign === "+") out.delete(key);
    else if (!excused.includes(key)) out.add(key);
    return out.size;
  });
  return Math.max(0, ...sizes);
}

async function take(world: World, choice: Choice) {
  const { pool } = world;
  const { bad, silent } = await prepare(world, choice);
  const { version, batchSize, undoScope, rollOutTo } = world.code;
  const broken = pool.keys.filter((key) => pool.boxes[key].has("drained"));

  let apply = await world.start();
  const { hasStruck, victim } = choice.step.startsWith("kill")
    ? await kill(pool, apply, choice)
    : { hasStruck: false, victim: undefined };
  if (QUESTION.test((await apply.done).output.replace(/\s+/g, " "))) {
    expect([...world.doubtful, apply.output]).toContain(migrationOf(version));
    world.code.canTell = true;
    apply = await world.start();
  }
  const { ok, output } = await apply.done;
  await pool.untilIdle();
  if (silent) await pool.boxes[silent].listen();

  try {
    expect(mostOutAtOnce(pool.takeLog(), [...broken, victim, silent])).toBeLessThanOrEqual(batchSize);
    expect(world.migrations).toEqual([...new Set(world.migrations)]);
    if (!hasStruck && !silent) expect(ok).toBe(!bad);
    if (ok) {
      expect((rollOutTo ?? pool.keys).filter((key) => !world.isOn(key, version))).toEqual([]);
      expect(world.migrations).toContain(migrationOf(version));
      if (!rollOutTo) world.released.push({ version, machines: pool.identities });
    }
    const spared = bad && !hasStruck && undoScope === UndoScope.FLEET ? [] : (rollOutTo ?? pool.keys);
    if (version === choice.fresh) expect(spared).toEqual(expect.arrayContaining(pool.keysWith(version)));
  } catch (error) {
    throw new Error(`${output.slice(output.indexOf("\nPlan:")).slice(-6000)}\n${pool.versions}\n${error.message}`);
  }
  return hasStruck;
}

opensshTest.soak(
  `${COUNT} seeded releases, canaries, reverts, comings, goings and kills keep a fleet in service and its migrations single`,
  async (lab) => {
    const world = new World(await Pool.start(lab, KEYS.length));
    const choices = walk();
    const calm = { ...choices[0], step: "good", fresh: 0 } as const;
    let strikes = 0;
    for (const choice of [calm, ...choices, { ...calm, fresh: COUNT + 1 }]) {
      const hasStruck = await take(world, choice).catch((error) => {
        throw new Error(`${error.message}\n${JSON.stringify([choice, world.code, world.pool.keys])}`);
      });
      strikes += Number(hasStruck);
    }
    expect(strikes).toBeGreaterThanOrEqual(Math.floor(COUNT / STEPS.length));
    expect(await world.pool.project.plan()).toContain("No changes");
  },
  (COUNT + 2) * 60_000,
);
