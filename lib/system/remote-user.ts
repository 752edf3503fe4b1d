import type { Construct } from "constructs";
import { hostPath } from "../content/host-path";
import { refuse, within } from "../errors";
import { warnIfRewrittenAtBoot } from "../hosts/host";
import type { StepOptions } from "../steps/step-options";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import { wholeToken } from "../terraform/expression";
import { call, nameAfter } from "../terraform/functions";
import { literal, Text, text } from "../terraform/text";
import { type Claim, knownOf } from "./claims";
import { checkName, checkNames } from "./names";
import { systemMember } from "./system-step";

/** A user of a host. */
export interface RemoteUserProps extends StepOptions {
  /** The user's name. The primary group of a new user has the same. */
  readonly name: string;

  /**
   * Further groups, which must exist. The user leaves a group that is dropped from this list, and no other.
   *
   * @default - none
   */
  readonly groups?: readonly string[];

  /**
   * Whether a new user is a system account, with a low id and no home unless it needs one.
   *
   * @default false
   */
  readonly system?: boolean;

  /**
   * The home folder. It is made if it is missing. After a change, the old one's files stay where they are.
   *
   * @default - the system's choice
   */
  readonly home?: string;

  /**
   * The login shell, such as `/bin/bash`.
   *
   * @default - the system's choice
   */
  readonly shell?: string;

  /**
   * Public keys that may log in. They are kept in a marked block of `authorized_keys`, so other keys there stay.
   *
   * @default - none
   */
  readonly authorizedKeys?: readonly string[];
}

const ACCOUNT = /^\w[\w.@-]*$/;

/**
 * A user, made or updated. It is deleted only by `RemovalPolicy.DESTROY`, and only if this step made it.
 *
 * @example
 * ```ts
 * const app = new RemoteUser(stack, "app", { host, sudo: true, name: "app", system: true, groups: ["www-data"] });
 * site.addDirectory("/var/lib/app", { owner: app.name, folderMode: "0750" });
 * ```
 */
export class RemoteUser extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: RemoteUserProps,
  ) {
    super(scope, id, "RemoteUserProps", props);
    const { name, groups, system, home, shell, authorizedKeys } = props;
    this.member = within(this, () => {
      checkName("name", name, ACCOUNT, '"app"');
      checkNames("groups", groups, ACCOUNT, '"www-data"');
      if (home != null) hostPath(home, "folder");
      if (shell != null) hostPath(shell, "file");
      if (name === "root" && authorizedKeys?.length) {
        warnIfRewrittenAtBoot(this, props.host, "/root/.ssh/authorized_keys");
      }
      return systemMember(this, props, {
        script: "user.sh",
        helpers: ["files/edit.awk", "system/keys.awk"],
        // Packages make users too, and useradd does not wait long for its lock.
        lock: "packages",
        settings: { name, groups, system: Boolean(system), home, shell },
        files: { keys: keysOf(authorizedKeys ?? []).base64 },
        claims: claimsOf(props),
      });
    });
  }

  /** The user's name. Whatever uses it also waits until the user exists. */
  public get name(): string {
    return nameAfter(this.fqn, this.props.name);
  }
}

function claimsOf({ name, groups, home, shell, authorizedKeys }: RemoteUserProps): Claim[] {
  const claim = (kind: Claim[0], value: string | undefined): Claim => [kind, literal(name), value];
  const keys = knownOf(authorizedKeys).flatMap((key) => key?.split("\n").map((line) => line.trim()) ?? [undefined]);
  return [
    ...(shell == null ? [] : [claim("shell", literal(shell))]),
    ...(home == null
      ? []
      : [
          claim(
            "home",
            literal(home)
              ?.replace(/\/+/g, "/")
              .replace(/(.)\/$/, "$1"),
          ),
        ]),
    ...knownOf(groups).map((group) => claim("group", group)),
    ...keys.filter((key) => key !== "").map((key) => claim("key", key)),
  ];
}

function keysOf(keys: readonly string[]): Text {
  if (wholeToken(keys)) return text`${call("join", "\n", keys)}`;
  const lines = keys.map((key, i) => {
    // Reading a file of keys gives them with their line ends, and maybe a BOM.
    const known = literal(key)?.trim();
    if (known === undefined) return text`${call("trimspace", key)}`;
    if (known.includes("PRIVATE KEY") || !/(^|\s)(ssh-|ecdsa-|sk-)\S+ +\S/.test(known)) {
      refuse(`authorizedKeys[${i}] is not a public key. Give its text, like "ssh-ed25519 AAAA...".`);
    }
    return known.replaceAll("\r\n", "\n");
  });
  return Text.join(lines, "\n");
}
