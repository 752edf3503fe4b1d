import type { Construct } from "constructs";
import { localNote } from "../clients/openssh";
import { refuse, show } from "../errors";
import type { GuardedStep } from "../hosts/guarded-step";
import { actForAll } from "../hosts/holds";
import { word } from "../shell/quote";
import type { Member } from "../steps/member";
import { StackFact } from "../terraform/facts";
import { call, conditional, operator, self } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { applyName, isOfThisApply } from "../terraform/plan-time";
import { refuseAtPlan } from "../terraform/refusals";
import { Repetition } from "../terraform/repetition";
import { type Body, Resource } from "../terraform/resource";
import { type Text, text } from "../terraform/text";

const everyKey = new StackFact((): { path: string; key: Text }[] => []);

/**
 * What the state knows of a command's key. The machines know more: see `runtime/client/once.sh`.
 *
 * One resource comes before the command, and remembers when the key was new. Another comes after it, and so stands for
 * its success. Both are named after the key, so that they outlast the command's own name.
 */
export class Once {
  private readonly witness: Resource;
  private readonly refusers: (() => Resource)[] = [];

  public constructor(
    private readonly member: Member,
    private readonly key: Text,
    private readonly step: GuardedStep,
  ) {
    const { scope, target } = member;
    this.claimKey();
    actForAll({ host: target.host, step: step.step });
    const digest = member.keyDigest!;
    const [home, id]: [Construct, string] = key.known ? [target.stack, `once_${digest.known}`] : [scope, "once"];
    const machines = target.repetition.list(target.ready.id);
    this.witness = new Resource(home, id, {
      type: "terraform_data",
      repetition: Repetition.ONCE,
      dependsOn: () => this.refusers.map((refuser) => refuser()),
      body: () => ({
        triggers_replace: digest,
        input: { apply: applyName(scope), machines },
        lifecycle: { ignore_changes: ["input"] },
        provisioner: [localNote("forget", self("id"))],
      }),
    });
    new Resource(home, `${id}_done`, {
      type: "terraform_data",
      repetition: Repetition.ONCE,
      dependsOn: () => [step.last],
      body: () => this.success(machines),
    });
  }

  /** Its variables for `runtime/client/once.sh`. */
  public get assignments(): Text {
    const { member, witness } = this;
    const isNew = call("tostring", isOfThisApply(member.scope, witness.get("input.apply")));
    const machines = call("join", " ", witness.get("input.machines"));
    return text`once_name=${word(member.scope.node.path)} once_digest=${member.keyDigest!} once_is_new=${isNew} once_machines='${machines}' once_note=${witness.get("id")} once_has_unless=${`${Boolean(member.work.once!.canTell)}`}`;
  }

  /** An apply in which no machine may change is green too. */
  private success(machines: unknown): Body {
    const hasRun = call("contains", this.member.target.repetition.list(this.step.isHeld ?? false), false);
    return {
      triggers_replace: { note: conditional(hasRun, this.witness.get("id"), ""), machines },
      provisioner: [localNote("leave", self("triggers_replace.note"))],
    };
  }

  private claimKey(): void {
    const { key, member } = this;
    const { path } = member.scope.node;
    if (key.known === "") refuse('once is empty. Give a key, such as "2027-01-add-orders".');
    if (key.known === undefined) this.refuseIf("", "once is empty. Give a key.");
    for (const other of everyKey.of(member.scope)) {
      const problem = `${other.path} has the same once`;
      if (key.known === undefined || other.key.known === undefined) {
        this.refuseIf(other.key, `${problem}. Give each command a key of its own.`);
      } else if (key.known === other.key.known) {
        refuse(`${problem}, ${show(key.known)}. Give each command a key of its own.`);
      }
    }
    everyKey.of(member.scope).push({ path, key });
  }

  private refuseIf(rival: Text | "", problem: string): void {
    const { key, member, refusers } = this;
    const { path } = member.scope.node;
    const refusal = {
      machines: Repetition.ONCE,
      isRefused: call("nonsensitive", operator(key.expression, "==", text`${rival}`.expression)),
      message: text`${path}: ${problem}`,
      about: text`${key}${rival}`,
    };
    refusers.push(refuseAtPlan(member.target.stack, idFor(`once_refusal_${refusers.length}`, path), refusal));
  }
}
