import type { OnFailure } from "../provisioners/commands";
import type { Dependency } from "../terraform/dependencies";

/** What remote and local commands have in common. */
export interface CommandOptions {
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
   * Whether to run as root through `sudo -n`.
   *
   * @default false
   */
  readonly sudo?: boolean;

  /**
   * The program that is given the script as a file, such as `["python3", "-u"]`.
   *
   * @default - the script's `#!` line, or else `sh -e`
   */
  readonly interpreter?: readonly string[];

  /**
   * Values that make the command run again when they change. Only their digest is stored.
   *
   * @default - it runs again when the command, its options or the machine change
   */
  readonly triggers?: Readonly<Record<string, unknown>>;

  /**
   * What to do when it fails.
   *
   * @default "fail"
   */
  readonly onFailure?: OnFailure;

  /**
   * Commands to run on `terraform destroy`, and before the machine is replaced or leaves its fleet; not when the command
   * runs again. They run in `sh`, with the same environment, folder and `sudo`.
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
