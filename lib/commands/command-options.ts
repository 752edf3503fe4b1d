import type { OnFailure } from "../provisioners/commands";
import type { MoveOptions } from "../steps/step-options";
import type { Dependency } from "../terraform/dependencies";

/** How commands run. */
export interface RunOptions extends MoveOptions {
  /**
   * Arguments for each script, or `$1` and on for `inline`. Other users of the machine can see arguments: pass secrets
   * in `environment`.
   *
   * @default - none
   */
  readonly arguments?: readonly string[];

  /**
   * Variables to add to the environment.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * The folder to run in. For a local command, a relative path starts at the folder where synth runs.
   *
   * @default - the login folder; for a local command, the stack's folder
   */
  readonly workingDirectory?: string;

  /**
   * Whether to run as root, through `sudo`.
   *
   * @default false
   */
  readonly sudo?: boolean;

  /**
   * The user to run as, by default in that user's home. The login user gets there by way of root, through `sudo`.
   *
   * Meanwhile its text and environment are in `/tmp`, in files that only that user can read.
   *
   * @default - the login user, or root with `sudo`
   */
  readonly user?: string;

  /**
   * How long each attempt may take, such as `10m`. After that, it is stopped with every process of its group.
   *
   * It needs `setsid`, `perl` or `bash`, and sends `TERM` and then `KILL`.
   *
   * @default - no limit
   */
  readonly timeout?: string;

  /**
   * How many more times to try after a failure. The pauses between double, from 1 s to 30 s.
   *
   * @default 0
   */
  readonly retries?: number;

  /**
   * The program that is given the script as a file, such as `["python3", "-u"]`.
   *
   * @default - the script's `#!` line, or else `sh -e`
   */
  readonly interpreter?: readonly string[];

  /**
   * Values that make the command run again when they change. Only their digest is stored.
   *
   * @default - it runs again when its text, what it runs with or as, or the machine changes
   */
  readonly triggers?: Readonly<Record<string, unknown>>;

  /**
   * Runs on only this machine of the host's fleet, named by its index or key.
   *
   * @default - every machine
   */
  readonly onlyOn?: number | string;

  /**
   * What to wait for; for a step on a fleet, on all its machines. This only orders: a change there runs nothing here.
   *
   * @default - only the host
   */
  readonly dependsOn?: readonly Dependency[];
}

/** What remote and local commands have in common. */
export interface CommandOptions extends RunOptions {
  /**
   * Commands that say whether the work is already done. If they succeed, the command is skipped. They run in `sh`, with
   * the same user, environment and folder.
   *
   * With a status of 1 to 125, the command runs. A higher one, bad syntax or a timeout fails the step, so ask for a
   * program with `command -v`. A health check that is owed runs even if the command is skipped.
   *
   * @default - none
   */
  readonly unless?: readonly string[];

  /**
   * Whether a plan shows changed commands line by line. Their text is then kept in the state.
   *
   * @default false
   */
  readonly showDiff?: boolean;

  /**
   * What to do when it fails.
   *
   * With `"continue"` it counts as done. In a sequence, only this member is then undone, and the rest go on.
   *
   * @default "fail"
   */
  readonly onFailure?: OnFailure;

  /**
   * Commands to run on `terraform destroy`, and before the machine is replaced or leaves its fleet; not when the command
   * runs again. They run in `sh`, with the same environment, folder and `sudo`.
   *
   * They do not run when the command is deleted from the code, or if it never succeeded. If a resource with
   * `createBeforeDestroy` depends on the command, Terraform skips them at a replacement, and synth warns.
   *
   * For a remote command, the host keeps them with their environment, so neither is in the state. To correct them,
   * apply once with the machine unchanged. A machine that has lost them prints a notice.
   *
   * - They log in as the last apply did, which must be by `privateKeyPath` or the agent. To give a new `hostKey`, first
   *   apply once with the old `identity`.
   * - A host that is down fails the destroy after `ssh.timeout`, unless `onDestroyFailure` says otherwise.
   * - Where the command takes turns, so do they, with no health check, and singly if `batchSize` is a token. The first
   *   failure stops the rest.
   *
   * For a local command, the values of tokens in them and their environment are stored in the state, so sensitive ones
   * are refused.
   *
   * @default - none
   */
  readonly onDestroy?: readonly string[];

  /**
   * What to do when `onDestroy` fails, or its host is down.
   *
   * @default - as `onFailure`
   */
  readonly onDestroyFailure?: OnFailure;
}
