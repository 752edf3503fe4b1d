import { printingCommands } from "../clients/carried-text";
import type { ScriptName } from "../shell/scripts";
import type { Expression } from "../terraform/expression";
import { call, conditional, operator } from "../terraform/functions";
import { type Text, text } from "../terraform/text";
import { HostFact } from "./host-fact";
import { Survey } from "./survey";
import type { Target } from "./target";

/** A step that asks for drift. All of it is known at plan. */
export interface Watched {
  /** The name of its record on this machine, or "" if it has none there yet. */
  readonly key: Expression;
  /** Its file "member": see `runtime/steps/member.sh`. */
  readonly line: Text;
  /** The scripts that it needs and has not left on the host. */
  readonly scripts: readonly ScriptName[];
}

const surveys = new HostFact<Drift>();

/** One survey of a host, for all its steps that detect drift. */
export class Drift {
  public static on(target: Target): Drift {
    return surveys.of(target, () => new Drift(target));
  }

  private readonly watched: Watched[] = [];
  private readonly survey: Survey;

  private constructor(target: Target) {
    const part = ({ key, line }: Watched): Expression =>
      conditional(operator(key, "==", ""), "", printingCommands(text`add_watched ${key} "${line}"\n`).expression);
    this.survey = new Survey(target, {
      feature: "detectDrift",
      id: "drift",
      // With the id of ready in it, the survey of a new machine waits until the apply.
      memory: target.ready.id,
      report: "report_drift",
      scripts: () => this.watched.flatMap(({ scripts }) => scripts),
      parts: () => this.watched.map(part),
      findings: () => {
        const problems = call("compact", target.repetition.list(this.survey.answer("problem")));
        return call("formatlist", "%s: a machine could not be checked for drift. %s", target.host.node.path, problems);
      },
    });
  }

  /** Returns the step's report, which changes only when its machine has drifted. */
  public watch(step: Watched): Text {
    this.watched.push(step);
    return text`${this.survey.answer(step.key)}`;
  }
}
