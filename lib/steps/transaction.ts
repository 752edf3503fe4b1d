import { computedLength } from "../clients/carried-text";
import type { Upload } from "../clients/client";
import { refuse, show } from "../errors";
import type { Target } from "../hosts/target";
import { launcher, type Task } from "../hosts/task";
import { checkDuration } from "../provisioners/ssh-checks";
import { shellText, word, writeDecoded, writeExpanded } from "../shell/quote";
import { fileName, type ScriptName, writeScripts } from "../shell/scripts";
import { assetOf, AssetText, onlyIf } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, greatestKey } from "../terraform/functions";
import { type Piece, Text, text } from "../terraform/text";
import type { Job } from "./job";
import type { ConfirmLoginOptions } from "./step-options";

/** One of the members that a transaction runs. Its text may use the shell variable `owner`, which names the transaction. */
export interface Participant {
  readonly name: string;
  readonly tag: string;
  /** The words after its tag and digest: see `runtime/sequence/due.sh`. */
  readonly description: Text;
  readonly scripts: readonly ScriptName[];
  readonly lock?: string;
  /** Whether it is on this machine, unless it is on all. */
  readonly isHere?: Expression;
  /** Commands that fill its job folder, with what is known at plan. */
  readonly files: readonly Text[];
  /** The same, with the rest. */
  readonly lateFiles: readonly Text[];
  readonly uses: readonly ScriptName[];
  readonly uploads: readonly Upload[];
}

export interface TransactionProps {
  readonly name: string;
  readonly owner: Expression;
  readonly asRoot: boolean;
  /** Commands that come before anything is written. */
  readonly opening?: Text;
  readonly participants: readonly Participant[];
  /** Theirs, in the same order, with spaces between. */
  readonly digests: Piece;
  /** By their names in `runtime/sequence/listing.sh`. */
  readonly jobs?: Readonly<Partial<Record<"health" | "before" | "after", Job>>>;
  /** How long to wait for a new login, if the change needs one. */
  readonly loginTimeout?: Text;
  /** Whether it may wait on the host before it runs. */
  readonly waits?: boolean;
}

/** The timeout of a `confirmLogin`, or nothing if it is off. */
export function loginTimeoutOf(target: Target, given: boolean | ConfirmLoginOptions | undefined): Text | undefined {
  if (!given) return undefined;
  target.openSshFor("confirmLogin");
  const timeout = (given === true ? undefined : given.timeout) ?? "1m";
  checkDuration("confirmLogin.timeout", timeout);
  if (!/[1-9]/.test(Text.of(timeout, "confirmLogin.timeout").sketch("1"))) {
    refuse(`confirmLogin.timeout is ${show(timeout)}, in which no login can succeed. Give a duration like "1m".`);
  }
  return shellText(timeout, "confirmLogin.timeout");
}

/** The task that runs members with a journal, so that they change together: see `runtime/sequence/`. */
export function transactionTask(props: TransactionProps): Task {
  const { participants, loginTimeout } = props;
  const detached: ScriptName[] = loginTimeout ? ["sequence/detached.sh", "sequence/agent.sh"] : [];
  const scripts = new Set<ScriptName>(["run.sh", ...participants.flatMap((each) => each.scripts), ...detached]);
  const files = [
    text`owner=${props.owner}\n${props.opening ?? ""}`,
    text`begin_listing "steps/$owner" ${props.waits || loginTimeout ? "later" : "now"}\n`,
    writeScripts(...[...scripts].sort()),
    text`set -- ${props.digests}\n`,
    inAssets(Text.join(participants.map(listing))),
    ...ownFolder(props),
    text`job=$step_job\necho "$owner-run ${locksOf(participants)}" >"$job/locks"\n`,
  ];
  const runner: ScriptName[] = loginTimeout
    ? ["sequence/confirm.sh"]
    : [...participants.flatMap(({ uses }) => uses), "sequence/sequence.sh"];
  return {
    uses: [...new Set(runner)],
    filesUse: ["sequence/listing.sh"],
    files,
    commands: loginTimeout ? text`run_confirmed ${word(loginTimeout)}\n` : text`run_sequence\n`,
    uploads: participants.flatMap(({ uploads }) => uploads),
    carried: { subject: subjectOf(props), texts: participants.flatMap((each) => filled(each, each.files)) },
  };
}

/** Terraform parses a provisioner again for each machine, so it must be short. */
function inAssets(commands: Text): Text {
  return commands.map((literal) => (literal.length > 200 ? new AssetText(assetOf(literal)) : literal));
}

function listing(participant: Participant): Text {
  const { tag, name, description, scripts, files, lateFiles } = participant;
  return Text.join([
    text`if list_member ${tag} "$1" ${description}; then\nbegin_folder ${tag} ${scripts.map(fileName).join(" ")}\n`,
    writeName(name),
    filled(participant, [...files, ...lateFiles]),
    "fi\nshift\n",
  ]);
}

/** A machine is not even sent what is for another. */
function filled({ isHere }: Participant, files: readonly Text[]): Text {
  return Text.join(isHere ? onlyIf(isHere, Text.join(files).pieces) : files);
}

function ownFolder({ name, asRoot, jobs }: TransactionProps): Text[] {
  return [
    text`begin_folder self run.sh\n${writeName(name)}`,
    writeExpanded('"$job/member"', `run.sh ${launcher(asRoot)} - steps/$owner steps/$owner\n`),
    ...Object.entries(jobs ?? {}).flatMap(([file, job]) => job?.write(file) ?? []),
  ];
}

function writeName(name: string): Text {
  const line = text`${name}\n`;
  return /^[ -~]*$/.test(name)
    ? text`printf %s ${word(line)} >"$job/name"\n`
    : writeDecoded('"$job/name"', line.base64);
}

/** In one order for all, and with that of sets first, as a removal takes them. */
function locksOf(participants: readonly Participant[]): string {
  const names = [...new Set(participants.flatMap(({ lock }) => lock ?? []))].sort();
  return [...names.filter((name) => name === "files"), ...names.filter((name) => name !== "files")].join(" ");
}

function subjectOf({ name, participants }: TransactionProps): Piece {
  const sizes = participants.flatMap((each) => {
    const size = computedLength([filled(each, each.files)]);
    return size ? [[each.name, call("nonsensitive", size)] as const] : [];
  });
  if (!sizes.length || participants[0].name === name) return name;
  return text`${name}, whose largest member is ${greatestKey(Object.fromEntries(sizes))}`;
}
