import { Token } from "cdktf";
import { refuse, show } from "../errors";
import type { MachineOwner } from "../hosts/owner";
import type { Target } from "../hosts/target";
import { checkDuration } from "../provisioners/ssh-checks";
import { isBuiltIn } from "../provisioners/ssh-options";
import { shellText } from "../shell/quote";
import { Text, text } from "../terraform/text";
import type { StepRecord } from "./record";
import type { ConfirmOptions, RollingOptions } from "./step-options";

const DEFAULT_LOGIN_TIMEOUT = "1m";

type Options = RollingOptions &
  ConfirmOptions & {
    readonly maxUnreachable?: number;
    readonly rollOutTo?: unknown;
    readonly undoScope?: string;
  };

/** When a run waits for a new login. */
export interface Confirmation {
  readonly timeout: Text;
  /** Whether it does so only for a change to the way in: see `runtime/engine/way-in.sh`. */
  readonly isOnlyForWayIn: boolean;
}

/** How a sequence or a lone step goes through its machines, with the defaults filled in. */
export class Terms {
  /** The prop to blame if the client can give no turns. Nothing, if a fleet takes none. */
  public readonly reasonForTurns?: string;
  public confirmation?: Confirmation;

  /** @param mayDisturb - Whether a fleet takes turns at it without being asked to. */
  public constructor(
    private readonly target: Target,
    private readonly options: Options,
    mayDisturb: boolean,
  ) {
    const canDoBoth = !isBuiltIn(target.ssh);
    const isFleet = Boolean(target.repetition.key);
    const asking = (["batchSize", "maxUnreachable", "rollOutTo"] as const).find((key) => options[key] != null);
    if (asking && !isFleet) refuse(`${asking} is given, but the host is not a fleet. Remove it.`);
    if (isFleet) this.reasonForTurns = asking ?? otherReasonForTurns(options, mayDisturb && canDoBoth);
    if (options.confirmLogin) this.alwaysConfirm(options.confirmLogin);
    else if (options.confirmLogin == null && canDoBoth) {
      this.confirmation = { timeout: text`${DEFAULT_LOGIN_TIMEOUT}`, isOnlyForWayIn: true };
    }
  }

  /** What runs without the code can read no token, and does not know the fleet. So without a plain number they go singly. */
  public get leavingAtOnce(): number | undefined {
    const { batchSize } = this.options;
    if (!this.reasonForTurns) return undefined;
    return batchSize == null || Token.isUnresolved(batchSize) ? 1 : batchSize;
  }

  /** A timeout that was given before stays, unless this gives one. */
  public alwaysConfirm(given: Exclude<ConfirmOptions["confirmLogin"], false | undefined>): void {
    this.target.openSshFor("confirmLogin");
    const timeout = given === true || given.timeout == null ? this.confirmation?.timeout : checked(given.timeout);
    this.confirmation = { timeout: timeout ?? text`${DEFAULT_LOGIN_TIMEOUT}`, isOnlyForWayIn: false };
  }

  /** The line of `runtime/engine/enrolment.sh` by which a step is removed. */
  public line(owner?: MachineOwner, record?: StepRecord): Text {
    const { confirmation } = this;
    const timeout = confirmation?.isOnlyForWayIn ? "way-in" : (confirmation?.timeout.known ?? DEFAULT_LOGIN_TIMEOUT);
    const words = [
      `${this.leavingAtOnce ?? "-"}`,
      owner ? text`steps/${owner.name}` : "-",
      confirmation ? timeout : "-",
      ...(record ? [record.tag, record.formerTag] : []),
    ];
    return text`${Text.join(words, " ")}\n`;
  }
}

function otherReasonForTurns({ startTogether, undoScope }: Options, isDefault: boolean): string | undefined {
  if (startTogether === false) return "startTogether: false";
  if (undoScope === "fleet" || (undoScope != null && Token.isUnresolved(undoScope))) return "undoScope";
  return isDefault ? "healthCheck" : undefined;
}

function checked(timeout: string): Text {
  checkDuration("confirmLogin.timeout", timeout);
  if (!/[1-9]/.test(Text.of(timeout, "confirmLogin.timeout").sketch("1"))) {
    refuse(`confirmLogin.timeout is ${show(timeout)}, in which no login can succeed. Give a duration like "1m".`);
  }
  return shellText(timeout, "confirmLogin.timeout");
}
