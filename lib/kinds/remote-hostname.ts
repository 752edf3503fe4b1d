import { Token } from "cdktf";
import type { Construct } from "constructs";
import { Content, refuse, RemoteKind, type StepOptions } from "../public";

/** What a machine calls itself. */
export interface RemoteHostnameProps extends StepOptions {
  /** Such as `web-1` or `web-1.example.com`: letters, digits, hyphens and dots, and at most 64 of them. */
  readonly name: string;
}

const HOST_NAME = /^(?=.{1,64}$)(?!.*(^|\.)-|.*-(\.|$))[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*$/i;

/**
 * The machine's name, which resolves on it, now and after each boot.
 *
 * @example
 * ```ts
 * new RemoteHostname(stack, "name", { host, sudo: true, name: "web-1" });
 * ```
 */
export class RemoteHostname extends RemoteKind {
  public constructor(scope: Construct, id: string, props: RemoteHostnameProps) {
    super(scope, id, props, {
      script: Content.file(`${__dirname}/../../runtime/kinds/scripted/hostname.sh`),
      revision: "1",
      // A set may be editing /etc/hosts.
      lock: "files",
      props: { name: "string" },
      inputs: () => {
        const { name } = props;
        if (!Token.isUnresolved(name) && !HOST_NAME.test(name ?? "")) {
          refuse(
            `name is ${JSON.stringify(name) ?? "missing"}. Give at most 64 letters, digits, hyphens and dots, such as "web-1".`,
          );
        }
        return { subject: "the host name", settings: { NAME: name } };
      },
    });
  }
}
