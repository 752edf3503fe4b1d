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

type Options = RollingOptions & ConfirmOptions & { readonly maxUnreachable?: number };

/** When a run waits for a new login. */
export interface Confirmation {
  readonly timeout: Text;
  /** Whether it does so only for a change to the way in: see `runtime/engine/way-in.sh`. */
  readonly isOnlyForWayIn: boolean;
}

/** How a sequence or a lone step goes through its machines, with the defaults filled in. */
export class Terms {
  public readonly takesTurns: boolean;
  public confirmation?: Confirmation;

  /** @param mayDisturb - Whether a fleet takes turns at it without being asked to. */
  public constructor(
    private readonly target: Target,
    private readonly options: Options,
    mayDisturb: boolean,
  ) {
    const canDoBoth = !isBuiltIn(target.ssh);
    const isFleet = Boolean(target.repetition.key);
    const isAsked = optionForTurns(options) !== undefined || (isFleet && options.startTogether === false);
    this.takesTurns = isAsked || (mayDisturb && isFleet && canDoBoth);
    if (options.confirmLogin) this.alwaysConfirm(options.confirmLogin);
    else if (options.confirmLogin == null && canDoBoth) {
      this.confirmation = { timeout: text`${DEFAULT_LOGIN_TIMEOUT}`, isOnlyForWayIn: true };
    }
  }

  /** What runs without the code can read no token, and does not know the fleet. So without a plain number they go singly. */
  public get leavingAtOnce(): number | undefined {
    const { batchSize } = this.options;
    if (!this.takesTurns) return undefined;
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

/** The prop that asks for turns, if any does. */
export function optionForTurns(options: Options): string | undefined {
  return (["batchSize", "maxUnreachable"] as const).find((key) => options[key] != null);
}

function checked(timeout: string): Text {
  checkDuration("confirmLogin.timeout", timeout);
  if (!/[1-9]/.test(Text.of(timeout, "confirmLogin.timeout").sketch("1"))) {
    refuse(`confirmLogin.timeout is ${show(timeout)}, in which no login can succeed. Give a duration like "1m".`);
  }
  return shellText(timeout, "confirmLogin.timeout");
}
