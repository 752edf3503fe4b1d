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
   * The bastion's public key, or its CA's. The built-in client checks it from Terraform 1.16 on.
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
   * @default - none
   */
  readonly options?: Readonly<Record<string, string>>;

  /**
   * The password that sudo asks the user for. Give a token: a literal one is written beside `cdk.tf.json`.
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
   * The host's public key, or its CA's, such as `ecdsa-sha2-nistp256 AAAA...`. For the built-in client, pin the ECDSA key
   * if the host has one, because Terraform asks for that type first.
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
   * @default - none
   */
  readonly proxy?: ProxyOptions;
}

export function isBuiltIn({ client }: SshOptions): boolean {
  return client === SshClient.BUILT_IN;
}
