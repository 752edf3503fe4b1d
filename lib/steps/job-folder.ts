import type { LeftOut } from "../hosts/preview";
import { launcher } from "../hosts/task";
import { writeDecoded, writeExpanded } from "../shell/quote";
import { fileName } from "../shell/scripts";
import { Text, text } from "../terraform/text";
import type { Job } from "./job";
import type { Kind, Work } from "./kind";
import { previewable } from "./previewable";
import type { StepRecord } from "./record";
import type { Sequence } from "./sequence";

/** Where a member is on a host. */
interface Placed {
  readonly record: StepRecord;
  readonly sequence?: Sequence;
}

interface JobFolderProps extends Placed {
  readonly name: string;
  readonly kind: Kind;
  readonly work: Work<Placed>;
  readonly health?: Job;
  readonly onlyIf?: Job;
}

/** Commands that fill a member's job folder, for an apply or a preview: see `runtime/steps/member.sh`. */
export class JobFolder {
  /** Whether another step is to be told of its changes. */
  public isFollowed = false;

  public constructor(private readonly props: JobFolderProps) {}

  /** All that is known at plan, but the scripts. */
  public get files(): Text[] {
    const { work, health, onlyIf } = this.props;
    // A sequence has moved its members' records before it runs any.
    const placesOf = (member: Placed): Text => {
      const { pathInScript, path, formerPath } = member.record;
      return this.sharesSequence(member) ? text`${pathInScript} ${pathInScript}` : text`${path} ${formerPath}`;
    };
    return [
      ...work.files(),
      ...this.ownFiles(placesOf),
      ...(onlyIf ? [onlyIf.write("only-if")] : []),
      ...(health ? [health.write("health")] : []),
      ...(this.isFollowed ? [text`true >"$job/followed"\n`] : []),
      ...(work.onFailure === "continue" ? [text`true >"$job/tolerated"\n`] : []),
    ];
  }

  /** They also add it to the survey. Nothing, if it must be left out. */
  public preview(isLeftOut: LeftOut): Text | undefined {
    const { name, record, work, onlyIf } = this.props;
    const files = work.preview ? work.preview(isLeftOut) : isLeftOut(...work.files()) ? undefined : work.files();
    const condition = onlyIf ? [onlyIf.writeInParts("only-if")] : [];
    if (!files || isLeftOut(...condition)) return undefined;
    const own = this.ownFiles((member) => member.record.placesAtPlan);
    const naming = writeDecoded('"$job/name"', text`${name}`.base64);
    return text`add_member ${record.tag}\n${naming}lend_scripts\n${previewable([...files, ...condition, ...own])}`;
  }

  /** @param places - Its record, and its former one. */
  public line(places: Text): Text {
    const { scripts, asRoot, lock = "-" } = this.props.kind;
    return Text.join([fileName(scripts[0]), launcher(asRoot), lock, places], " ");
  }

  /** The words after its tag and digest in `runtime/sequence/due.sh`. */
  public description(records: readonly Text[]): Text {
    const { kind, record, work } = this.props;
    const followed = (work.follows ?? []).filter((other) => this.sharesSequence(other)).map((it) => it.record.tag);
    const words = [kind.runsOnce ? "once" : "kept", record.formerTag, followed.join() || "-"];
    return Text.join([...words, ...records.map((each) => text`"${each}"`)], " ");
  }

  public sharesSequence({ sequence }: Placed): boolean {
    return sequence !== undefined && sequence === this.props.sequence;
  }

  private ownFiles(placesOf: (member: Placed) => Text): Text[] {
    const follows = this.props.work.follows?.map((other) => text`${other.record.tag} ${placesOf(other)}\n`) ?? [];
    return [
      writeExpanded('"$job/member"', text`${this.line(placesOf(this.props))}\n`),
      ...(follows.length ? [writeExpanded('"$job/follows"', Text.join(follows))] : []),
    ];
  }
}
