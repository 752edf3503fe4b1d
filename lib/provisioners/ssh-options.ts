/** The program that connects to a host. Switching between the two runs nothing again. */
export enum SshClient {
  /** Terraform's own, for where there is no `ssh`. It verifies no host without `hostKey`, gives no turns and confirms no login. */
  BUILT_IN = "built-in",

  /** Your own `ssh`, 8.4 or later. It reads your configuration, verifies hosts, and logs in once for each apply. */
  OPENSSH = "openssh",
}

/** How to prove who you are. With none of these, the SSH agent is used. */
export interface SshCredentials {
  /**
   * The user to log in as.
   *
   * A machine keeps records for each login. So under a new user, each lone set runs with all its hooks, and no longer
   * removes what it made before. A sequence fails, and says how to go on. Another lone step does not run again, unless
   * it has drift or removal.
   *
   * Give it even if your ssh configuration has it, since Terraform cannot see that. Without it, a plan shows
   * `user = "root"`, though the alias's `User` logs in. If that changes, the plan is empty and the next step finds no
   * work folder: then replace the host's `ready`, or `ready_all` on a fleet.
   *
   * @default "root"; for a bastion, the host's user
   */
  readonly user?: string;

  /**
   * The SSH port.
   *
   * @default 22
   */
  readonly port?: number;

  /**
   * The text of a private key without a passphrase. Give a token: a literal key is written into `cdk.tf.json`.
   *
   * @default - none
   */
  readonly privateKey?: string;

  /**
   * A private key on the machine that runs Terraform, read at apply. `~` is expanded, and a relative path starts at the
   * folder where synth runs.
   *
   * For a key with a passphrase, use the agent.
   *
   * @default - none
   */
  readonly privateKeyPath?: string;

  /**
   * The text of a certificate for the private key.
   *
   * @default - none
   */
  readonly certificate?: string;

  /**
   * The user's password. Give a token: a literal password is written into `cdk.tf.json`.
   *
   * @default - none
   */
  readonly password?: string;
}

/** A jump host. Without credentials of its own, it is offered the host's. */
export interface BastionOptions extends SshCredentials {
  /** The bastion's IPv4 address, IPv6 address or name. */
  readonly address: string;

  /**
   * The bastion's public key, or its CA's. The built-in client is reported to check it from Terraform 1.16 on.
   *
   * @default - as for a host without `hostKey`
   */
  readonly hostKey?: string;
}

/** An HTTP proxy that takes `CONNECT`. */
export interface ProxyOptions {
  /** The proxy's address or name. */
  readonly address: string;

  /** The proxy's port. */
  readonly port: number;

  /**
   * How to speak to the proxy.
   *
   * @default "http"
   */
  readonly scheme?: "http" | "https";

  /**
   * The user name for the proxy.
   *
   * @default - none
   */
  readonly user?: string;

  /**
   * The password for the proxy.
   *
   * @default - none
   */
  readonly password?: string;
}

/** How to log in to a host over SSH. */
export interface SshOptions extends SshCredentials {
  /**
   * The program that connects.
   *
   * With OpenSSH, a machine's steps share one connection. A change of the login's groups, a reboot and a confirmed
   * change take a new one. A connection that hangs is given up after 40 seconds. After a refused login the tries slow
   * to one in 12 seconds, since sshd 9.8 shuts out a client that keeps failing. The server may be OpenSSH or Dropbear.
   *
   * @default SshClient.OPENSSH
   */
  readonly client?: SshClient;

  /**
   * An `ssh_config` file. A relative path starts at the folder where synth runs.
   *
   * @default - your own, and the system's
   */
  readonly configFile?: string;

  /**
   * Keywords of `ssh_config` with their values, such as `{ ProxyJump: "gate" }`.
   *
   * It takes any but those that control the shared connection, and `LogLevel`, which stays `INFO` since the cause of a
   * failed login is read from it. AES-GCM is the first cipher, being faster for large files, unless you give `Ciphers`.
   * The agent is forwarded only with `ForwardAgent`.
   *
   * @default - none
   */
  readonly options?: Readonly<Record<string, string>>;

  /**
   * The password that sudo asks the user for. Give a token: a literal one is written beside `cdk.tf.json`.
   *
   * A sensitive variable is in no state, log or argument list. Drift, previews and removals can read only the state, so
   * synth refuses them on a step that needs the password. `onDestroy` works only with a literal one. It does not answer
   * a `sudo` inside your own commands.
   *
   * @default - sudo must not ask for one
   */
  readonly sudoPassword?: string;

  /**
   * Whether to use the SSH agent. The built-in client also forwards the agent to the host whenever it uses it.
   *
   * @default - true, unless a key or a password is given
   */
  readonly agent?: boolean;

  /**
   * The agent's key to try first, by its comment or its path.
   *
   * @default - the agent's order
   */
  readonly agentIdentity?: string;

  /**
   * The host's public key, or its CA's, such as `ssh-ed25519 AAAA...`. No other is accepted.
   *
   * Without it, OpenSSH remembers keys in `$XDG_STATE_HOME/cdktf-provision/known-hosts`, by default under
   * `~/.local/state`. If your configuration sets `StrictHostKeyChecking` to `yes` or `no`, that and your own known
   * hosts apply instead.
   *
   * The built-in client asks for an ECDSA key first, so give it what `ssh-keyscan -t ecdsa HOST` prints, without the
   * name. With a bastion it wants keys for both hops or neither, and Terraform 1.15 checks both against the host's.
   *
   * @default - OpenSSH goes by your known hosts, and remembers the key of each `identity`; the built-in client verifies nothing
   */
  readonly hostKey?: string;

  /**
   * How long to keep trying to connect, such as `30s` or `2m`.
   *
   * @default "5m"
   */
  readonly timeout?: string;

  /**
   * A jump host.
   *
   * @default - none
   */
  readonly bastion?: BastionOptions;

  /**
   * An HTTP proxy.
   *
   * OpenSSH reaches an `http` proxy through `bash`, and an `https` one through OpenSSL 1.1 or later. LibreSSL, as on
   * macOS, is refused.
   *
   * @default - none
   */
  readonly proxy?: ProxyOptions;
}

export function isBuiltIn({ client }: SshOptions): boolean {
  return client === SshClient.BUILT_IN;
}
