import type { Construct } from "constructs";
import { Content } from "../content/content";
import { base64Of, type Payload } from "../content/payload";
import { refuse, show, warn, within } from "../errors";
import type { StepOptions } from "../steps/step-options";
import { Member } from "../steps/member";
import { membersOf, RemoteStep } from "../steps/remote-step";
import { literal, text } from "../terraform/text";
import { checkName } from "./names";
import type { Need } from "./needs";
import { programFiles, type ServiceProgram } from "./service-program";
import { checkSchedule, timerClaims } from "./service-schedule";
import { systemMember, type SystemWork } from "./system-step";

/** Whether a service runs. */
export enum ServiceState {
  /** It runs. */
  RUNNING = "running",

  /** It does not run, but can be started. */
  STOPPED = "stopped",

  /** It does not run, and nothing can start it. Only systemd has this. */
  MASKED = "masked",

  /** Only its files are kept. It is never started or stopped, and a `program` runs once each time that something starts it. */
  UNMANAGED = "unmanaged",
}

/** A service of systemd or zinit. */
export interface RemoteServiceProps extends StepOptions {
  /**
   * Its name, such as `app` or `backup.timer`. To systemd, a name without a suffix is a `.service`.
   *
   * An alias stands for the real unit. A template is refused. A socket's service is stopped for the socket's restart,
   * and started again. After a new name, the old service stays as it is, with a warning, until the step is removed.
   */
  readonly name: string;

  /**
   * What to run, in place of `unit`. It becomes a systemd unit or a zinit service, as the host has.
   *
   * @default - the host has the service already, or `unit` is given
   */
  readonly program?: ServiceProgram;

  /**
   * The text of a systemd unit, for `/etc/systemd/system`. A BOM and CRLF line ends are removed.
   *
   * @default - the host has the service already, or `program` is given
   */
  readonly unit?: Content;

  /**
   * When a systemd timer starts the service, such as `daily` or `Mon..Fri 02:30`: see `OnCalendar` in `man systemd.timer`.
   * The service is then a job, which the step never starts or stops, and `state` and `enabled` are those of the timer.
   *
   * It is in the host's time zone, unless it names one. A cron line is refused, as are a schedule that never elapses and a
   * unit that stays active. A `program` runs once for each start, with no time limit. systemd makes up for a run that
   * was missed while the machine was off, but not for one before a new schedule, the end of a pause or a repair.
   *
   * A service that the step ran before is stopped, and no longer starts at boot. When `schedule` is taken out, the
   * timer goes, and a run is ended unless the state is `UNMANAGED`. The step's `NAME.timer` hides a package's. One in
   * `/etc/systemd/system` is overwritten, and later stays.
   *
   * @default - there is no timer
   */
  readonly schedule?: string;

  /**
   * Whether it runs. With `schedule`, `STOPPED` pauses the timer.
   *
   * To stop a service that the host lacks fails, since its name may be misspelt: give `onlyIf` if only some hosts have
   * it. The step warns of a socket or a timer that can start it again. A oneshot that has ended well is not drift. An
   * init script is asked for its `status`.
   *
   * A unit whose file is in `/etc/systemd/system` cannot be masked. Another state lifts the step's own mask. Someone
   * else's gives way only to `unit` or `program`.
   *
   * `UNMANAGED` needs `unit` or `program`, and like `schedule` refuses `restartOn` and `reloadOn`. It refuses `enabled`
   * too. A program that was running is not stopped, but no longer starts at boot or after it ends.
   *
   * @default ServiceState.RUNNING
   */
  readonly state?: ServiceState;

  /**
   * Whether it starts at boot, or with `schedule` its timer. With `true`, the step fails if it cannot.
   *
   * A unit that is enabled only until the next boot is enabled for good. By default, one that nothing starts at boot
   * runs with a warning. After a new `WantedBy`, the old link goes, unless it was made by hand.
   *
   * @default - only a running one does
   */
  readonly enabled?: boolean;

  /**
   * Steps on the same host. The service waits for them, and restarts once when any has really changed on its machine.
   *
   * The first time that it meets a unit or a set, it cannot know what has changed, and restarts.
   *
   * @default - it restarts only for a new `unit` or `program`
   */
  readonly restartOn?: readonly RemoteStep[];

  /**
   * The same for a reload. A `program` gets SIGHUP, and a unit that cannot reload is restarted.
   *
   * If the signal ends a program, the apply fails. If it is to restart too, it only restarts.
   *
   * @default - it is never reloaded
   */
  readonly reloadOn?: readonly RemoteStep[];
}

const UNIT_SUFFIX = /\.(service|socket|timer|path|mount|automount|swap|slice|target)$/;

/**
 * A service that is running, stopped or masked, or a job that runs on a schedule. If a running service does not stay up for
 * three seconds, the apply fails with its log, and the service is put back as it was.
 *
 * @example
 * ```ts
 * const program = { command: ["/opt/app/server", "--port", "80"], user: "app" };
 * new RemoteService(stack, "app", { host, sudo: true, name: "app", program, restartOn: [site] });
 * ```
 */
export class RemoteService extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteServiceProps) {
    super(scope, id, "RemoteServiceProps", props);
    this.member = within(this, () => systemMember(this, props, workOf(this, props)));
  }
}

