import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { BuiltInClient } from "../clients/built-in";
import type { Client, Route } from "../clients/client";
import { OpenSshClient } from "../clients/openssh";
import { refuse } from "../errors";
import { checkProps } from "../props/check";
import { checkAddress, checkSshOf } from "../provisioners/ssh-checks";
import { isBuiltIn, type SshOptions } from "../provisioners/ssh-options";
import { shellText, word } from "../shell/quote";
import { asWord, type Expression } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import { call, filledOrFailing, workspace } from "../terraform/functions";
import { idFor, sha256 } from "../terraform/ids";
import { ModuleStack } from "../terraform/module-stack";
import { knownOr, wasUnknownAtPlan } from "../terraform/plan-time";
import { Repetition } from "../terraform/repetition";
import { Local } from "../terraform/resource";
import { literal, type Piece, Text, text } from "../terraform/text";
import { type Host, loginOf, realHost } from "./host";
import { repetitionOf } from "./machines";
import { Owner } from "./owner";
import { Ready } from "./ready";

const targets = new StackFact(() => new Map<Host, Target>());

/** Each call of a module has the same paths as the others, as a workspace has. So to a host it is a state of its own. */
const workspaces = new StackFact((stack) =>
  stack instanceof ModuleStack
    ? knownOr(new Owner(stack, "cdktf-provision-call", Repetition.ONCE).name, "new")
    : asWord(call("sha1", workspace())),
);

/** A host as the steps of one stack see it: its machines, a client that reaches them, and their work folder. */
export class Target {
  /** The first step on a host adds the host's `ready` resource. */
  public static of(scope: Construct, given: Host): Target {
    const host = realHost(given);
    const known = targets.of(scope);
    if (!known.has(host)) known.set(host, new Target(TerraformStack.of(scope), host));
    return known.get(host)!;
  }

  public readonly repetition: Repetition;
  public readonly identity: Text;
  /** Whether this apply makes this machine, going by its identity. Nothing, if that is literal. */
  public readonly isJustMade?: Expression;
  public readonly ssh: SshOptions;
  public readonly client: Client;
  public readonly ready: Ready;
  /** With `removeOrphans`, its id tells this state's steps from those of others. */
  public readonly keeper?: Owner;
  private readonly workspace: Expression;
  private readonly addressToDial: string;

  private constructor(
    public readonly stack: TerraformStack,
    public readonly host: Host,
  ) {
    this.repetition = repetitionOf(host);
    const { address, identity, ssh, dependsOn, waitForCloudInit, removeOrphans, preview } = host;
    checkProps(host, "SshHostProps", { address, identity, ssh, dependsOn, waitForCloudInit, removeOrphans, preview });
    checkAddress("address", address);
    this.ssh = loginOf(host);
    checkSshOf(host, this.ssh);
    const sharedAddress = this.shared("address", address);
    this.identity = Text.of(identity === address ? sharedAddress : this.shared("identity", identity), "identity");
    this.addressToDial = addressToDial(host, sharedAddress);
    if (this.identity.known === undefined) {
      this.isJustMade = wasUnknownAtPlan(stack, idFor("made", host.node.path), this.repetition, this.identity);
    }
    this.workspace = workspaces.of(stack);
    const destination: Route = {
      address: sharedAddress,
      addressToDial: this.addressToDial,
      identity: this.identity,
      isJustMade: this.isJustMade,
      ssh: this.ssh,
      inboxLink: () => this.ready.inboxLink,
      share: (value) => new Local(stack, idFor("ssh", host.node.path), this.repetition, () => value).here,
    };
    this.client = isBuiltIn(this.ssh) ? new BuiltInClient(destination) : new OpenSshClient(destination);
    this.ready = new Ready(this);
    if (removeOrphans) this.keeper = new Owner(stack, `${idFor("orphans", host.node.path)}_keeper`, this.repetition);
  }

  /** Steps that name the same fleet do not take turns at the same time. */
  public get fleet(): string {
    return sha256(this.host.node.path).slice(0, 12);
  }

  /** Stands for this host in this stack. */
  public get tag(): string {
    return sha256(`${this.stack.node.path} ${this.host.node.path}`).slice(0, 12);
  }

  /** The words by which `runtime/engine/states.sh` knows this state. */
  public state(keeper: Piece = this.keeper?.name ?? "-", ready: Piece = this.ready.id): Text {
    return text`${this.tag} ${this.workspace} ${keeper} ${ready}`;
  }

  /** The client, for a feature that needs something handed back. */
  public openSshFor(feature: string): OpenSshClient {
    if (this.client instanceof OpenSshClient) return this.client;
    return refuse(`${feature} needs your own ssh. On ${this.host.node.path}, remove client: SshClient.BUILT_IN.`);
  }

  /** Shell that lets `as_root` answer sudo. */
  public get sudoPassword(): Text {
    const { sudoPassword } = this.ssh;
    if (sudoPassword == null) return text`sudo_password=\n`;
    return text`sudo_password=$(printf %s ${word(shellText(sudoPassword, "ssh.sudoPassword").base64)} | base64 -d)\n`;
  }

  /** What an error calls a step. Those that belong to no construct are the host's. */
  public pathOf(step: Construct): string {
    return (step === this.stack ? this.host : step).node.path;
  }

  /** Shell that lets a failure name the step and this machine. */
  public whereabouts(step: Construct): Text {
    const address = Text.of(this.addressToDial, "address");
    return text`whereabouts=${text`${this.pathOf(step)} has failed on ${address}`.base64}\n`;
  }

  /** For what can read nothing but the state. */
  public refuseSudoPassword(subject: string): void {
    if (this.ssh.sudoPassword == null) return;
    refuse(
      `${subject} cannot use ssh.sudoPassword, which would have to be stored in the state. Give the user NOPASSWD.`,
    );
  }

  /** A fleet's address often holds a list of them all, which Terraform would parse again at each use. */
  private shared(name: string, value: string): string {
    if (!this.repetition.key || literal(value) !== undefined) return value;
    return new Local(this.stack, idFor(name, this.host.node.path), this.repetition, () => value).here.toString();
  }
}

/** Not a precondition, which would fail every plan while a machine is stopped, even one with nothing to do there. */
function addressToDial(host: Host, address: string): string {
  const message = `${host.node.path}: the address is empty. ${host.emptyAddressHint ?? "Check where it comes from."}`;
  return literal(address) ?? filledOrFailing(address, message).toString();
}
