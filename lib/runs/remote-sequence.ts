import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { within } from "../errors";
import { BaseHost } from "../hosts/base-host";
import { standFor } from "../hosts/host";
import { beginConstruct } from "../props/construct";
import type { SshOptions } from "../provisioners/ssh-options";
import type { RemoteSequenceProps } from "./remote-sequence-props";
import { Sequence } from "./sequence";

/**
 * Steps that change a machine together or not at all. Give it as the `host` of each: they are then its members, and run in
 * the order written. If one fails, those that have changed are undone, last first.
 *
 * @example
 * ```ts
 * const web = new RemoteSequence(stack, "web", { host, sudo: true, healthCheck: { inline: ["curl -fsS localhost"] } });
 * new RemotePackages(stack, "nginx", { host: web, install: ["nginx"] });
 * const config = new RemoteFiles(stack, "config", { host: web, files: { "/etc/nginx/conf.d/app.conf": Content.file("app.conf") } });
 * new RemoteService(stack, "service", { host: web, name: "nginx", restartOn: [config] });
 * ```
 */
export class RemoteSequence extends BaseHost implements ITerraformDependable {
  public readonly address: string;
  public readonly identity: string;
  public readonly ssh?: SshOptions;
  /** Files that its host writes anew at each boot. */
  public readonly rewrittenAtBoot?: readonly string[];
  private readonly sequence: Sequence;

  public constructor(scope: Construct, id: string, props: RemoteSequenceProps) {
    super(scope, id, { count: props?.host?.count, forEach: props?.host?.forEach });
    beginConstruct(this, "RemoteSequenceProps", props);
    this.sequence = within(this, () => new Sequence(this, props));
    const { host } = props;
    standFor(this, host);
    this.address = host.address;
    this.identity = host.identity;
    this.ssh = host.ssh;
    this.rewrittenAtBoot = host.rewrittenAtBoot;
    this.removeOrphans = host.removeOrphans;
    this.preview = host.preview;
  }

  /** Lets any resource name the sequence in `dependsOn`. */
  public get fqn(): string {
    return this.sequence.step.last.fqn;
  }
}