function workOf(scope: Construct, props: RemoteServiceProps): SystemWork {
  const { name, host, schedule } = props;
  const state = props.state ?? ServiceState.RUNNING;
  const enabled = props.enabled ?? state === ServiceState.RUNNING;
  const isScheduled = schedule != null;
  const isJob = isScheduled || state === ServiceState.UNMANAGED;
  refuseContradictions(props);
  if (isScheduled) checkSchedule(schedule);
  if (isJob) refuseForJob(props);
  const fullName = fullNameOf(props);
  const unit = props.unit && Content.load(props.unit, "unit", "script");
  if (unit) checkUnit(scope, unit, enabled && !isJob, isScheduled);
  const program = props.program && programFiles(props.program, isJob);
  const digest = unit?.kind === "bytes" ? unit.digest : program?.digest;
  const restarts = membersOf(scope, props.restartOn, "restartOn", host);
  const reloads = membersOf(scope, props.reloadOn, "reloadOn", host).filter((each) => !restarts.includes(each));
  const follows = [...restarts, ...reloads];
  return {
    script: "service.sh",
    needs: needsOf(props, fullName),
    touches: ["service", name],
    settings: { name },
    optionalSettings: {
      state: state === ServiceState.RUNNING ? undefined : state,
      enabled: enabled === (state === ServiceState.RUNNING) ? undefined : enabled,
      user: props.program?.user,
      restarts: reloads.length ? `${restarts.length}` : undefined,
      schedule,
    },
    files: { unit: unit && base64Of(unit), program: program?.program.base64 },
    checks: { "must-boot": props.enabled ? text`` : undefined },
    secretFiles: { variables: program?.variables?.base64 },
    claims: [
      ...(unit || program ? [["unit", fullName, digest] as const] : []),
      ["service", fullName, isJob ? ServiceState.UNMANAGED : state],
      ...(isJob ? [] : [["boot", fullName, `${enabled}`] as const]),
      ...(isScheduled ? timerClaims(fullName, schedule, state, enabled) : []),
    ],
    disputes: { service: "the state of", boot: "whether to enable" },
    triggers: { sets: Member.runsOf(follows) },
    follows,
    reloadsOn: reloads,
  };
}

function refuseContradictions({ unit, program, state, enabled }: RemoteServiceProps): void {
  if (unit && program) refuse("unit and program are both given. Keep one.");
  if (state !== ServiceState.MASKED) return;
  if (enabled) refuse("a masked service cannot start at boot. Remove enabled.");
  if (unit || program) refuse(`a mask takes the place of the service's ${unit ? "unit" : "program"}. Use STOPPED.`);
}

function refuseForJob(props: RemoteServiceProps): void {
  const { schedule, state, unit, program, enabled } = props;
  for (const prop of ["restartOn", "reloadOn"] as const) {
    if (!props[prop]?.length) continue;
    const subject = schedule == null ? "an unmanaged service" : "a job with a schedule";
    refuse(`${subject} is never restarted or reloaded. Write dependsOn in place of ${prop}.`);
  }
  if (schedule == null) {
    if (!unit && !program) refuse("UNMANAGED keeps only a service's files, and there are none. Give unit or program.");
    if (enabled != null) refuse("UNMANAGED leaves alone whether a service starts at boot. Remove enabled.");
  } else if (state === ServiceState.MASKED || state === ServiceState.UNMANAGED) {
    refuse(
      `with schedule, state is that of the timer, and cannot be ${state.toUpperCase()}. Remove it, or use STOPPED to pause the timer.`,
    );
  }
}

/** The name with its suffix, unless it has a token. */
function fullNameOf({ name, program, schedule }: RemoteServiceProps): string | undefined {
  checkName("name", name, program ? /^\w[\w:.@-]*$/ : /^\w[\w:.@\\-]*$/, '"app" or "backup.timer"');
  const fullName = literal(name)?.replace(/$/, UNIT_SUFFIX.test(name) ? "" : ".service");
  if (fullName && /@\.\w+$/.test(fullName)) {
    refuse(`name ${show(name)} is a template, which cannot run. Name an instance, like "app@main".`);
  }
  if (schedule != null && fullName?.endsWith(".service") === false) {
    refuse(
      `name ${show(name)} is not that of a service, which is what schedule starts. Write ${show(name.replace(UNIT_SUFFIX, ""))}.`,
    );
  }
  if (program && fullName?.endsWith(".service") === false) {
    refuse(`name ${show(name)} is not that of a service, which is what program makes. Give unit.`);
  }
  return fullName;
}

function needsOf({ unit, program, state, schedule }: RemoteServiceProps, fullName = ".service"): Need[] {
  if (unit || schedule != null || state === ServiceState.MASKED || !fullName.endsWith(".service")) return ["systemd"];
  // Each image with zinit has its own sshd.
  const isProvided = program || state === ServiceState.STOPPED || fullName === "sshd.service";
  return isProvided ? ["systemd or zinit"] : ["systemd or zinit", "the units of packages"];
}

/** The host looks again, at text with tokens and at what else wants the unit. */
function checkUnit(scope: Construct, unit: Payload, enabled: boolean, isScheduled: boolean): void {
  if (unit.kind !== "bytes") return;
  const source = unit.read().toString();
  if (!source.trim()) refuse("the text of unit is empty, which systemd takes for a mask. Give the unit's text.");
  if (isScheduled && /^\s*(RemainAfterExit\s*=\s*(yes|true|on|1)|Restart\s*=\s*always)\s*$/m.test(source)) {
    refuse("unit stays active, so schedule starts it only once. Remove its RemainAfterExit= or Restart=.");
  }
  if (!enabled || /^\s*(WantedBy|RequiredBy|UpheldBy|Also)\s*=/m.test(source)) return;
  warn(scope, "unit has no [Install] with WantedBy=, so it starts at boot only if another unit pulls it in.");
}
