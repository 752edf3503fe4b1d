import type { Host } from "../hosts/host";
import type { Dependency } from "../terraform/dependencies";
import type { ConfirmOptions, MoveOptions, RollingOptions } from "../steps/step-options";

/** What goes back when a sequence fails on a machine. */
export enum UndoScope {
  /** That machine. Those that have passed keep the change. */
  MACHINE = "machine",

  /** That machine, and then all that the change has reached before it: last first, each drained and checked. */
  FLEET = "fleet",

  /** Nothing. The machine stays as it is, and drained, to be looked at. The next apply goes on from there. */
  NOTHING = "nothing",
}

/** Where a sequence runs, and what comes before and after its members. */
export interface RemoteSequenceProps extends RollingOptions, ConfirmOptions, MoveOptions {
  /** The machine or fleet. */
  readonly host: Host;

  /**
   * Whether its own commands run as root, through `sudo`. It is also the default of its members.
   *
   * @default false
   */
  readonly sudo?: boolean;

  /**
   * Commands that run before the first change on a machine, such as one that takes it out of a pool. They do not run on a
   * machine where nothing will change.
   *
   * @default - none
   */
  readonly beforeChange?: readonly string[];

  /**
   * Commands that are owed from the first change on. They run once the machine is healthy, on the new or on the old.
   *
   * @default - none
   */
  readonly afterChange?: readonly string[];

  /**
   * How many machines of a fleet may be passed over because they do not answer. The apply still fails, and the next one
   * catches them up.
   *
   * @default - every machine must answer
   */
  readonly maxUnreachable?: number;

  /**
   * What goes back when a machine fails. It may be a token that gives `"machine"`, `"fleet"` or `"nothing"`.
   *
   * @default UndoScope.MACHINE
   */
  readonly undoScope?: UndoScope | (string & {});

  /**
   * The only machines of a fleet that change, by their keys, or their indexes as strings. The others are held back, also at
   * the steps that wait for the sequence. The plan must know the list. An empty one is none, and a token's null is all.
   *
   * @default - every machine
   */
  readonly rollOutTo?: readonly string[];

  /**
   * The default of those members that can detect drift.
   *
   * @default false
   */
  readonly detectDrift?: boolean;

  /**
   * What to wait for before any member runs.
   *
   * @default - the host, and what the members wait for
   */
  readonly dependsOn?: readonly Dependency[];
}
