import { launcher } from "../hosts/task";
import { word, writeDecoded, writeExpanded, writeLines } from "../shell/quote";
import { fileName } from "../shell/scripts";
import { type Input, input } from "../steps/input";
import type { Followed, Job } from "../steps/job";
import type { StepRecord } from "../steps/record";
import { type Piece, Text, text } from "../terraform/text";

// The only writer of job folders: see `runtime/engine/job.sh`. A plan knows less of a record's name than an apply does.

export type Moment = "apply" | "plan";

/** Commands that write inputs to the job in hand. */
export function writeInputs(inputs: readonly Input[]): Text[] {
  return inputs.map(({ name, form, text: content }, i) => {
    const path = `"$job/${name}"`;
    const target = inputs.slice(0, i).some((each) => each.name === name) ? `>${path}` : path;
    const append = (part: Piece): Text => writeDecoded(`>${path}`, text`${part}`.base64);
    const writers = {
      base64: () => writeDecoded(target, content),
      lines: () => writeLines(target, content),
      expanded: () => writeExpanded(target, content),
      parts: () => content.map(append, append),
      folder: () => text`mkdir ${path}\n`,
    };
    return writers[form]();
  });
}

/** Commands that write the whole job. */
export function writeJob(job: Job, moment: Moment): Text {
  return Text.join([
    writeName(job.name),
    ...writeInputs([...job.inputs, ...job.lateInputs, ...ownInputs(job, moment)]),
  ]);
}

export function writeName(name: string): Text {
  const line = text`${name}\n`;
  return /^[ -~]*$/.test(name)
    ? text`printf %s ${word(line)} >"$job/name"\n`
    : writeDecoded('"$job/name"', line.base64);
}

/** Its file "member". */
export function memberLine({ kind }: Pick<Job, "kind">, places: readonly Text[]): Text {
  return Text.join([fileName(kind.scripts[0]), launcher(kind.asRoot), kind.lock ?? "-", ...places], " ");
}

/** The words after its tag and digest in `runtime/engine/due.sh`. */
export function descriptionOf(job: Job, mode: Piece, places: readonly Text[]): Text {
  const followed = job.follows.filter(({ isInSameRun }) => isInSameRun).map(({ record }) => record.tag);
  return Text.join([mode, job.record.formerTag, followed.join() || "-", ...places.map((each) => text`"${each}"`)], " ");
}

export function modeOf({ kind }: Pick<Job, "kind">): string {
  return kind.runsOnce ? "once" : "kept";
}

export function placesOf(record: StepRecord, moment: Moment): Text[] {
  return moment === "plan" ? record.placesAtPlan : record.placesInScript;
}

export function ownInputs(job: Job, moment: Moment, places = placesOf(job.record, moment)): Input[] {
  const { follows, keep, leaving, kind } = job;
  const lines = follows.map((each) => text`${each.record.tag} ${placesOfFollowed(each, moment)} ${each.reaction}\n`);
  return [
    input("member", "expanded", text`${memberLine(job, moment === "plan" ? places : places.slice(0, 1))}\n`),
    ...(lines.length ? [input("follows", "expanded", Text.join(lines))] : []),
    ...(keep === "nothing" ? [] : [input("kept", "lines", `${keep}\n`)]),
    ...(leaving ? [input("terms", "lines", leaving.terms)] : []),
    ...(leaving?.spec ? [input("enrolment", "lines", text`${`${kind.asRoot}`}\n${leaving.spec}`)] : []),
  ];
}

/** A run has moved its own jobs' records before it tries any. */
function placesOfFollowed({ record, isInSameRun }: Followed, moment: Moment): Text {
  if (moment === "plan") return text`${record.pathAtPlan} ${record.formerPathAtPlan}`;
  const [own] = record.placesInScript;
  return isInSameRun ? text`${own} ${own}` : text`${record.path} ${record.formerPath}`;
}
