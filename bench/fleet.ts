// Usage: tsx bench/fleet.ts
//
// Races the library against its peers on a fleet, each of whose machines is 50 ms away. It needs root.
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { startFleet } from "../test/support/fleet";
import { Lab } from "../test/support/lab";
import { Proxy } from "../test/support/proxy";
import { ThrowawayHost } from "../test/support/throwaway-host";
import { FILES, FLEET_CONTENDERS, type FleetCourse, USER } from "./fleet-contenders";
import { LONGEST_REPEATED, median, ONLY, ROUNDS } from "./measure";
import { inSeconds, table, TITLES } from "./report";
import { fleetTargetsTable } from "./targets";
import { cpuSecondsIn, measureAll, sum } from "./usage";

export interface FleetRace {
  contender: keyof typeof FLEET_CONTENDERS;
  machines: number;
  /** Only a first apply, on plain sshd processes. Throwaway hosts take too much memory for a large fleet. */
  isUnprivileged?: boolean;
}

interface Usage {
  seconds: number;
  cpuHere: number;
  cpuOfHosts?: number;
  megabytes: number;
}

export interface FleetResult extends FleetRace {
  first: Usage;
  edit?: Usage;
}

export const FLEET_RACES: FleetRace[] = [
  ...Object.keys(FLEET_CONTENDERS).map((contender) => ({ contender, machines: 50 }) as FleetRace),
  ...[20, 200].map((machines): FleetRace => ({ contender: "Sequence", machines, isUnprivileged: true })),
];

export const nameOf = ({ contender, machines }: FleetRace) => `${contender}, a fleet of ${machines}`;

interface Fleet extends Pick<FleetCourse, "addresses" | "ssh" | "homes"> {
  /** Each with the folder that the files go below, as it is reached from here. */
  machines: { base: string; hasUser(): boolean }[];
  cpuSeconds?(): Promise<number>;
}

/** One on each server's address. Returns the port that they share. */
async function startRelays(lab: Lab, servers: { address: string; port: number }[]) {
  let port = 0;
  for (const server of servers) ({ port } = await Proxy.start(lab, server.port, 50, { address: server.address, port }));
  return port;
}

async function throwawayFleet(lab: Lab, size: number): Promise<Fleet> {
  const key = await lab.newKey();
  const hosts: ThrowawayHost[] = [];
  const servers: { address: string; port: number }[] = [];
  for (let i = 1; i <= size; i++) {
    const host = await ThrowawayHost.start(lab);
    // pyinfra sends files by SFTP.
    const { address, ssh } = (await host.startSshd(["Subsystem sftp internal-sftp"], `127.0.0.${i}`))("deploy");
    host.write("/etc/test/authorized_keys", readFileSync(`${key}.pub`));
    hosts.push(host);
    servers.push({ address, port: ssh.port });
  }
  return {
    addresses: servers.map(({ address }) => address),
    ssh: { user: "deploy", port: await startRelays(lab, servers), privateKeyPath: key },
    machines: hosts.map((host) => ({
      base: host.path("/srv"),
      hasUser: () => host.read("/etc/passwd").includes(`\n${USER}:`),
    })),
    cpuSeconds: async () => sum(await Promise.all(hosts.map((host) => cpuSecondsIn(host.path("/proc"))))),
  };
}

async function unprivilegedFleet(lab: Lab, size: number): Promise<Fleet> {
  const boxes = await startFleet(lab, size);
  return {
    addresses: boxes.map(({ address }) => address),
    ssh: { user: boxes[0].user, port: await startRelays(lab, boxes), privateKeyPath: boxes[0].key },
    homes: boxes.map(({ home }) => home),
    machines: boxes.map((box) => ({ base: box.home, hasUser: () => box.has(USER) })),
  };
}

/** One contender on new machines, through a first apply and an edit. What arrived is compared after each. */
export async function raceFleet(entry: FleetRace): Promise<FleetResult> {
  const lab = new Lab();
  try {
    const fleet = await (entry.isUnprivileged ? unprivilegedFleet : throwawayFleet)(lab, entry.machines);
    const prepare = FLEET_CONTENDERS[entry.contender]({ ...fleet, lab, source: lab.path("source") });
    const wanted: Record<string, string> = { reloads: "" };

    async function deploy(changed: string[]): Promise<Usage> {
      for (const name of changed) {
        lab.write(`source/${name}`, (wanted[`app/${name}`] = randomBytes(512).toString("hex")));
      }
      wanted.reloads += wanted["app/app.conf"];
      const command = await prepare();
      const before = (await fleet.cpuSeconds?.()) ?? 0;
      const usage = await measureAll(lab, command);
      const cpuOfHosts = fleet.cpuSeconds && (await fleet.cpuSeconds()) - before;
      for (const { base, hasUser } of fleet.machines) {
        const wrong = hasUser() ? Object.keys(wanted).find((name) => !holds(`${base}/${name}`, wanted[name])) : USER;
        if (wrong) throw new Error(`${entry.contender} did not deliver ${wrong}`);
      }
      return { ...usage, cpuOfHosts };
    }

    return {
      ...entry,
      first: await deploy(FILES),
      edit: entry.isUnprivileged ? undefined : await deploy(["app.conf"]),
    };
  } finally {
    await lab.end();
  }
}

const holds = (path: string, text: string) => existsSync(path) && readFileSync(path, "utf8") === text;

/** The median of each time, and the highest peak. */
function combine(rounds: Usage[]): Usage {
  return {
    seconds: median(rounds.map(({ seconds }) => seconds)),
    cpuHere: median(rounds.map(({ cpuHere }) => cpuHere)),
    cpuOfHosts: median(rounds.flatMap(({ cpuOfHosts }) => cpuOfHosts ?? [])),
    megabytes: Math.max(...rounds.map(({ megabytes }) => megabytes)),
  };
}

export async function raceFleets() {
  const races = FLEET_RACES.filter((entry) => ONLY.test(nameOf(entry)));
  const rounds = races.map((): FleetResult[] => []);
  for (let round = 1; round <= ROUNDS; round++) {
    for (const [i, entry] of races.entries()) {
      if (rounds[i][0]?.first.seconds > LONGEST_REPEATED) continue;
      console.error(`Round ${round} of ${ROUNDS}: ${nameOf(entry)}`);
      rounds[i].push(await raceFleet(entry));
    }
  }
  return rounds.map((results): FleetResult => ({
    ...results[0],
    first: combine(results.map(({ first }) => first)),
    edit: results[0].edit && combine(results.map(({ edit }) => edit!)),
  }));
}

export function fleetTable(results: FleetResult[]) {
  const cells = (usage?: Usage) =>
    [usage?.seconds, usage?.cpuHere, usage?.cpuOfHosts].map((value) => (value ? inSeconds(value) : ""));
  const titles = [TITLES.first, TITLES.edit].flatMap((title) => [title, "CPU here", "CPU of the hosts"]);
  return table(
    ["Machines", "Contender", ...titles, "Memory here"],
    results.map(({ machines, isUnprivileged, contender, first, edit }) => [
      isUnprivileged ? `${machines}, no sudo` : machines,
      contender,
      ...cells(first),
      ...cells(edit),
      `${Math.round(Math.max(first.megabytes, edit?.megabytes ?? 0))} MB`,
    ]),
  );
}

if (require.main === module) {
  void raceFleets().then((results) => console.log(`${fleetTable(results)}\n\n${fleetTargetsTable(results)}`));
}
