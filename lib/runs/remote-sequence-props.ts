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
   * They also run in a machine's first apply, before anything is installed. A command that is to run counts as a change,
   * even if its `unless` then skips it.
   *
   * @default - none
   */
  readonly beforeChange?: readonly string[];

  /**
   * Commands that are owed from the first change on. They run once the machine is healthy, on the new or on the old.
   *
   * They do not run after an undo that failed. If they fail, the change stays, and the next apply runs them again.
   *
   * @default - none
   */
  readonly afterChange?: readonly string[];

  /**
   * How many machines of a fleet may be passed over because they do not answer. The apply still fails, and the next one
   * catches them up.
   *
   * A machine gets `ssh.timeout` to answer, or 30 seconds. One that refuses the login, or takes the connection and
   * closes it, has answered, and stops the apply. If more than this do not answer, no turn begins.
   *
   * - It does not cover a machine that has never been reached, or a step outside the sequence.
   * - What comes after the sequence waits until every machine has caught up.
   * - A machine that a bad change has cut off is passed over too. So repeated applies can break this many more than
   *   `batchSize`.
   * - Files over 1 MiB, and a release's local files, are sent with every change, and not only with their own.
   *
   * @default - every machine must answer
   */
  readonly maxUnreachable?: number;

  /**
   * What goes back when a machine fails. It may be a token that gives `"machine"`, `"fleet"` or `"nothing"`.
   *
   * Changing it runs nothing.
   *
   * Under `FLEET`, which needs OpenSSH, a machine that has passed serves again, and keeps its undo until the last has
   * passed. Going back, each has a turn: `beforeChange`, the undo, the last health check that passed on the old state,
   * and `afterChange`. If one cannot go back, the rest still do, and it goes first next time. A machine that
   * `maxUnreachable` passes over is no failure.
   *
   * If Terraform is killed or interrupted, those that have passed serve the new version until the next apply. That
   * finishes a change that was being kept, or going back. One that was under way goes on if the code is the same. With
   * other code, or a narrower `rollOutTo`, it is first taken back.
   *
   * `NOTHING` also holds for Ctrl-C. The next apply leaves the members that have passed, up to the first that failed or
   * that you have changed. It undoes that one and those after it, and goes on from there. So a revert undoes the whole
   * run. A change that no new login confirms is undone all the same, as is a set whose `validate` fails or whose files
   * cannot be written.
   *
   * @default UndoScope.MACHINE
   */
  readonly undoScope?: UndoScope | (string & {});

  /**
   * The only machines of a fleet that change, by their keys, or their indexes as strings. The others are held back, also at
   * the steps that wait for the sequence. The plan must know the list. An empty one is none, and a token's null is all.
   *
   * It needs OpenSSH. A key that the fleet does not have fails the plan. The plan replaces the sequence's `run` for a
   * machine that is held back too, which changes nothing there.
   *
   * - A step on the same machines that waits for the sequence, at any distance, is held back with it, and so is
   *   `removeOrphans`. Each catches up when the machine is let go. After a revert, a command does not run again where
   *   it was held back, unless that machine did not answer then.
   * - A later step with `once` acts for all, so it waits until no machine is held back: write a clean-up migration so.
   *   So does a later sequence with such a member, unless it has a `rollOutTo` of its own.
   * - A `LocalCommand`, other resources, and steps on other machines or in other stacks go ahead once the canaries have
   *   changed.
   * - A machine that is held back must answer only if it is new, or is sent a file over 1 MiB or a release's local
   *   files.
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
