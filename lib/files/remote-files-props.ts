import type { FileSetOptions } from "../content/file-options";
import type { StepOptions } from "../steps/step-options";
import type { Delivery } from "./delivery";

/** A set of files on a host. */
export interface RemoteFilesProps extends StepOptions, FileSetOptions {
  /**
   * How the files travel.
   *
   * With `PER_FILE`, a plan shows a resource for each changed file, and a local folder is one. With `BUNDLE` it shows a
   * line for each changed path, or in a sequence only the member. A bundle is much faster for hundreds of files. Its
   * files over 1 MiB are sent only when they change, and the rest with every change: as one more upload if they add up
   * to over 16 MiB.
   *
   * The built-in client logs in for each upload, so synth warns past 100 in a stack.
   *
   * @default - `Delivery.PER_FILE`, and in a sequence always `Delivery.BUNDLE`
   */
  readonly delivery?: Delivery;

  /**
   * Commands that see the new files in place. If one fails, the old files are put back.
   *
   * @default - none
   */
  readonly validate?: readonly string[];

  /**
   * Commands to run once, after anything in the set changed. If they fail, the old files come back, and they run on those.
   *
   * Like `onChange` and `validate`, they run in the login folder, under the rules of `inline`. If you add or edit any
   * of those in a set that has run, it runs once though no file has changed.
   *
   * An undo runs the hooks as the last good apply had them. For a new set they run with its files gone, so write them
   * to succeed then. Under `removeOrphans`, they also run when the set's removal has taken anything.
   *
   * @default - none
   */
  readonly afterFiles?: readonly string[];

  /**
   * Whether every apply checks the files on the host and repairs them. Commands run only if something differed.
   *
   * The plan is then never empty.
   *
   * @default false
   */
  readonly enforce?: boolean;

  /**
   * Whether a plan shows changed text line by line. The text is then kept in the state.
   *
   * It also names the files inside a folder. Sensitive values, private or binary files, and files over 64 KiB show as
   * digests. Turning it on runs nothing. After a failed apply, the next plan shows the whole text as added.
   *
   * @default false
   */
  readonly showDiff?: boolean;
}
