import type { Target } from "../hosts/target";
import { checkStorable } from "../provisioners/ssh-block";
import { type ScriptName, writeScripts } from "../shell/scripts";
import { Expression } from "../terraform/expression";
import { attribute, call, operator } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { externalProviderFor } from "../terraform/providers";
import { Repetition } from "../terraform/repetition";
import { Block, Local } from "../terraform/resource";
import { type Piece, type Text, text } from "../terraform/text";

export interface SurveyProps {
  /** The prop that asks for it. */
  readonly feature: string;
  readonly id: string;
  /** The id of `ready`, if the survey may wait for that. The last answer is remembered under it, for a machine that is down. */
  readonly ready?: Piece;
  /** The function of `runtime/engine/survey.sh` that replies. */
  readonly report: "report_drift" | "report_preview";
  /** The programs of its jobs. */
  readonly scripts: () => readonly ScriptName[];
  /** For this machine: commands that print what adds its jobs, or "". Without any the survey is left out. */
  readonly parts: () => readonly Expression[];
  /** What the plan is to say, as a list. It is a warning unless that is empty. */
  readonly findings: () => Expression;
}

/** A look at each machine of a host during a plan, in one session. It changes nothing there, and fails no plan. */
export class Survey {
  private readonly block: Block;

  public constructor(
    private readonly target: Target,
    props: SurveyProps,
  ) {
    const { stack, host, repetition } = target;
    const client = target.openSshFor(props.feature);
    checkStorable(target.ssh, props.feature);
    const id = idFor(props.id, host.node.path);
    // Through a local, since a data source that names a resource itself is put off whenever that changes.
    const program = new Local(stack, `${id}_program`, repetition, () => {
      const opening = { uses: ["engine/survey.sh"] as const, commands: openingOf(target, props) };
      return client.question(props.ready ?? "-", opening, props.parts(), text`${props.report}\n`);
    });
    // Terraform echoes whatever a condition refers to, so that is only a number.
    const count = new Local(stack, `${id}_findings`, Repetition.ONCE, () => call("length", props.findings()));
    this.block = new Block(stack, id, (name) => ({
      ...externalProviderFor(stack),
      data: { external: { [name]: { ...repetition.metaArguments, program: program.here } } },
      check: {
        [name]: {
          assert: [{ condition: operator(count.here, "==", 0), error_message: call("join", "\n", props.findings()) }],
        },
      },
    }));
  }

  /** This machine's reply under a key, or "". Under "problem" is why it has not answered. */
  public answer(key: unknown): Expression {
    const all = new Expression(() => `data.external.${this.block.friendlyUniqueId}`);
    return call("lookup", attribute(this.target.repetition.here(all), "result"), key, "");
  }
}

function openingOf(target: Target, { ready = "-", scripts }: SurveyProps): Text {
  const programs = writeScripts("engine/ask.sh", "engine/report.awk", ...[...new Set(scripts())].sort());
  const keeper = target.keeper ? call("coalesce", target.keeper.nameAtPlan, "new") : "-";
  return text`begin_survey ${target.state(keeper, ready)}\n${programs}`;
}
