import { isDeepStrictEqual } from "node:util";
import type { FaultName } from "./faults";
import { DATA } from "./paths";

type Contents = Record<string, string>;

/** The apply that the fault strikes, and the three that may follow it. */
export type Stage = "fault" | "retry" | "fix" | "revert";

interface Found {
  contents: Contents;
  isDrained: boolean;
  log: string[];
  keys: string[];
  history: string[];
}

/** How an apply has ended. */
export interface Outcome {
  fault: FaultName;
  stage: Stage;
  ok: boolean;
  output: string;
  /** What the machines held at first, and what this apply is to give them. That is nothing if it must fail. */
  old: Contents;
  wanted?: Contents;
  machines: Found[];
  heldBack: Found[];
}

/** All but what a set has made on its way: staged files, and folders that are now empty. */
const MEANT = /^(?!.*\.cdktf-provision|only-in-\w+\/$)/;

const only = (contents: Contents, names: RegExp) =>
  Object.fromEntries(Object.entries(contents).filter(([name]) => names.test(name)));
const allHold = ({ machines }: Outcome, wanted?: Contents) =>
  machines.every(({ contents }) => isDeepStrictEqual(only(contents, MEANT), wanted));
const inNoLog = ({ machines }: Outcome, line: string) => machines.every(({ log }) => !log.includes(line));

const asksAboutKey = ({ fault, output }: Outcome) => fault !== "a failure" && /nobody can say whether/.test(output);
const isUndoStruck = ({ fault, stage }: Outcome) =>
  stage === "fault" && (fault === "a kill" || fault === "a full disk");
const ofFirstMachine = (output: string) => output.replace(/^\[1\] .*/gm, "");

/** What the output may say, and the names that it then vouches for. */
const CLAIMS = [
  [/The old files are in place/, /^(conf|only-in-\w+\/part)$/],
  [/(own: |\. )The change is undone/, /^setting$/],
] as const;

/** Each says whether it was kept. */
export const PROMISES = {
  "green means done": (it: Outcome) =>
    !it.ok || (allHold(it, it.wanted) && !it.machines.some((each) => each.isDrained)),

  "nothing is left behind": ({ ok, machines }: Outcome) =>
    !ok || machines.every(({ contents }) => Object.keys(contents).every((name) => MEANT.test(name))),

  "the next apply heals": (it: Outcome) => it.stage === "fault" || !it.wanted || it.ok || asksAboutKey(it),

  "a failure is undone": (it: Outcome) => Boolean(it.wanted) || isUndoStruck(it) || allHold(it, it.old),

  "what is called undone is": ({ stage, output, old, machines }: Outcome) =>
    stage !== "fault" ||
    CLAIMS.filter(([claim]) => claim.test(ofFirstMachine(output))).every(([, names]) =>
      isDeepStrictEqual(only(machines[0].contents, names), only(old, names)),
    ),

  "no file is half written": ({ machines }: Outcome) =>
    machines.every(({ contents }) =>
      Object.values(only(contents, /^(conf|only-in-\w+\/part)$/)).every((text) => /^(old|new|bad|fixed)$/.test(text)),
    ),

  "data stays": ({ machines }: Outcome) =>
    machines.every(({ contents }) => isDeepStrictEqual(only(contents, /^db\//), DATA)),

  "what has run does not run again": (it: Outcome) => inNoLog(it, "init"),

  "only a drained machine changes": ({ machines }: Outcome) =>
    machines.every(({ log }) => !log.some((line, i) => line === "in service" && log[i + 1] !== "drain")),

  "a failure stops at one machine": ({ wanted, machines }: Outcome) =>
    Boolean(wanted) || machines.filter(({ log }) => log.length).length <= 1,

  "what is held back is untouched": ({ heldBack, old }: Outcome) =>
    heldBack.every(({ contents, log }) => isDeepStrictEqual(contents, old) && !log.length),

  "a key succeeds once": ({ machines }: Outcome) => {
    const keys = machines.flatMap((each) => each.keys);
    return new Set(keys).size === keys.length;
  },

  "a failure is in the history": ({ fault, stage, machines }: Outcome) => {
    const last = machines.map(({ history }) => history.map((line) => JSON.parse(line).outcome).at(-1));
    return fault !== "a failure" || stage !== "fault" || last.includes("undone") || last.includes("failed");
  },

  "Ctrl-C stops a command before the undo": ({ machines: [{ log }] }: Outcome) =>
    !log.includes("slow command") || log[log.indexOf("slow command") + 1] === "slow command stopped",
};

export type PromiseName = keyof typeof PROMISES;
