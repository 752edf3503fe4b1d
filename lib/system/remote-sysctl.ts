import type { Construct } from "constructs";
import { refuse, within } from "../errors";
import { replaced, shellText } from "../shell/quote";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import type { StepOptions } from "../steps/step-options";
import { wholeToken } from "../terraform/expression";
import { call, mapEntries } from "../terraform/functions";
import { Text, text } from "../terraform/text";
import { type Claim, known, knownOf } from "./claims";
import { checkName, checkNames } from "./names";
import { systemMember } from "./system-step";

/** Settings and modules of a host's kernel. */
export interface RemoteSysctlProps extends StepOptions {
  /**
   * Values by key, such as `{ "vm.swappiness": "10" }`. They are set in this order.
   *
   * Write a key with dots and no wildcards, and a dot in an interface's name as a slash. Write a number as the kernel
   * prints it. Plans show the values, so give no secret.
   *
   * All steps share `/etc/sysctl.d/zz-cdktf-provision.conf`. Another value in `/etc/sysctl.conf` only gets a warning
   * under systemd, where it loses at boot. If one key makes the kernel change others, an undo puts back only those that
   * are named.
   *
   * @default - none
   */
  readonly settings?: Readonly<Record<string, string>>;

  /**
   * Modules to load first, since some keys exist only then.
   *
   * They are listed in `/etc/modules-load.d/cdktf-provision.conf`, as are those that keys of `nf_conntrack`,
   * `br_netfilter`, `ip_vs`, `sctp`, `mpls_router` and `sunrpc` need. Name any other whose keys you set, or a boot
   * cannot set them. One that is missing or blacklisted fails the step. A module is never unloaded.
   *
   * @default - none
   */
  readonly modules?: readonly string[];
}

/**
 * Kernel settings and modules, in force now and after each boot.
 *
 * @example
 * ```ts
 * new RemoteSysctl(stack, "kernel", {
 *   host,
 *   sudo: true,
 *   modules: ["br_netfilter"],
 *   settings: { "net.ipv4.ip_forward": "1", "net.bridge.bridge-nf-call-iptables": "1" },
 * });
 * ```
 */
export class RemoteSysctl extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteSysctlProps) {
    super(scope, id, "RemoteSysctlProps", props);
    const { settings, modules } = props;
    this.member = within(this, () => {
      if (settings == null && modules == null) refuse("there is nothing to do. Give settings or modules.");
      checkNames("modules", modules, /^\w[\w-]*$/, '"br_netfilter"');
      const token = wholeToken(settings);
      const entries = token ? [] : Object.entries(settings ?? {});
      entries.forEach(([key]) => checkName("the key", key, /^\w+(\.[\w@:+-][\w@:+/-]*)+$/, '"net.ipv4.ip_forward"'));
      const lines = token
        ? text`${call(
            "join",
            "",
            mapEntries(token, (key, value) => line(text`${key}`, text`${value}`).expression),
          )}`
        : Text.join(entries.map(([key, value]) => line(Text.of(key, "a key"), shellText(value, `settings.${key}`))));
      return systemMember(this, props, {
        script: "sysctl.sh",
        needs: ["a boot that applies sysctl.d"],
        lock: "kernel",
        touches: ["settings", token ? call("join", " ", call("keys", token)).toString() : entries.map(([key]) => key)],
        settings: { modules },
        files: { values: lines.base64 },
        claims: [
          ...knownOf(modules).map((name): Claim => ["module", name?.replaceAll("-", "_"), "loaded"]),
          ...(token ? [["setting", undefined, undefined] as const] : entries.map(claimOf)),
        ],
        disputes: { setting: "the value of" },
      });
    });
  }
}

function line(key: Text, value: Text): Text {
  return text`${replaced(text`${key} = ${value}`, "\n", " ")}\n`;
}

function claimOf([key, value]: [string, string]): Claim {
  const words = known(value)?.match(/[^ \t\r\n]+/g);
  return ["setting", known(key), words === undefined ? undefined : ["=", ...(words ?? [])].join(" ")];
}
