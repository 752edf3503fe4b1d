import type { OnFailure } from "../provisioners/commands";
import type { SshOptions } from "../provisioners/ssh-options";
import type { ScriptName } from "../shell/scripts";
import type { Expression } from "../terraform/expression";
import type { Body } from "../terraform/resource";
import type { Piece, Text } from "../terraform/text";
import type { InboxLink } from "./inbox-link";

/** Where a client connects. */
export interface Route {
  readonly address: string;
  /** The same, as an error where it is empty. For provisioners, which are evaluated only when they run. */
  readonly addressToDial: string;
  readonly identity: Text;
  /** Whether this apply makes the machine, so that what is known of its address is about another. */
  readonly isJustMade?: Expression;
  readonly ssh: SshOptions;
  readonly inboxLink: () => InboxLink;
  /** Has Terraform compute a value once for each machine, however many steps use it. */
  readonly share: (value: Expression) => Expression;
}

/** Shell for a host. */
export interface Script {
  /** The path of the construct, for the client's own errors. */
  readonly construct?: string;
  /** What an error calls it, in place of that, if it is more than the client can carry. */
  readonly subject?: Piece;
  /** The runtime's scripts that define what `commands` call. */
  readonly uses: readonly ScriptName[];
  /** In ASCII. They run in a subshell, with `set -eu`, in the login folder. */
  readonly commands: Text;
  /** Whether it may run before there is a work folder. It must then be short, and hold nothing private. */
  readonly isPublic?: boolean;
  /** Whether it changes nothing outside the work folder. */
  readonly isInert?: boolean;
  readonly onFailure?: OnFailure;
  /** The fleet in which it may ask for a turn: see `runtime/client/slots.sh`. */
  readonly fleet?: string;
  /** Files to put in the inbox first. */
  readonly uploads?: readonly Upload[];
  /** Whether it counts as run on a machine that does not answer. Only OpenSSH can tell. */
  readonly mayPassOver?: boolean;
  /** Whether this machine is held back, so that the script counts as run there. */
  readonly isHeld?: Expression;
  /** A short command without quotes, which such a machine runs in its place if it answers. */
  readonly whileHeld?: Text;
  /** The address of its resource, and that of the one without which it changes nothing. */
  readonly finisher?: string;
}

export interface Upload {
  readonly name: Text;
  readonly cargo: Cargo;
  /** Whether this machine gets it, unless all do. */
  readonly isHere?: Expression;
}

/** A local file, or text that Terraform builds. */
export type Cargo = { readonly file: Expression } | { readonly text: Expression };

/** What sets one script that runs on destroy apart from another. */
export interface DestroyOptions {
  /** The machines that leave take turns, at this `step`. */
  readonly turns?: { readonly fleet: string; readonly step: string; readonly batchSize: number };
  /** A machine that does not answer is passed over. Any other failure counts. */
  readonly ifAnswering?: {
    /** How long to keep trying to connect, in place of the host's own setting. */
    readonly timeout: string;
    /** Fails unless the script has done its work. */
    readonly proof: Script;
    /** The address of this instance of the resource. */
    readonly resource: Text;
  };
}

/** A way to reach one host. Each method returns provisioners, for a resource that is repeated as the host is. */
export interface Client {
  run(script: Script): Body[];

  /** Puts a file in the work folder's inbox. */
  upload(name: Text, cargo: Cargo, construct: string): Body[];

  /** A destroy-time provisioner may refer only to its own resource, which must keep `stored` as `input.ssh`. */
  onDestroy(script: Script, options: DestroyOptions): { stored: Body; provisioners: Body[] };
}
