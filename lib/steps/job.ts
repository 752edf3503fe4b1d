import type { Upload } from "../clients/client";
import type { Expression } from "../terraform/expression";
import type { Text } from "../terraform/text";
import type { Input } from "./input";
import type { Kind } from "./kind";
import type { StepRecord } from "./record";

/** One step's data, from which `runs/job-folder.ts` writes what `runtime/engine/job.sh` reads. */
export interface Job {
  /** Its path in the code. */
  readonly name: string;
  readonly kind: Kind;
  readonly record: StepRecord;
  /** Whether it is on this machine, unless it is on all. */
  readonly isHere?: Expression;
  /** Those that are known at plan. */
  readonly inputs: readonly Input[];
  /** Those that only the apply knows. */
  readonly lateInputs: readonly Input[];
  readonly uploads: readonly Upload[];
  readonly follows: readonly Followed[];
  /** What the host is to keep of it, for drift and removal. */
  readonly keep: "all" | "only-if" | "nothing";
  /** Nothing, unless the host has `removeOrphans` and the kind can be removed. */
  readonly leaving?: Leaving;
}

/** A step of whose real changes a job is told. */
export interface Followed {
  readonly record: StepRecord;
  readonly isInSameRun: boolean;
  readonly reaction: "restart" | "reload";
}

/** What is to happen when a step leaves the code. */
export interface Leaving {
  /** The words of `runtime/engine/enrolment.sh` that say how: its turns, its run and its confirmation. */
  readonly terms: Text;
  /** What its removal reads. Nothing, if it is to stay. */
  readonly spec?: Text;
}
