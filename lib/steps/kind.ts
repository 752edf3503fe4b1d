import type { Upload } from "../clients/client";
import type { NamedEntry } from "../content/file-set";
import type { OnFailure } from "../provisioners/commands";
import type { ScriptName } from "../shell/scripts";
import type { Body, ResourceType } from "../terraform/resource";
import type { Text } from "../terraform/text";
import type { CommandSettings } from "./command-list";
import type { Input, LeftOut } from "./input";
import type { RecordKind } from "./record";
import type { RemovalPolicy } from "./step-options";

/** What a kind of step says of itself, before it has any resource. */
export interface Kind {
  /** Its program first, then all that it runs. `run.sh` serves `onlyIf` and the health check. */
  readonly scripts: readonly ScriptName[];
  readonly records: RecordKind;
  readonly asRoot: boolean;
  /** Steps that name the same lock never overlap on a machine. */
  readonly lock?: string;
  /** Its default, if it can be removed at all. */
  readonly removalPolicy?: RemovalPolicy;
  /** Whether to run it again would do harm, as with a command. A sequence then records each success at once. */
  readonly runsOnce?: boolean;
  /** Whether its inputs say what it touches, so that a change to the way in is noticed. */
  readonly knowsWayIn?: boolean;
  /** How `onlyIf` and the health check run. */
  readonly commandSettings?: CommandSettings;
  /** @default - a `terraform_data` named "run" */
  readonly resource?: { readonly id: string; readonly type: ResourceType };
}

/** What one step of a kind does. */
export interface Work<Followed> {
  /**
   * They are in users' state. `machine`, `owner`, `set` and `uploads` say where it runs, and a sequence has its own. A
   * kind that gives `triggers`, even as undefined, sees to that prop itself.
   */
  triggers(): Body;
  inputs(): Input[];
  /** The same for a preview, if less will do. Nothing, if all of it must be left out. */
  preview?(isLeftOut: LeftOut): Input[] | undefined;
  /** What is known only during the apply. They may use the variables of `whereAndWhen`. */
  lateInputs?(): Input[];
  /** The paths that it has a say in, for people. */
  readonly entries?: readonly NamedEntry[];
  /** The user's commands, for people, if the library does not know the props that hold them. */
  readonly commands?: readonly (readonly string[])[];
  /** Files that are to be sent with the job, and not by resources of their own. */
  readonly uploads?: readonly Upload[];
  /** Steps that it waits for, and of whose real changes it is told. */
  readonly follows?: readonly Followed[];
  /** Those of them for which it only reloads. */
  readonly reloadsOn?: readonly Followed[];
  readonly onFailure?: OnFailure;
  /** For what runs once for the whole fleet: under which key, and whether it can tell by itself that it has. */
  readonly once?: { readonly key: Text; readonly canTell: boolean };
  /** How much of its job the host keeps: "nothing" if the kind's own records serve. By default, what drift and removal need. */
  readonly keeps?: "nothing" | "all";
  /** For a kind that keeps nothing, what its removal reads. */
  readonly removalSpec?: Text;
  /** Whether it gives what is to leave the code with it, even if it is not removed: keys, groups or edits. */
  readonly givesAccess?: boolean;
  /** Whether another's removal may take away what it wants. */
  readonly mayBeUndoneByRemovals?: boolean;
}
