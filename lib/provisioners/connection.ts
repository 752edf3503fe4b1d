import { type IResolveContext, Lazy, type SSHProvisionerConnection, type WinrmProvisionerConnection } from "cdktf";
import { checkOneOf, refuse, show, warn, within } from "../errors";
import { checkProps } from "../props/check";
import { valueOf } from "../terraform/expression";
import type { Body } from "../terraform/resource";
import { literal, Text } from "../terraform/text";
import { blockOf, sshBlock } from "./ssh-block";
import { checkAddress, checkDuration, checkPort, checkSsh } from "./ssh-checks";
import { SshClient, type SshOptions } from "./ssh-options";

/** An SSH `connection` block. */
export interface SshConnectionOptions extends Omit<SshOptions, "client" | "configFile" | "options" | "sudoPassword"> {
  /** The IPv4 address, IPv6 address or name to connect to. Often `Provisioner.self(...)`. */
  readonly host: string;

  /**
   * Where `remote-exec` puts its script. The folder must exist. `%RAND%` becomes a random number.
   *
   * @default - a random name in the login folder, since `/tmp` is often noexec; Terraform's own default on Windows
   */
  readonly scriptPath?: string;

  /**
   * The host's kind of system.
   *
   * @default "unix"
   */
  readonly targetPlatform?: "unix" | "windows";
}

/** A WinRM `connection` block. */
export interface WinrmConnectionOptions {
  /** The address or name to connect to. */
  readonly host: string;

  /**
   * The user to log in as.
   *
   * @default "Administrator"
   */
  readonly user?: string;

  /**
   * The user's password.
   *
   * @default - none
   */
  readonly password?: string;

  /**
   * The WinRM port.
   *
   * @default - 5985, or 5986 with `https`
   */
  readonly port?: number;

  /**
   * How long to keep trying to connect, such as `30s` or `2m`.
   *
   * @default "5m"
   */
  readonly timeout?: string;

  /**
   * Where `remote-exec` puts its script.
   *
   * @default - Terraform's own
   */
  readonly scriptPath?: string;

  /**
   * Whether to use HTTPS.
   *
   * @default false
   */
  readonly https?: boolean;

  /**
   * Whether to accept a certificate that cannot be verified.
   *
   * @default false
   */
  readonly insecure?: boolean;

  /**
   * Whether to use NTLM in place of basic authentication.
   *
   * @default false
   */
  readonly useNtlm?: boolean;

  /**
   * The text of the CA certificate to verify against.
   *
   * @default - the system's
   */
  readonly cacert?: string;
}

const OPTIONS = Symbol("cdktf-provision/connection-options");

/**
 * Typed `connection` blocks for any `TerraformResource`.
 *
 * @example
 * ```ts
 * instance.connection = Connection.ssh({
 *   host: Provisioner.self("public_ip"),
 *   user: "ubuntu",
 *   privateKeyPath: "~/.ssh/id_ed25519",
 * });
 * ```
 */
export class Connection {
  /** A connection over SSH. */
  public static ssh(options: SshConnectionOptions): SSHProvisionerConnection {
    return within("Connection.ssh", () => {
      checkProps("Connection.ssh", "SshConnectionOptions", options);
      const { host, scriptPath, targetPlatform } = options;
      checkAddress("host", host);
      checkOneOf("targetPlatform", targetPlatform ?? undefined, ["unix", "windows"]);
      const isWindows = targetPlatform === "windows";
      if (!isWindows) checkScriptPath(literal(scriptPath));
      const warnings = checkSsh({ ...options, client: SshClient.BUILT_IN });
      const block = {
        ...asArguments(sshBlock(host, options)),
        ...asArguments(
          blockOf({
            script_path: scriptPath ?? (isWindows ? undefined : "./.terraform-%RAND%.sh"),
            target_platform: targetPlatform,
          }),
        ),
        // A helper has no construct, so its warnings wait until a stack resolves it.
        host: Lazy.stringValue({
          produce: ({ scope }: IResolveContext) => {
            warnings.forEach((warning) => warn(scope, warning));
            return valueOf(host).toString();
          },
        }),
      };
      Object.defineProperty(block, OPTIONS, { value: options });
      return block as SSHProvisionerConnection;
    });
  }

  /** A connection over WinRM. */
  public static winrm(options: WinrmConnectionOptions): WinrmProvisionerConnection {
    return within("Connection.winrm", () => {
      checkProps("Connection.winrm", "WinrmConnectionOptions", options);
      const { host, user, password, port, timeout, scriptPath, https, insecure, useNtlm, cacert } = options;
      checkAddress("host", host);
      checkPort("port", port);
      checkDuration("timeout", timeout);
      const settings = { user, password, timeout, https, insecure, cacert, script_path: scriptPath, use_ntlm: useNtlm };
      const block = blockOf({ ...settings, port: port ?? (https === true ? 5986 : undefined) });
      return { ...asArguments(block), type: "winrm", host: valueOf(host).toString() };
    });
  }

  private constructor() {}
}

/** What `Connection.ssh` made this block from, if it did. */
export function sshOptionsOf(block: object | undefined): SshConnectionOptions | undefined {
  return (block as { [OPTIONS]?: SshConnectionOptions } | undefined)?.[OPTIONS];
}

/** A block in the form that CDKTF's resources take. */
export function asArguments(block: Body): Body {
  return Object.fromEntries(
    Object.entries(block).map(([key, value]) => [key, value instanceof Text ? value.argument : value]),
  );
}

function checkScriptPath(path: string | undefined): void {
  if (path === undefined || (path.includes("/") && /^[\w%./-]+$/.test(path))) return;
  refuse(
    `scriptPath ${show(path)} needs a slash, and can have no "~", spaces or quotes. Write it like "./setup-%RAND%.sh".`,
  );
}
