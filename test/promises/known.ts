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

export const KNOWN: Known[] = [];
