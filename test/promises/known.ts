import type { FaultName } from "./faults";
import type { PathName } from "./paths";
import type { PromiseName, Stage } from "./promises";

/** Promises that are broken today, in each cell of these faults and stages. A mark fails once one of its cells passes. */
interface Known {
  why: string;
  path: PathName;
  promises: PromiseName[];
  faults: FaultName[];
  stages: Stage[];
}

const EVERY_FAULT: FaultName[] = ["a failure", "Ctrl-C", "a kill", "a full disk"];

export const KNOWN: Known[] = [
  {
    why: "The turn runs the job that waits on the machine, so a corrected beforeChange never gets there",
    path: "a turn",
    promises: ["the next apply heals"],
    faults: ["a failure"],
    stages: ["fix"],
  },
  {
    why: "A removal comes after the run, when the machine is back in service",
    path: "a removal",
    promises: ["only a drained machine changes"],
    faults: EVERY_FAULT,
    stages: ["fault", "fix"],
  },
  {
    why: "So does a removal that is tried again",
    path: "a removal",
    promises: ["only a drained machine changes"],
    faults: ["Ctrl-C", "a kill", "a full disk"],
    stages: ["retry"],
  },
  {
    why: "A removal has no health check and no undo",
    path: "a removal",
    promises: ["green means done", "a failure is undone"],
    faults: ["a failure"],
    stages: ["fault", "retry"],
  },
  {
    why: "A removal that does harm does not fail, so it goes on to every machine",
    path: "a removal",
    promises: ["a failure stops at one machine"],
    faults: ["a failure"],
    stages: ["fault"],
  },
  {
    why: "The record is still under its first name, which a second movedFrom does not give, so its remove runs",
    path: "a rename",
    promises: ["green means done", "data stays", "only a drained machine changes"],
    faults: EVERY_FAULT,
    stages: ["fix"],
  },
  {
    why: "A set removes its empty folders after its commit, when no record names them",
    path: "a lone set",
    promises: ["nothing is left behind"],
    faults: ["a kill"],
    stages: ["retry", "fix"],
  },
];
