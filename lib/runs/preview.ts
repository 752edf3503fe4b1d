import { printingCommand } from "../clients/carried-text";
import { type GuardedStep, IDLE } from "../hosts/guarded-step";
import type { Target } from "../hosts/target";
import type { ScriptName } from "../shell/scripts";
import type { LeftOut } from "../steps/input";
import type { Member } from "../steps/member";
import { asWord, type Expression, valueOf } from "../terraform/expression";
import { call, conditional, groupedKeys, lazily, mapEntries, operator, without } from "../terraform/functions";
import { mayBeUnknown } from "../terraform/references";
import { Local } from "../terraform/resource";
import { type Text, text } from "../terraform/text";
import { HostFact } from "./host-fact";
import { writeJob } from "./job-folder";
import { previewable } from "./previewable";
import { Survey } from "./survey";

/** A step, as a preview sees it. */
export interface Previewed {
  /** What runs it. */
  readonly step: GuardedStep;
  /** Its member, which may be on only one machine. */
  readonly member?: Member;
  readonly scripts: readonly ScriptName[];
  /** Whether it comes after all others. */
  readonly isLast?: boolean;
  /** Commands of `runtime/engine/survey.sh` that add its jobs, if anything is left of them. */
  commands(isLeftOut: LeftOut): Text | undefined;
}

/** One of the two surveys. */
interface Look {
  /** It logs in to a machine on which one of these will run. */
  readonly steps: () => Previewed[];
  readonly isLeftOut: LeftOut;
  readonly report: () => Expression;
}

const previews = new HostFact<Preview>();

/** Says at the end of a plan what the apply will do on each machine of a host. */
export class Preview {
  /** Nothing, unless the host asks for it. */
  public static on(target: Target): Preview | undefined {
    return target.host.preview ? previews.of(target, () => new Preview(target)) : undefined;
  }

  private readonly steps: Previewed[] = [];
  private readonly outlooks = new Map<GuardedStep, Local>();

  private constructor(private readonly target: Target) {
    const certain: Survey = this.survey("preview", {
      steps: () => this.steps,
      isLeftOut: (...texts) => this.isDependent(texts),
      report: () =>
        conditional(operator(certain.answer("problem"), "==", ""), certain.answer("report"), problemOf(certain)),
    });
    const linesOf = (survey: Survey): Expression => call("split", "\n", survey.answer("report"));
    // It has every step, since one may follow another, and says only what the first has not.
    const whole: Survey = this.survey("preview_of_computed_values", {
      steps: () => this.steps.filter((step) => this.hasDependentText(step)),
      isLeftOut: () => false,
      report: () => call("join", "\n", without(linesOf(whole), linesOf(certain))),
    });
  }

  public add(step: Previewed): void {
    const { step: guarded, member } = step;
    if (!this.outlooks.has(guarded)) {
      const { scope, id } = guarded.step.node;
      const outlook = member && !member.sequence ? member.ifHere(guarded.outlook, IDLE) : guarded.outlook;
      this.outlooks.set(guarded, new Local(scope!, `${id}_outlook`, this.target.repetition, () => outlook));
    }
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
    this.add({ step, member, scripts: kind.scripts, commands });
  }

  private isDependent(texts: Text[]): boolean {
    return mayBeUnknown(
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

  private survey(id: string, { steps, isLeftOut, report }: Look): Survey {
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
      parts: () => this.steps.map((step) => this.partOf(step, isLeftOut)),
      isWanted: lazily(() => {
        const outlooks = [...new Set(steps().map(({ step }) => this.outlooks.get(step)!))];
        return call(
          "anytrue",
          outlooks.map(({ here }) => operator(here, "!=", IDLE)),
        );
      }),
      isUsed: () => steps().length > 0,
      findings: () => mapEntries(groupedKeys(repetition.map(report())), finding),
    });
  }

  private partOf(previewed: Previewed, isLeftOut: LeftOut): Expression {
    const own = previewed.commands(isLeftOut);
    if (!own) return valueOf("");
    const { here } = this.outlooks.get(previewed.step)!;
    const outlook = previewed.member?.ifHere(asWord(here), IDLE) ?? asWord(here);
    const printing = printingCommand(text`if ! has_finished "${outlook}"; then\n${own}fi\n`);
    return conditional(operator(outlook, "==", IDLE), "", call("nonsensitive", printing));
  }
}

function problemOf(survey: Survey): Expression {
  return text`  not previewed: ${survey.answer("problem")}`.expression;
}
