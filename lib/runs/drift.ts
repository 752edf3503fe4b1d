import { printingCommand } from "../clients/carried-text";
import type { Target } from "../hosts/target";
import type { Member } from "../steps/member";
import type { Expression } from "../terraform/expression";
import { call, conditional, operator } from "../terraform/functions";
import { type Text, text } from "../terraform/text";
import { HostFact } from "./host-fact";
import { memberLine } from "./job-folder";
import { Survey } from "./survey";

const surveys = new HostFact<Drift>();

/** One survey of a host, for all its steps that detect drift. Today's programs look at the jobs that the host has kept. */
export class Drift {
  public static on(target: Target): Drift {
    return surveys.of(target, () => new Drift(target));
  }

  private readonly watched: Member[] = [];
  private readonly survey: Survey;

  private constructor(private readonly target: Target) {
    this.survey = new Survey(target, {
      feature: "detectDrift",
      id: "drift",
      // With the id of ready in it, the survey of a new machine waits until the apply.
      ready: target.ready.id,
      report: "report_drift",
      scripts: () => this.watched.flatMap(({ kind }) => kind.scripts),
      parts: () => this.watched.map(partOf),
      findings: () => {
        const problems = call("compact", target.repetition.list(this.survey.answer("problem")));
        return call("formatlist", "%s: a machine could not be checked for drift. %s", target.host.node.path, problems);
      },
    });
  }

  /** Returns the step's report, which changes only when its machine has drifted, or could not be looked at. */
  public watch(member: Member): Text {
    if (member.kind.asRoot) this.target.refuseSudoPassword("detectDrift");
    this.watched.push(member);
    const hasAnswered = operator(this.survey.answer("problem"), "==", "");
    // With the time in it, this differs from whatever the state has. So a plan that could not look is never empty.
    const unseen = text`not looked at by the plan of ${call("plantimestamp")}\n`.expression;
    return text`${conditional(hasAnswered, this.survey.answer(keyOf(member)), unseen)}`;
  }
}

/** The name of its record on this machine, or "" if it has none there yet. */
function keyOf({ record }: Member): Expression {
  return text`${record.idAtPlan}`.expression;
}

function partOf(member: Member): Expression {
  const key = keyOf(member);
  const commands = text`add_watched ${key} "${memberLine(member, member.record.placesAtPlan)}"\n`;
  return conditional(operator(key, "==", ""), "", printingCommand(commands));
}
