import type { Construct } from "constructs";
import { Content } from "../content/content";
import { base64Of, type Payload } from "../content/payload";
import { refuse, show, warn, within } from "../errors";
import type { StepOptions } from "../steps/step-options";
import { Member } from "../steps/member";
import { membersOf, RemoteStep } from "../steps/remote-step";
import { literal } from "../terraform/text";
import { checkName } from "./names";
import { systemMember } from "./system-step";

/** A service of systemd. */
export interface RemoteServiceProps extends StepOptions {
  /** The unit's name, such as `app` or `backup.timer`. Without a suffix it is a `.service`. */
  readonly name: string;

  /**
   * The unit's text, for `/etc/systemd/system`. A BOM and CRLF line ends are removed.
   *
   * @default - the host has the unit already
   */
  readonly unit?: Content;

  /**
   * Steps on the same host. The service waits for them, and restarts once when any has really changed on its machine.
   *
   * @default - it restarts only for a new unit
   */
  readonly restartOn?: readonly RemoteStep[];
}

const UNIT_SUFFIX = /\.(service|socket|timer|path|mount|automount|swap|slice|target)$/;

/**
 * A systemd unit that is enabled and running. If it does not stay up for three seconds, the apply fails with its log, and
 * the unit is put back as it was.
 *
 * @example
 * ```ts
 * new RemoteService(stack, "app", { host, sudo: true, name: "app", unit: Content.file("app.service"), restartOn: [site] });
 * ```
 */
export class RemoteService extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteServiceProps) {
    super(scope, id, "RemoteServiceProps", props);
    within(this, () => refuseOtherStates(props));
    const { name, host } = props;
    this.member = within(this, () => {
      checkName("name", name, /^\w[\w:.@\\-]*$/, '"app" or "backup.timer"');
      const fullName = literal(name)?.replace(/$/, UNIT_SUFFIX.test(name) ? "" : ".service");
      if (fullName && /@\.\w+$/.test(fullName)) {
        refuse(`name ${show(name)} is a template, which cannot run. Name an instance, like "app@main".`);
      }
      const unit = props.unit && Content.load(props.unit, "unit", "script");
      if (unit) checkUnit(this, unit);
      const follows = membersOf(props.restartOn, "restartOn", host);
      return systemMember(this, props, {
        script: "service.sh",
        settings: { name },
        files: { unit: unit && base64Of(unit) },
        claims: unit ? [["unit", fullName, unit.kind === "bytes" ? unit.digest : undefined]] : [],
        triggers: { sets: Member.runsOf(follows) },
        follows,
      });
    });
  }
}

/** To ignore these props of other tools would do the opposite of what they ask, unless they ask for what happens anyway. */
function refuseOtherStates(props: unknown): void {
  const given = (props ?? {}) as Record<string, unknown>;
  const harmless: Record<string, unknown[]> = { state: ["running", "started"], enabled: [true] };
  const key = Object.keys(harmless).find((each) => given[each] != null && !harmless[each].includes(given[each]));
  if (key) {
    refuse(`${key} is not a prop: the unit is always enabled and running. For anything else, use a RemoteCommand.`);
  }
}

/** The host looks again, at text with tokens and at what else wants the unit. */
function checkUnit(scope: Construct, unit: Payload): void {
  if (unit.kind !== "bytes") return;
  const source = unit.read().toString();
  if (!source.trim()) refuse("the text of unit is empty, which systemd takes for a mask. Give the unit's text.");
  if (/^\s*(WantedBy|RequiredBy|UpheldBy|Also)\s*=/m.test(source)) return;
  warn(scope, "unit has no [Install] with WantedBy=, so it starts at boot only if another unit pulls it in.");
}
