import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import type { Client } from "../clients/client";
import { InboxLink } from "../clients/inbox-link";
import { OpenSshClient, refusalOnWindows } from "../clients/openssh";
import type { SshOptions } from "../provisioners/ssh-options";
import { words } from "../shell/quote";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, conditional, self } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { refuseAtPlan } from "../terraform/refusals";
import { Repetition } from "../terraform/repetition";
import { type Body, Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import { refusalOfNewAddress } from "./address-guard";
import { GuardedStep } from "./guarded-step";
import type { Host } from "./host";

/** What it takes to log in to a host's machines. */
export interface Login {
  readonly stack: TerraformStack;
  readonly host: Host;
  readonly repetition: Repetition;
  readonly identity: Text;
  readonly isJustMade?: Expression;
  readonly ssh: SshOptions;
  readonly client: Client;
}

/** The first step on a machine: it waits for sshd and cloud-init, and makes the work folder. */
export class Ready {
  /** Changes whenever the work folder may be new. */
  public readonly id: Expression;
  /** What to wait for before using the work folder. */
  public readonly done: Dependency;
  /** The names of the steps that take turns. A machine that gets a new work folder is new to them all. */
  public readonly turns: (() => string)[] = [];
  private readonly repairAddress: Resource;

  public constructor(private readonly login: Login) {
    const { stack, host, repetition, ssh, identity } = login;
    const [scope, name]: [Construct, string] =
      TerraformStack.of(host) === stack ? [host, "ready"] : [stack, idFor("ready", host.node.path)];
    // One member's address would need quotes, which the name of the inbox's link cannot have.
    const all =
      repetition.key && new Resource(scope, `${name}_all`, { type: "terraform_data", repetition: Repetition.ONCE });
    const refusers = Object.entries({
      windows: login.client instanceof OpenSshClient ? refusalOnWindows(host.node.path) : undefined,
      address: refusalOfNewAddress(scope, `${name}_address`, login),
    }).flatMap(([about, refusal]) =>
      refusal ? refuseAtPlan(stack, idFor(`${about}_refusal`, host.node.path), refusal) : [],
    );
    const guarded = new GuardedStep(scope, name, {
      type: "terraform_data",
      repetition,
      triggers: () => ({
        machine: identity,
        user: Text.of(ssh.user ?? "root", "ssh.user"),
        door: this.inboxLink.folder,
        all: all?.get("id"),
      }),
      dependsOn: () => [...(host.dependsOn ?? []), ...new Set(refusers.map((refuser) => refuser()))],
      run: () => [...this.recognize(), ...this.prepare()],
      repair: () => this.prepare(),
      check: () => this.prepare(),
    });
    this.repairAddress = all ?? guarded.step;
    this.id = guarded.step.get("id");
    this.done = guarded.last;
  }

  public get inboxLink(): InboxLink {
    return new InboxLink(this.repairAddress.fullAddress);
  }

  /** A machine that was ready before, under the same identity, is new to no step, whatever its work folder says. */
  private recognize(): Body[] {
    const { client } = this.login;
    if (!this.turns.length || !(client instanceof OpenSshClient)) return [];
    const machine = call("jsonencode", [self("triggers_replace.door"), self("triggers_replace.machine")]);
    return client.ifReturning(machine, this.repairAddress.get("id"), {
      uses: ["ready.sh"],
      commands: this.noteIfNew([]),
    });
  }

  private noteIfNew(turns: string[]): Text {
    const { host, identity, isJustMade } = this.login;
    const sort = host.makesMachines && isJustMade ? conditional(isJustMade, "made", "new") : "new";
    return text`note_if_new ${this.inboxLink.folder} ${identity.base64.digest} ${sort} ${words(turns, "turns")}\n`;
  }

  private prepare(): Body[] {
    const { inboxLink: link, login } = this;
    const commands = Text.join([
      this.noteIfNew(this.turns.map((name) => name())),
      text`make_work_folder ${words([link.folder, ...link.names], "links")}\n`,
      login.host.waitForCloudInit === false ? "" : "wait_for_cloud_init\n",
      "check_tools\n",
    ]);
    return login.client.run({ construct: login.host.node.path, uses: ["ready.sh"], commands, isPublic: true });
  }
}
