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
import { type Claim, known, knownOf } from "./claims";
import { ACCOUNT, checkId, checkName, checkNames } from "./names";
import { systemMember } from "./system-step";

/** A user of a host. */
export interface RemoteUserProps extends StepOptions {
  /**
   * The user's name.
   *
   * A new name is a new user. The old account stays, without the keys and groups that the step gave.
   */
  readonly name: string;

  /**
   * The user's id. After a change, files outside the home keep the old one.
   *
   * It cannot change while the user has processes. It is refused if another user has it, or it still owns the home of
   * one that is gone. An undo gives the old id to every file in the home that has the new one.
   *
   * @default - the system's choice
   */
  readonly uid?: number;

  /**
   * The group of the user's new files, which must exist.
   *
   * @default - a new user gets a group of the same name
   */
  readonly primaryGroup?: string;

  /**
   * The full name or a description, on one line and with no colon.
   *
   * @default - left as it is
   */
  readonly comment?: string;

  /**
   * The password, as `openssl passwd -6` hashes it, or `"*"` for none. Pass it as a sensitive variable.
   *
   * A plain password, or a hash that is cut short, is refused. A locked account gets it, and stays locked. It is in no
   * argument list, output or preview. With `detectDrift` or `RemovalPolicy.DESTROY`, the host keeps a copy in the work
   * folder.
   *
   * @default - left as it is; a new user has none
   */
  readonly passwordHash?: string;

  /**
   * Further groups, which must exist. The user leaves a group that is dropped from this list, if the
   * library added it.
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
   * It may not lie behind a link that a user other than root can change.
   *
   * @default - the system's choice
   */
  readonly home?: string;

  /**
   * The login shell, such as `/bin/bash`.
   *
   * One that the host lacks is only a warning, since a later step may install it.
   *
   * @default - the system's choice
   */
  readonly shell?: string;

  /**
   * Public keys that may log in. They are kept in a marked block of `authorized_keys`, so other keys there stay.
   *
   * sshd takes any line that lets a key in. So a line outside the block goes too if you drop its key, or list it with
   * other options, unless Terraform logs in with it. No set may purge or replace that file.
   *
   * For sshd's sake, a password field of only `!` becomes `*`, and `~/.ssh` is closed to other writers, even after an
   * undo. The step fails if a key is cut short, sshd does not read that file, the account has expired or is locked
   * without PAM, anyone can write to the home, or the user cannot write to `~/.ssh`.
   *
   * @default - none
   */
  readonly authorizedKeys?: readonly string[];

  /**
   * Whether `authorized_keys` loses every key that no step lists. It is refused if the login's own key would go.
   *
   * It learns the login's key from the journal, `/var/log/auth.log`, `/var/log/secure` or sshd's `ExposeAuthInfo yes`.
   * Where none tells, it drops no key of the login's own user. It is refused while sshd also reads an
   * `authorized_keys2` that has anything in it. A removal does not bring dropped keys back.
   *
   * @default false
   */
  readonly exclusiveKeys?: boolean;

  /**
   * Whether the user is deleted, whoever made it. Its home stays.
   *
   * Its files keep the old id, which no step gives to another user while the home is there. Root and the login's own
   * user are refused. A user that has processes is not deleted: its account expires, and the step fails.
   * `chage -E -1 NAME` opens it again.
   *
   * @default false
   */
  readonly absent?: boolean;
}

const DETAILS = [
  ...(["uid", "primaryGroup", "comment", "passwordHash", "groups"] as const),
  ...(["system", "home", "shell", "authorizedKeys", "exclusiveKeys"] as const),
];

/** `runtime/kinds/system/password.sh` has the same, for tokens. */
const HASH =
  /^(\*|\$(1\$[!-9;-~]*\$[./\w]{22}|(5|7|g?y)\$[!-9;-~]*\$[./\w]{43}|6\$[!-9;-~]*\$[./\w]{86}|2[abxy]\$\d\d\$[./\w]{53}))$/;

const DISPUTES = {
  user: "whether to have the user",
  uid: "the id of",
  "primary-group": "the primary group of",
  comment: "the comment of",
  password: "the password of",
};

