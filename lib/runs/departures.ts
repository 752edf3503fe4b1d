import type { Target } from "../hosts/target";
import { INSTALLER, KIND_PROGRAMS, type ScriptName } from "../shell/scripts";
import type { Member } from "../steps/member";
import { RemovalPolicy } from "../steps/step-options";
import type { Expression } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import { firstWords, suffixOnceChanged } from "../terraform/first-values";
import { Text } from "../terraform/text";
import type { Policy } from "./run";

/** The code no longer says of which kind the step was that has left it. */
export const REVOKERS: readonly ScriptName[] = [
  "kinds/system/revoke.sh",
  "kinds/system/user.sh",
  "kinds/system/keys.awk",
  ...INSTALLER,
  ...KIND_PROGRAMS,
];

export const everyMember = new StackFact((): Member[] => []);

/** What lets a sequence or a sweep take back the access that a step gave: see `runtime/engine/departures.sh`. */
export class Departures {
  /** To append to a trigger. */
  public readonly suffix: () => Expression | "";
  private readonly first: Expression;

  /**
   * @param key - Stands for the sequence or the host.
   * @param concerns - Those members whose coming or going must make the step run.
   */
  public constructor(
    private readonly target: Target,
    key: string,
    private readonly members: readonly Member[],
    concerns: (member: Member) => boolean,
  ) {
    const describe = ({ record, props }: Member): string =>
      `${record.tag} ${Text.of(props.onlyOn ?? "", "onlyOn").sketch()}`;
    this.first = firstWords(target.stack, key, () => tagsOf(members.filter(isGiver)));
    this.suffix = suffixOnceChanged(target.stack, () => [target.tag, ...members.filter(concerns).map(describe)]);
  }

  public get policy(): Policy {
    const own = new Set(this.members);
    const others = everyMember.of(this.target.stack).filter((each) => !own.has(each) && each.kind.removalPolicy);
    return {
      givers: tagsOf(this.members.filter(isGiver)).join(" "),
      first_givers: this.first,
      elsewhere: [...new Set(others.flatMap(({ record }) => [record.tag, record.formerTag]))].join(" "),
    };
  }
}

export function isGiver(member: Member): boolean {
  return Boolean(member.work.givesAccess) && !member.isDestroyed && !isRetained(member);
}

export function isRetained({ work, props }: Member): boolean {
  return Boolean(work.givesAccess) && props.removalPolicy === RemovalPolicy.RETAIN;
}

function tagsOf(members: readonly Member[]): string[] {
  return members.map(({ record }) => record.tag);
}
