// What a program uses together with all that it starts. A namespace of processes holds those that outlive it too.
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as pause } from "node:timers/promises";
import type { Lab } from "../test/support/lab";

export interface Command {
  words: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

const TICKS_IN_A_SECOND = 100;
const ENDED = "The contender has ended";

/** As the namespace's first process, this inherits each orphan, such as a master of ssh, and so its time. */
const KEEPER = `"$@" || exit
echo "${ENDED}"
while kill -0 -1 2>/dev/null; do sleep 0.2; done
cat /proc/1/stat`;

/** The time until the command ends, and the CPU time and the peak memory until all that it has started have. */
export async function measureAll(lab: Lab, { words, ...options }: Command) {
  const began = performance.now();
  const running = lab.start("unshare", ["-pf", "--mount-proc", "sh", "-c", KEEPER, "sh", ...words], options);
  let seconds = 0;
  running.child.stdout!.on("data", (text: string) => {
    if (text.includes(ENDED)) seconds = (performance.now() - began) / 1000;
  });
  let megabytes = 0;
  for (await pause(500); !running.ended; await pause(500)) {
    megabytes = Math.max(megabytes, await megabytesIn(`/proc/${running.child.pid}/root/proc`));
  }
  const { ok, output, stdout } = await running.done;
  if (!ok) throw new Error(`A contender failed:\n${output.slice(-3000)}`);
  return { seconds, megabytes, cpuHere: cpuSecondsOf(stdout) };
}

/** Of the processes in a folder like /proc, and of those that they have waited for. */
export const cpuSecondsIn = (proc: string) => sumOverProcesses(proc, "stat", cpuSecondsOf);

/** A page that several processes share counts once. */
const megabytesIn = (proc: string) =>
  sumOverProcesses(proc, "smaps_rollup", (text) => Number(/^Pss:\s+(\d+)/m.exec(text)?.[1] ?? 0) / 1024);

function cpuSecondsOf(stat: string) {
  const afterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return sum(afterName.slice(11, 15).map(Number)) / TICKS_IN_A_SECOND;
}

/** A process may end at any moment, and then counts for nothing. */
async function sumOverProcesses(proc: string, file: string, valueOf: (text: string) => number) {
  const ids = (await readdir(proc).catch(() => [])).filter((name) => /^\d+$/.test(name));
  return sum(await Promise.all(ids.map((id) => readFile(`${proc}/${id}/${file}`, "utf8").then(valueOf, () => 0))));
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
