import type { Target } from "../hosts/target";
import { checkStorable } from "../provisioners/ssh-block";
import { type ScriptName, writeScripts } from "../shell/scripts";
import { Expression } from "../terraform/expression";
import { attribute, call, element, operator } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { knownOr } from "../terraform/plan-time";
import { externalProviderFor } from "../terraform/providers";
import { Repetition } from "../terraform/repetition";
import { Block, type Body, Local, LocalList } from "../terraform/resource";
import { type Piece, type Text, text } from "../terraform/text";

export interface SurveyProps {
  /** The prop that asks for it. */
  readonly feature: string;
  readonly id: string;
  /** The id of `ready`, if the survey may wait for that. */
  readonly ready?: Piece;
  /** The function of `runtime/engine/survey.sh` that replies. */
  readonly report: "report_drift" | "report_preview";
  /** The programs of its jobs. */
  readonly scripts: () => readonly ScriptName[];
  /** For this machine: commands that print what adds its jobs, or "". */
  readonly parts: () => readonly Expression[];
  /** Whether this machine is to be looked at, unless each is. It must be known at plan. */
  readonly isWanted?: Expression;
  /** Asked at synth. Otherwise it is left out. */
  readonly isUsed?: () => boolean;
  /** What the plan is to say, as a list. It is a warning unless that is empty. */
  readonly findings: () => Expression;
}

/** A look at each machine of a host during a plan, in one session. It changes nothing there, and fails no plan. */
export class Survey {
  private readonly block: Block;
  private readonly machines: Repetition;

  public constructor(target: Target, props: SurveyProps) {
    const { stack, host, repetition } = target;
    const client = target.openSshFor(props.feature);
    checkStorable(target.ssh, props.feature);
    const id = idFor(props.id, host.node.path);
    const { isWanted, isUsed } = props;
    // Through locals, since a data source that names a resource itself is put off whenever that changes.
    const parts = new LocalList(stack, `${id}_parts`, repetition, props.parts, isUsed);
    const question = (): Expression => {
      const opening = { uses: ["engine/survey.sh"] as const, commands: openingOf(target, props) };
      return client.question(opening, parts.here, text`${props.report}\n`);
    };
    const program = new Local(stack, `${id}_program`, repetition, question, isUsed);
    const wanted = isWanted && new Local(stack, `${id}_wanted`, repetition, () => isWanted, isUsed);
    const machines = (this.machines = wanted ? repetition.where(wanted.here) : repetition);
    const findings = new Local(stack, `${id}_findings`, Repetition.ONCE, props.findings, isUsed).here;
    // Terraform echoes whatever a condition refers to, so that is only a number.
    const count = new Local(stack, `${id}_count`, Repetition.ONCE, () => call("length", findings), isUsed).here;
    const assert = [{ condition: operator(count, "==", 0), error_message: call("join", "\n", findings) }];
    const json = (name: string): Body => ({
      ...externalProviderFor(stack),
      data: { external: { [name]: { ...machines.metaArguments, program: machines.bind(program.here) } } },
      check: { [name]: { assert } },
    });
    this.block = new Block(stack, id, json, isUsed);
  }

  /** This machine's reply under a key, or "". Under "problem" is why it has not answered. */
  public answer(key: unknown): Expression {
    const all = new Expression(() => `data.external.${this.block.friendlyUniqueId}`);
    return call("try", element(attribute(this.machines.here(all), "result"), key), "");
  }
}

function openingOf(target: Target, { ready = "-", scripts }: SurveyProps): Text {
  const programs = writeScripts("engine/ask.sh", "engine/report.awk", ...[...new Set(scripts())].sort());
  const keeper = target.keeper ? knownOr(target.keeper.name, "new") : "-";
  return text`begin_survey ${target.state(keeper, ready)}\n${programs}`;
}
