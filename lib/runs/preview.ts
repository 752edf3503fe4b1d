import { printingCommands } from "../clients/carried-text";
import type { Target } from "../hosts/target";
import type { ScriptName } from "../shell/scripts";
import type { LeftOut } from "../steps/input";
import type { Member } from "../steps/member";
import { assetOf, AssetText } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, conditional, groupedKeys, mapEntries, operator, without } from "../terraform/functions";
import { refersToResources } from "../terraform/references";
import { type Text, text } from "../terraform/text";
import { HostFact } from "./host-fact";
import { writeJob } from "./job-folder";
import { previewable } from "./previewable";
import { Survey } from "./survey";

/** A step, as a preview sees it. */
export interface Previewed {
  /** Whether the plan runs it on this machine. */
  readonly willRun: Expression;
  /** Its id, if an earlier apply has begun it, and may have finished it. Otherwise "". */
  readonly earlierId: Expression;
  readonly scripts: readonly ScriptName[];
  /** Whether it comes after all others. */
  readonly isLast?: boolean;
  /** Commands of `runtime/engine/survey.sh` that add its jobs, if anything is left of them. */
  commands(isLeftOut: LeftOut): Text | undefined;
}

const previews = new HostFact<Preview>();

/** Says at the end of a plan what the apply will do on each machine of a host. */
export class Preview {
  /** Nothing, unless the host asks for it. */
  public static on(target: Target): Preview | undefined {
    return target.host.preview ? previews.of(target, () => new Preview(target)) : undefined;
  }

  private readonly steps: Previewed[] = [];

  private constructor(private readonly target: Target) {
    const certain: Survey = this.survey(
      "preview",
      () => this.steps.map((step) => this.partOf(step, (...texts) => this.isDependent(texts))),
      () => conditional(operator(certain.answer("problem"), "==", ""), certain.answer("report"), problemOf(certain)),
    );
    const linesOf = (survey: Survey): Expression => call("split", "\n", survey.answer("report"));
    // It has every step, since one may follow another, and says only what the first has not.
    const whole: Survey = this.survey(
      "preview_of_computed_values",
      () => {
        const waiting = this.steps.filter((step) => this.hasDependentText(step));
        const isNeeded = call(
          "anytrue",
          waiting.map(({ willRun }) => willRun),
        );
        return waiting.length
          ? this.steps.map((step) =>
              conditional(
                isNeeded,
                this.partOf(step, () => false),
                "",
              ),
            )
          : [];
      },
      () => call("join", "\n", without(linesOf(whole), linesOf(certain))),
    );
  }

  public add(step: Previewed): void {
    const position = this.steps.at(-1)?.isLast ? this.steps.length - 1 : this.steps.length;
    this.steps.splice(position, 0, step);
  }

  /** @param join - What tells the host of the member's sequence. */
  public addMember(member: Member, join?: (isLeftOut: LeftOut) => Text | undefined): void {
    const { kind, sequence, step, record } = member;
    if (kind.asRoot) this.target.refuseSudoPassword("preview");
    const inside = (each: Text): Text => sequence?.enclosure.insideText(each) ?? each;
    const commands = (isLeftOut: LeftOut): Text | undefined => {
      const isLeftOutInside: LeftOut = (...texts) => isLeftOut(...texts.map(inside));
      const [job, joining] = [member.previewedJob(isLeftOutInside), join ? join(isLeftOutInside) : text``];
      return job && joining && inside(text`add_job ${record.tag}\n${previewable([writeJob(job, "plan")])}${joining}`);
    };
    const [willRun, earlierId] = [member.ifHere(step.willRun, false), member.ifHere(step.earlierId, "")];
    this.add({ willRun, earlierId, scripts: kind.scripts, commands });
  }

  private isDependent(texts: Text[]): boolean {
    return refersToResources(
      this.target.stack,
      texts.flatMap(({ unknowns }) => unknowns),
    );
  }

  private hasDependentText(step: Previewed): boolean {
    const all: Text[] = [];
    step.commands((...texts) => {
      texts.forEach((each) => all.push(each));
      return false;
    });
    return this.isDependent(all);
  }

  private survey(id: string, parts: () => Expression[], report: () => Expression): Survey {
    const { host, repetition } = this.target;
    const finding = (lines: Expression, keys: Expression): Expression => {
      const machines = repetition.key ? text` [${call("join", ", ", keys)}]` : "";
      return text`Preview of ${host.node.path}${machines}, as it was when this plan was made:\n${lines}`.expression;
    };
    return new Survey(this.target, {
      feature: "preview",
      id,
      report: "report_preview",
      scripts: () => this.steps.flatMap(({ scripts }) => scripts),
      parts,
      findings: () => mapEntries(groupedKeys(repetition.map(report())), finding),
    });
  }

  /** Literal text travels as assets, and so stays out of the state. */
  private partOf(step: Previewed, isLeftOut: LeftOut): Expression {
    const own = step.commands(isLeftOut)?.map((literal) => new AssetText(assetOf(literal)));
    const commands = own && text`if ! has_finished "${step.earlierId}"; then\n${own}fi\n`;
    const printing = commands ? call("nonsensitive", printingCommands(commands).expression) : "";
    return conditional(step.willRun, printing, "");
  }
}

function problemOf(survey: Survey): Expression {
  return text`  not previewed: ${survey.answer("problem")}`.expression;
}
