import type { FileSetOptions } from "../content/file-options";
import type { StepOptions } from "../steps/step-options";
import type { Delivery } from "./delivery";

/** A set of files on a host. */
export interface RemoteFilesProps extends StepOptions, FileSetOptions {
  /**
   * How the files travel.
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
   * @default - none
   */
  readonly afterFiles?: readonly string[];

  /**
   * Whether every apply checks the files on the host and repairs them. Commands run only if something differed.
   *
   * @default false
   */
  readonly enforce?: boolean;

  /**
   * Whether a plan shows changed text line by line. The text is then kept in the state.
   *
   * @default false
   */
  readonly showDiff?: boolean;
}
