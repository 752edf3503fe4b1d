import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { checkFlags, refuse, show } from "../errors";
import type { OnFailure } from "../provisioners/commands";
import { sshBlock } from "../provisioners/ssh-block";
import { checkAddress, checkSshOf } from "../provisioners/ssh-checks";
import type { SshOptions } from "../provisioners/ssh-options";
import { word, words } from "../shell/quote";
import { hostScript } from "../shell/scripts";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, isFilled, self } from "../terraform/functions";
import { idFor, sha256 } from "../terraform/ids";
import { Repetition } from "../terraform/repetition";
import { type Body, precondition, Resource } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { GuardedStep, type GuardedStepProps } from "./guarded-step";
import { type Host, isHost, loginOf } from "./host";

const WORK_FOLDER = ".cdktf-provision";
/** For scripts that cannot count on the work folder. Other users may be able to read them. */
export const PUBLIC_SCRIPT_PATH = text`./${WORK_FOLDER}-${self("id")}.sh`;

export interface StepProps extends Pick<GuardedStepProps, "type" | "triggers" | "dependsOn"> {
  /** @default - every machine */
  readonly repetition?: Repetition;
  /** Steps that name the same lock never overlap on a machine. Without one, a step excludes only its own repair. */
  readonly lock?: string;
  readonly onFailure?: OnFailure;
  /** Shell commands, in ASCII. They can use what `host/step.sh` defines, and must call `write_receipt`. */
  readonly script: () => Text;
}

const machines = new WeakMap<TerraformStack, Map<Host, Machine>>();

/** A host as the steps of one stack see it: logged in to, with a private work folder. */
export class Machine {
  /** The first step on a host adds the host's `ready` resource. */
  public static of(scope: Construct, host: Host): Machine {
    const stack = TerraformStack.of(scope);
    const known = machines.get(stack) ?? new Map<Host, Machine>();
    machines.set(stack, known);
    if (!known.has(host)) known.set(host, new Machine(stack, host));
    return known.get(host)!;
  }

  public readonly repetition: Repetition;
  public readonly identity: Text;
  public readonly ssh: SshOptions;
  /** Changes whenever the work folder may be new. */
  public readonly readyId: Expression;
  /** What to wait for before using the work folder. */
  public readonly ready: Dependency;
  private readonly cure: Resource;

  private constructor(
    stack: TerraformStack,
    public readonly host: Host,
  ) {
    this.repetition = repetitionOf(stack, host);
    checkAddress("address", host.address);
    checkFlags(host, ["waitForCloudInit"]);
    this.ssh = loginOf(host);
    checkSshOf(host, this.ssh);
    this.identity = Text.of(host.identity, "identity");

    const [scope, name] = TerraformStack.of(host) === stack ? [host, "ready"] : [stack, idFor("ready", host.node.path)];
    // One member's address would need quotes, which a door's name cannot have.
    const all =
      this.repetition.key &&
      new Resource(scope, `${name}_all`, { type: "terraform_data", repetition: Repetition.ONCE });
    const prepare = (): Body => remoteExec(this.readyScript(), this.connection(PUBLIC_SCRIPT_PATH));
    const guarded = new GuardedStep(scope, name, {
      type: "terraform_data",
      repetition: this.repetition,
      triggers: () => ({
        machine: this.identity,
        user: Text.of(this.ssh.user ?? "root", "ssh.user"),
        door: this.doorFolder,
        all: all?.get("id"),
      }),
      dependsOn: () => host.dependsOn ?? [],
      preconditions: [
        precondition(
          isFilled(host.address),
          text`${host.node.path}: the address is empty. ${host.emptyAddressHint ?? "Check where it comes from."}`,
        ),
      ],
      run: prepare,
      check: prepare,
    });
    this.cure = all ?? guarded.step;
    this.readyId = guarded.step.get("id");
    this.ready = guarded.last;
  }

  /** Adds a script that runs from the work folder, at least once for each set of triggers. */
  public addStep(scope: Construct, name: string, props: StepProps): GuardedStep {
    const provisioner = (id: Expression, script: Piece): Body =>
      remoteExec(
        stepScript(text`begin ${id} ${props.lock ?? id}\n${script}`),
        this.connection(this.inInbox(text`${self("id")}.sh`)),
        props.onFailure,
      );
    return new GuardedStep(scope, name, {
      type: props.type,
      repetition: props.repetition ?? this.repetition,
      triggers: props.triggers,
      dependsOn: () => [this.ready, ...props.dependsOn()],
      run: (id) => provisioner(id, props.script()),
      check: (id, repair) => {
        const message = text`this step was interrupted again. To finish it, run:\nterraform apply -replace=${word(repair)}`;
        return provisioner(id, text`fail ${word(message)}\n`);
      },
    });
  }

  /** A `file` provisioner that puts `source` or `content` in the inbox under this name. */
  public upload(name: Text, data: { source: Expression } | { content: Expression }): Body {
    return { file: { ...data, destination: this.inInbox(name), connection: this.connection() } };
  }

  private connection(scriptPath?: Text): Body {
    return { ...sshBlock(this.host.address, this.ssh), script_path: scriptPath };
  }

  /**
   * The inbox is reached through a door: a link whose name is the cure for a wiped work folder. When that happens, all
   * that Terraform shows is scp's complaint about this path.
   */
  private inInbox(name: Text): Text {
    return text`${WORK_FOLDER}/${this.doorFolder}/"${this.door}"/${name}`;
  }

  private get door(): string {
    const { address } = this.cure;
    return `if scp finds no such folder, run terraform apply -replace=${address.length < 170 ? address : "THE_READY_RESOURCE"} to repair`;
  }

  /** Keeps the door two levels down: an upload just under a missing folder would become a file of that name. */
  private get doorFolder(): string {
    return `door-${sha256(this.cure.address).slice(0, 8)}`;
  }

  private readyScript(): Text {
    // Terraform hands the path to scp as it is, quotes included, but to the shell as a word.
    const doors = words([this.doorFolder, this.door, `"${this.door}"`], "doors");
    const wait = this.host.waitForCloudInit === false ? "" : "wait_for_cloud_init\n";
    return text`${OPENING}${hostScript("common.sh", "ready.sh")}\nmake_work_folder ${doors}\n${wait}check_tools\nblock_blank\n`;
  }
}

const OPENING = '#!/bin/sh\nrm -f -- "$0"\nset -eu\nexec </dev/null\n';

/** A whole script for `remote-exec`, around commands that use `host/step.sh`. */
export function stepScript(commands: Text): Text {
  // The last line keeps the shell from running the subshell in its own process.
  return text`${OPENING}${hostScript("common.sh", "step.sh")}\n(\n${commands})\nexit $?\n`;
}

/** A secret would hide all the output. It is safe to unmark: the script is never shown, and deletes itself first. */
export function remoteExec(script: Text, connection: Body, onFailure?: OnFailure, when?: "destroy"): Body {
  const inline = [call("nonsensitive", script.expression)];
  return { "remote-exec": { inline, connection, on_failure: onFailure, when } };
}

/** How a step in `stack` repeats on this host. */
export function repetitionOf(stack: TerraformStack, host: Host): Repetition {
  if (!isHost(host)) {
    refuse(`host is ${show(host)} that is not a host. Give an SshHost, or a construct that implements Host.`);
  }
  const repetition = Repetition.of(host);
  if (repetition.key && TerraformStack.of(host) !== stack) {
    refuse(`the fleet ${host.node.path} is in another stack. Make an SshHost here, from its addresses and ids.`);
  }
  return repetition;
}
