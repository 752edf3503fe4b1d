import { type Result, until } from "../support/process";
import type { Replay } from "../support/replay";
import type { Machine } from "./machine";

type Start = () => ReturnType<Replay["start"]>;

interface Fault {
  /** Whether it is tried at one write after another. */
  sweeps: boolean;
  /** Runs the apply. Returns nothing if that was over before the fault could strike. */
  strike(start: Start, machine: Machine, write: number): Promise<Result | undefined>;
}

/** Acts while the host waits at the place of the fault. */
async function whenStruck(start: Start, machine: Machine, act: (apply: Awaited<ReturnType<Start>>) => unknown) {
  const apply = await start();
  let isOver = false;
  const done = apply.done.finally(() => (isOver = true));
  await until(() => isOver || machine.struck, "the fault");
  if (!machine.struck) return undefined;
  await act(apply);
  return done;
}

export const FAULTS = {
  "a failure": { sweeps: false, strike: async (start) => (await start()).done },

  "Ctrl-C": {
    sweeps: false,
    strike(start, machine) {
      machine.slowDownNextCommand();
      return whenStruck(start, machine, (apply) => apply.pressCtrlC());
    },
  },

  "a kill": {
    sweeps: true,
    strike(start, machine, write) {
      machine.atWrite(write, "sleep 60");
      return whenStruck(start, machine, () => machine.killSessions());
    },
  },

  "a full disk": {
    sweeps: true,
    async strike(start, machine, write) {
      machine.atWrite(write, "cat /dev/zero >/srv/filler 2>/dev/null");
      const result = await (await start()).done;
      return machine.struck ? result : undefined;
    },
  },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;
