import { Token } from "cdktf";
import type { MachineOwner } from "../hosts/owner";
import { literal, Text, text } from "../terraform/text";
import type { StepRecord } from "./record";
import type { ConfirmOptions, RollingOptions } from "./step-options";

export const DEFAULT_LOGIN_TIMEOUT = "1m";

/**
 * The words of `runtime/engine/enrolment.sh` by which a step is removed.
 *
 * @param run - The props of its sequence, or its own.
 */
export function termsOf(run: RollingOptions & ConfirmOptions, owner?: MachineOwner, record?: StepRecord): Text {
  const { batchSize, confirmLogin } = run;
  const timeout = typeof confirmLogin === "object" ? literal(confirmLogin?.timeout) : undefined;
  return Text.join(
    [
      batchSize == null ? "-" : `${knownBatchSize(batchSize)}`,
      owner ? text`steps/${owner.name}` : "-",
      confirmLogin ? (timeout ?? DEFAULT_LOGIN_TIMEOUT) : "-",
      ...(record ? [record.tag, record.formerTag] : []),
    ],
    " ",
  );
}

/** What runs without the code cannot read a token, so with one the machines go singly. */
export function knownBatchSize(batchSize: number): number {
  return Token.isUnresolved(batchSize) ? 1 : batchSize;
}
