import type { Content } from "../content/content";
import type { PropType } from "../props/prop-type";
import type { RemoteStep } from "../steps/remote-step";

/** A value for a kind's script. A list arrives as shell words, and so does a map, as `NAME=value`: read them with `eval "set -- $LIST"`. */
export type KindValue = string | number | boolean | readonly (string | number)[] | Readonly<Record<string, string>>;

/** A tree of files for a kind's script to `unpack`: exactly one of `source` and `archive`. */
export interface KindFolder {
  /**
   * A local folder. A relative path starts at the folder where synth runs.
   *
   * @default - `archive` is given
   */
  readonly source?: string;

  /**
   * What to leave out of `source`, in the patterns of a `.gitignore`.
   *
   * @default - nothing
   */
  readonly exclude?: readonly string[];

  /**
   * Whether the links in `source` that lead out of it arrive as links too.
   *
   * @default - those are followed
   */
  readonly keepLinks?: boolean;

  /**
   * A tar or a zip, which may be a download. Its links arrive as they were packed. Its owners and special bits are dropped.
   *
   * @default - `source` is given
   */
  readonly archive?: Content;

  /**
   * How many folders, one inside the other, hold all of `archive` that is wanted.
   *
   * @default 0
   */
  readonly strip?: number;
}

/** A user's commands, for a kind's script to start with `run_commands`. */
export interface KindCommands {
  /** Commands that share one shell. The first to fail stops the rest. */
  readonly inline: readonly string[];

  /**
   * The user to run as.
   *
   * @default - the script's
   */
  readonly user?: string;

  /**
   * The folder to run in.
   *
   * @default - the user's home
   */
  readonly workingDirectory?: string;

  /**
   * Their variables.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * How long they may take, such as `10m`.
   *
   * @default - no limit
   */
  readonly timeout?: string;
}

/** What one step gives its kind's script. What is undefined is left out, or is an empty variable. */
export interface KindInputs {
  /**
   * What the step stands for on its machine, such as `the swap file /swapfile`. Two steps cannot have one subject, and a
   * step that leaves the code hands its subject to one that has it now.
   *
   * @default - any number of steps can be on a machine
   */
  readonly subject?: string;

  /**
   * Paths on the host that the step replaces with all that is below them, each with advice for whoever gives a set a file there. Synth refuses that.
   *
   * @default - none
   */
  readonly replaces?: Readonly<Record<string, string>>;

  /**
   * The script's variables, with names in capitals. They are not exported.
   *
   * @default - none
   */
  readonly settings?: Readonly<Record<string, KindValue | undefined>>;

  /**
   * More of those, which reach no state and no log. A preview has only their `digest_of`.
   *
   * @default - none
   */
  readonly secrets?: Readonly<Record<string, KindValue | undefined>>;

  /**
   * Files of up to 8 MiB each, by name, in the folder `$FILES`.
   *
   * @default - none
   */
  readonly files?: Readonly<Record<string, Content>>;

  /**
   * Trees by name. A preview has only their `digest_of`.
   *
   * @default - none
   */
  readonly folders?: Readonly<Record<string, KindFolder | undefined>>;

  /**
   * Commands by name. A preview does not have them.
   *
   * @default - none
   */
  readonly commands?: Readonly<Record<string, KindCommands | undefined>>;

  /**
   * Steps on the same host, by the name of the prop that gave them. The step waits for them, and `$NEWS` is `yes` if one has really changed.
   *
   * @default - none
   */
  readonly follows?: Readonly<Record<string, readonly RemoteStep[] | undefined>>;

  /**
   * Whether the script runs as root even without `sudo`, as it must to become another user.
   *
   * @default false
   */
  readonly asRoot?: boolean;
}

/** A kind of step, as a script and the props that it takes. */
export interface KindDefinition {
  /** A script for `sh` that defines `check` and `apply`, and perhaps `undo`, `heal`, `commit`, `remove` and `revoke`. */
  readonly script: Content;

  /** The type of each prop beyond `StepOptions`. Any other prop or type is refused. */
  readonly props: Readonly<Record<string, PropType>>;

  /** Gives the inputs, once the props have been checked. It may `refuse` them. */
  readonly inputs: () => KindInputs;

  /**
   * Stands for the script in the step's triggers, so that an edit of the script alone runs nothing.
   *
   * @default - the step checks the host again whenever the script changes
   */
  readonly revision?: string;

  /**
   * Steps that name the same lock never overlap on a machine.
   *
   * @default - it runs beside any other step
   */
  readonly lock?: string;

  /**
   * Whether a change could shut the login out, so that a new login must confirm it.
   *
   * @default false
   */
  readonly changesWayIn?: boolean;
}
