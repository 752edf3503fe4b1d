import { readFileSync } from "node:fs";
import type { Running } from "../test/support/process";

export const ROUNDS = Number(process.env.ROUNDS ?? 3);
/** In seconds. What takes longer varies little for its length, and runs once. */
export const LONGEST_REPEATED = 20;
/** Runs only the races and scenes whose names match, and then leaves the docs alone. */
export const ONLY = new RegExp(process.env.ONLY ?? "");

export interface Sample {
  seconds: number;
  /** Of the process that was started, without its children. */
  megabytes: number;
}

/** Times a process from its start to its end. */
export async function measure(start: () => Running | Promise<Running>): Promise<Sample> {
  const running = await start();
  const began = performance.now();
  let megabytes = 0;
  const watch = setInterval(() => (megabytes = Math.max(megabytes, peakOf(running.child.pid!))), 10);
  const { ok, output } = await running.done;
  clearInterval(watch);
  if (!ok) throw new Error(`A contender failed:\n${output.slice(-3000)}`);
  return { seconds: (performance.now() - began) / 1000, megabytes };
}

function peakOf(pid: number) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
