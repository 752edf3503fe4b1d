import type { Target } from "../hosts/target";
import { encoded } from "../shell/quote";
import { call } from "../terraform/functions";
import { applyName } from "../terraform/plan-time";
import type { Repetition } from "../terraform/repetition";
import { type Piece, Text, text } from "../terraform/text";

/** What tells one machine, state and plan from another. Each is one plain word, or empty. */
export type Circumstances = Readonly<Record<"identity" | "key" | "plan" | "state", Piece>>;

export function circumstancesAtPlan({ identity }: Target, { key }: Repetition): Circumstances {
  return { identity: identity.base64.digest, key: key ? encoded(call("tostring", key)) : "", plan: "", state: "" };
}

/** Shell that puts them in `its_identity`, `its_key`, `its_plan` and `its_state`, once for all the members. */
export function whereAndWhen(target: Target, machines: Repetition): Text {
  const all = { ...circumstancesAtPlan(target, machines), plan: applyName(target.stack), state: target.ready.id };
  return Text.join(Object.entries(all).map(([name, value]) => text`its_${name}='${value}'\n`));
}
