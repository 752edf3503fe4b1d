import { TerraformCount, Token } from "cdktf";
import type { Construct } from "constructs";
import { refuse, show } from "../errors";
import type { Hold } from "../hosts/holds";
import type { Target } from "../hosts/target";
import { asWord, type Expression, wholeToken } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import { call, conditional, failing, letting, mapList, operator, without } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { isUnknown } from "../terraform/plan-time";
import { refuseAtPlan } from "../terraform/refusals";
import { Repetition } from "../terraform/repetition";
import { Block, Local, LocalList, type Resource } from "../terraform/resource";
import { literal, Text, text } from "../terraform/text";
import { type RemoteSequenceProps, UndoScope } from "./remote-sequence-props";

const SCOPES = Object.values<string>(UndoScope);

/** All of a stack's sequences share one check, since the state lists several in no fixed order. */
const notices = new StackFact((stack) => {
  const lines: Expression[] = [];
  const all = call("compact", new LocalList(stack, "cdktf-provision-held", Repetition.ONCE, () => lines).here);
  // Terraform echoes whatever a condition refers to, so that is only a number.
  const count = new Local(stack, "cdktf-provision-held-count", Repetition.ONCE, () => call("length", all)).here;
  const assert = [{ condition: operator(count, "==", 0), error_message: call("join", "\n", all) }];
  new Block(stack, "cdktf-provision-rollout", (name) => ({ check: { [name]: { assert } } }));
  return lines;
});

/** A sequence's `rollOutTo` and `undoScope`, checked. */
export class Rollout {
  /** Nothing, without `rollOutTo`. */
  public readonly hold?: Pick<Hold, "isHeld" | "isAnyHeld">;
  /** One of `UndoScope`. Nothing, if it is not given. */
  public readonly undoScope?: Text;
  private readonly refusers: (() => Resource)[] = [];

  public constructor(
    private readonly scope: Construct,
    private readonly target: Target,
    { rollOutTo, undoScope }: RemoteSequenceProps,
  ) {
    if (rollOutTo != null) this.hold = this.holdAllBut(rollOutTo);
    if (undoScope != null) this.undoScope = this.checkedScope(undoScope);
  }

  /** What to wait for, so that `-target` cannot leave a refusal out. */
  public get dependencies(): Resource[] {
    return this.refusers.map((refuser) => refuser());
  }

  private holdAllBut(given: readonly string[]): Rollout["hold"] {
    const { scope, target } = this;
    if (!wholeToken(given)) given.forEach((key, i) => this.checkIndex(key, `rollOutTo[${i}]`));
    const own = call("tostring", target.repetition.key);
    const keys = new Local(scope, "keys", Repetition.ONCE, () => target.repetition.list(own)).here;
    const named = letting(given, (list) =>
      mapList(call("flatten", [call("try", call("coalesce", list), keys)]), (key) => call("tostring", key)),
    );
    const chosen = new Local(scope, "chosen", Repetition.ONCE, () => call("nonsensitive", named)).here;
    const strangers = without(chosen, keys);
    const problem = text`rollOutTo has ${call("jsonencode", strangers)}, which the fleet does not. Its keys are: ${call("join", ", ", keys)}`;
    this.refuse("rollOutTo", operator(call("length", strangers), "!=", 0), chosen, problem);
    const advice = text`rollOutTo is not known until the apply. Give it a list that the plan knows, such as a variable.`;
    this.refuse("rollOutTo_unknown", isUnknown(call("jsonencode", chosen)), chosen, advice);
    const held = without(keys, chosen);
    const notice = text`${scope.node.path} has machines that are held back: ${call("join", ", ", held)}`;
    const isAnyHeld = new Local(scope, "is_any_held", Repetition.ONCE, () => operator(call("length", held), "!=", 0))
      .here;
    notices.of(scope).push(conditional(isAnyHeld, notice.expression, ""));
    const isHeld = operator(call("contains", chosen, own), "==", false);
    return { isHeld: new Local(scope, "is_held", target.repetition, () => isHeld).here, isAnyHeld };
  }

  /** Synth knows the keys only of a fleet with a plain count. */
  private checkIndex(given: string, name: string): void {
    const { count } = this.target.host;
    const size = TerraformCount.isTerraformCount(count) ? count.toTerraform() : count;
    const key = Text.of(given, name).known;
    if (key === undefined || size === undefined) return;
    if (!/^(0|[1-9]\d*)$/.test(key) || (!Token.isUnresolved(size) && Number(key) >= size)) {
      refuse(`${name} is ${show(given)}, which is not an index of the fleet. Give one such as "0", below the count.`);
    }
  }

  private checkedScope(given: string): Text {
    const advice = `Use one of ${SCOPES.map(show).join(", ")}.`;
    if (!Token.isUnresolved(given)) {
      return SCOPES.includes(literal(given)!) ? text`${given}` : refuse(`undoScope is ${show(given)}. ${advice}`);
    }
    const value = call("nonsensitive", call("coalesce", given, UndoScope.MACHINE));
    const isKnownScope = call("contains", SCOPES, value);
    const message = text`undoScope is ${call("jsonencode", value)}. ${advice}`;
    this.refuse("undoScope", operator(isKnownScope, "==", false), value, message);
    // A value that only the apply knows gets past the plan.
    const failure = failing(text`${this.scope.node.path}: ${message}`.expression);
    return text`${asWord(conditional(isKnownScope, value, failure))}`;
  }

  private refuse(prop: string, isRefused: Expression, about: Expression, problem: Text): void {
    const { path } = this.scope.node;
    const refusal = { machines: Repetition.ONCE, isRefused, message: text`${path}: ${problem}`, about: text`${about}` };
    this.refusers.push(refuseAtPlan(this.target.stack, idFor(`${prop}_refusal`, path), refusal));
  }
}
