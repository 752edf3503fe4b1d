import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { Content } from "../content/content";
import { base64Of } from "../content/payload";
import { refuse, show, within } from "../errors";
import type { RemoteFiles } from "../files/remote-files";
import type { RollingOptions, StepOptions } from "../hosts/step-options";
import { beginConstruct } from "../props/construct";
import { call } from "../terraform/functions";
import type { Resource } from "../terraform/resource";
import { Text } from "../terraform/text";
import { checkName } from "./names";
import { addSystemStep } from "./system-step";

/** A service of systemd. */
export interface RemoteServiceProps extends StepOptions, RollingOptions {
  /** The unit's name, such as `app` or `backup.timer`. Without a suffix it is a `.service`. */
  readonly name: string;

  /**
   * The unit's text, for `/etc/systemd/system`. A BOM and CRLF line ends are removed.
   *
   * @default - the host has the unit already
   */
  readonly unit?: Content;

  /**
   * Sets on the same host. The service waits for them, and restarts once when any has really changed on its machine.
   *
   * @default - it restarts only for a new unit
   */
  readonly restartOn?: readonly RemoteFiles[];
}

/**
 * A systemd unit that is enabled and running. If it does not stay up for three seconds, the apply fails with its log.
 *
 * @example
 * ```ts
 * new RemoteService(stack, "app", { host, sudo: true, name: "app", unit: Content.file("app.service"), restartOn: [site] });
 * ```
 */
export class RemoteService extends Construct implements ITerraformDependable {
  private readonly last: Resource;

  public constructor(scope: Construct, id: string, props: RemoteServiceProps) {
    super(scope, id);
    beginConstruct(this, "RemoteServiceProps", props);
    const { name, unit, host } = props;
    const restartOn = props.restartOn ?? [];
    this.last = within(this, () => {
      checkName("name", name, /^\w[\w:.@\\-]*$/, '"app" or "backup.timer"');
      const sets = restartOn.map((set, i) => {
        if (set?.installation?.target.host === host) return set.installation;
        return refuse(`restartOn[${i}] is ${show(set)} that is not a set on this host. Give a RemoteFiles.`);
      });
      return addSystemStep(this, props, {
        script: "service.sh",
        settings: { name },
        files: { unit: unit && base64Of(Content.load(unit, "unit", "script")) },
        arguments: Text.join(
          sets.map((set) => set.id),
          " ",
        ),
        triggers: {
          sets: call(
            "join",
            " ",
            call(
              "sort",
              sets.map((set) => set.runId),
            ),
          ),
        },
        dependsOn: restartOn,
      });
    });
  }

  /** Lets any resource name the service in `dependsOn`. */
  public get fqn(): string {
    return this.last.fqn;
  }
}