/**
 * A user, made or updated. When it leaves a sequence, or a host with `removeOrphans`, its keys and groups
 * go. It is deleted by `absent`, or by `RemovalPolicy.DESTROY` if this step made it.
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
    const { name, groups, system, home, shell, authorizedKeys, uid, primaryGroup, comment, absent } = props;
    this.member = within(this, () => {
      checkName("name", name, ACCOUNT, '"app"');
      checkNames("groups", groups, ACCOUNT, '"www-data"');
      checkId("uid", uid);
      if (primaryGroup != null) checkName("primaryGroup", primaryGroup, ACCOUNT, '"ops"');
      if (comment != null) checkName("comment", comment, /^[^:\p{Cc}]*$/u, '"Ada Lovelace", with no colon');
      const detail = absent && DETAILS.find((prop) => props[prop] != null && props[prop] !== false);
      if (detail) refuse(`absent cannot go together with ${detail}. Keep one.`);
      const hash = props.passwordHash == null ? undefined : hashOf(props.passwordHash);
      if (home != null) hostPath(home, "folder");
      if (shell != null) hostPath(shell, "file");
      if (name === "root" && authorizedKeys?.length) {
        warnIfRewrittenAtBoot(this, props.host, "/root/.ssh/authorized_keys");
      }
      return systemMember(this, props, {
        script: "user.sh",
        needs: ["useradd and groupadd"],
        helpers: ["kinds/files/edit.awk", "kinds/system/keys.awk"],
        // Packages make users too, and useradd does not wait long for its lock.
        lock: "packages",
        touches: ["user", name],
        settings: { name, groups, system: Boolean(system), home, shell },
        optionalSettings: {
          uid,
          primary_group: primaryGroup,
          comment,
          password_digest: hash?.digest.withTokens,
          exclusive_keys: props.exclusiveKeys || undefined,
          absent: absent || undefined,
        },
        files: { keys: keysOf(authorizedKeys ?? []).base64 },
        secretFiles: { password: hash?.base64 },
        checks: {
          "group-names": knownOf(groups).includes(undefined) ? text`${call("join", "\n", groups)}` : undefined,
        },
        givesAccess: !props.absent,
        claims: claimsOf(props, hash),
        disputes: DISPUTES,
      });
    });
  }

  /** The user's name. Whatever uses it also waits until the user exists. */
  public get name(): string {
    return nameAfter(this, this.props.name);
  }
}

function hashOf(given: string): Text {
  const hash = known(given)?.trim();
  if (hash === undefined) return text`${call("trimspace", given)}`;
  if (HASH.test(hash)) return text`${hash}`;
  return refuse('passwordHash is not a whole hash. Make one with "openssl passwd -6", or give "*" for no password.');
}

function claimsOf(props: RemoteUserProps, hash: Text | undefined): Claim[] {
  const { name, groups, home, shell, authorizedKeys, uid, primaryGroup, comment } = props;
  const claim = (kind: Claim[0], value: string | undefined): Claim => [kind, known(name), value];
  const ifGiven = (kind: string, value?: string | number): Claim[] =>
    value == null ? [] : [claim(kind, known(value))];
  const keys = knownOf(authorizedKeys).flatMap((key) => key?.split("\n").map((line) => line.trim()) ?? [undefined]);
  return [
    claim("user", props.absent ? "absent" : "exists"),
    ...ifGiven("uid", uid),
    ...ifGiven("primary-group", primaryGroup),
    ...ifGiven("comment", comment == null ? undefined : `"${comment}"`),
    ...ifGiven("password", hash?.digest.withTokens),
    ...ifGiven("shell", shell),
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
    const given = literal(key)?.trim();
    if (given === undefined) return text`${call("trimspace", key)}`;
    if (given.includes("\0")) refuse(`authorizedKeys[${i}] was read from a file in UTF-16. Save that as UTF-8.`);
    if (/(ssh|ecdsa|sk)-\S+[^\S \t\r\n]/.test(given)) {
      refuse(`authorizedKeys[${i}] has a no-break space, as from a web page or a chat. Type a plain one.`);
    }
    if (given.includes("PRIVATE KEY") || !/(^|\s)(ssh-|ecdsa-|sk-)\S+ +\S/.test(given)) {
      refuse(`authorizedKeys[${i}] is not a public key. Give its text, like "ssh-ed25519 AAAA...".`);
    }
    return given.replaceAll("\r\n", "\n");
  });
  return Text.join(lines, "\n");
}
