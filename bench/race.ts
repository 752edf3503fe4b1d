import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { Lab } from "../test/support/lab";
import { Proxy } from "../test/support/proxy";
import { Sshd } from "../test/support/sshd";
import { CONTENDERS } from "./contenders";
import { median } from "./measure";

export const CASES = ["first", "unchanged", "edit"] as const;

export interface Race {
  contender: keyof typeof CONTENDERS;
  files: number;
  /** One binary file of this size with no delay, in place of 1 KB text files at 50 ms. */
  bytes?: number;
}

const among = (contenders: Race["contender"][], files: number, bytes?: number) =>
  contenders.map((contender) => ({ contender, files, bytes }));
export const RACES: Race[] = [
  ...among(["Bundle, OpenSSH", "Bundle", "pyinfra", "Ansible"], 20),
  ...among(["Bundle, OpenSSH", "Bundle", "Per file, OpenSSH", "Per file", "By hand", "tar | ssh", "rsync"], 100),
  ...among(["Bundle, OpenSSH", "Bundle", "By hand", "tar | ssh", "rsync"], 500),
  ...among(["Bundle, OpenSSH", "Bundle"], 5000),
  ...among(["Bundle, OpenSSH", "Bundle", "Per file, OpenSSH", "Per file", "scp"], 1, 50e6),
];

export interface Result extends Race {
  seconds: Record<(typeof CASES)[number], number>;
  connections: number[];
  megabytes: number;
  stateBytes?: number;
  synth?: { seconds: number; megabytes: number };
}

/** One contender from an empty host through all three cases. What arrived is compared after each. */
export async function race(entry: Race): Promise<Result> {
  const lab = new Lab();
  try {
    // pyinfra sends files by SFTP.
    const box = await Sshd.start(lab, { config: [`Subsystem sftp internal-sftp`] });
    const port = entry.bytes ? box.port : (await Proxy.start(lab, box.port, 50)).port;
    const write = (i: number) =>
      lab.write(`source/file-${i}.conf`, entry.bytes ? randomBytes(entry.bytes) : randomBytes(512).toString("hex"));
    for (let i = 0; i < entry.files; i++) write(i);
    const [source, target] = [lab.path("source"), box.path("target")];
    mkdirSync(target);
    const entrant = CONTENDERS[entry.contender]({ lab, box, port, source, target });

    const samples = [];
    for (const name of CASES) {
      if (name === "edit") write(0);
      const before = box.logins;
      samples.push({ ...(await entrant.deploy()), connections: box.logins - before });
      const wrong = readdirSync(source).find(
        (file) => !readFileSync(`${source}/${file}`).equals(readFileSync(`${target}/${file}`)),
      );
      if (wrong) throw new Error(`${entry.contender} did not deliver ${wrong}`);
    }
    const [first, unchanged, edit] = samples.map(({ seconds }) => seconds);
    return {
      ...entry,
      seconds: { first, unchanged, edit },
      connections: samples.map(({ connections }) => connections),
      megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)),
      stateBytes: entrant.stateBytes?.(),
      synth: samples[0].synth,
    };
  } finally {
    await lab.end();
  }
}

/** The median of each time, and the highest of each peak. */
export function combine(rounds: Result[]): Result {
  const [first, unchanged, edit] = CASES.map((name) => median(rounds.map(({ seconds }) => seconds[name])));
  const synths = rounds.flatMap(({ synth }) => synth ?? []);
  const peak = (samples: { megabytes: number }[]) => Math.max(...samples.map(({ megabytes }) => megabytes));
  return {
    ...rounds[0],
    seconds: { first, unchanged, edit },
    megabytes: peak(rounds),
    synth: synths.length
      ? { seconds: median(synths.map(({ seconds }) => seconds)), megabytes: peak(synths) }
      : undefined,
  };
}
