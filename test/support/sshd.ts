import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import type { Lab } from "./lab";
import { attempt, freePort, type Running } from "./process";
import { shellFolder, SHELLS } from "./shells";
import { tool } from "./tools";

export interface SshdOptions {
  address?: string;
  port?: number;
  /** The private key to let in. */
  key?: string;
  /** More lines for sshd_config. */
  config?: string[];
  /** Folders to put first on the PATH of a session. */
  path?: string[];
}

// Where it can, sshd runs as the only user of a user namespace: root's sshd would want a system account, and anyone
// else's would start in their real home. Otherwise a forced command moves each session.
const NAMESPACE = ["-Um", "--map-user=1000", "--map-group=1000", "--keep-caps"];
const inNamespace = spawnSync("unshare", [...NAMESPACE, "mount", "--bind", "/dev/null", "/etc/group"]).status === 0;

export function sshdConfig(address: string, port: number, hostKey: string) {
  return [
    `ListenAddress ${address.includes(":") ? `[${address}]` : address}:${port}`,
    `HostKey ${hostKey}`,
    "PidFile none",
    "StrictModes no",
    "MaxStartups 200",
    "PermitUserRC no",
    // Later releases shut out a client that fails to log in, which some tests do on purpose.
    ...(spawnSync(tool("sshd")!, ["-G", "-f", "/dev/null", "-h", hostKey]).stdout.includes("persourcepenalties")
      ? ["PerSourcePenalties no"]
      : []),
  ];
}

/** An unprivileged sshd on loopback, whose sessions start in a folder of the lab. */
export class Sshd {
  static async start(lab: Lab, options: SshdOptions = {}) {
    const sshd = await Sshd.prepare(lab, options);
    await sshd.listen();
    return sshd;
  }

  static async prepare(lab: Lab, options: SshdOptions = {}) {
    const [port, key, hostKey] = [
      options.port ?? (await freePort()),
      options.key ?? (await lab.newKey()),
      await lab.newKey("ecdsa"),
    ];
    return new Sshd(lab, options.address ?? "127.0.0.1", port, key, hostKey, options);
  }

  readonly user = inNamespace ? "deploy" : userInfo().username;
  readonly folder: string;
  readonly home: string;
  private server?: Running;

  private constructor(
    readonly lab: Lab,
    readonly address: string,
    readonly port: number,
    readonly key: string,
    readonly hostKey: string,
    options: SshdOptions,
  ) {
    this.folder = lab.newFolder("host");
    this.home = join(this.folder, "home");
    mkdirSync(this.home);
    this.authorize(key);
    const path = [...(options.path ?? []), shellFolder(lab), "/usr/bin", "/bin", dirname(tool("scp")!)].join(":");
    const config = [
      ...(options.config ?? []),
      ...sshdConfig(this.address, port, hostKey),
      `AuthorizedKeysFile ${this.folder}/authorized_keys`,
      "PasswordAuthentication no",
      `SetEnv HOME=${this.home} PATH=${path}`,
      ...(inNamespace ? [] : [`ForceCommand cd ${this.home} && exec sh -c "$SSH_ORIGINAL_COMMAND"`]),
    ];
    writeFileSync(join(this.folder, "sshd_config"), `${config.join("\n")}\n`);
    writeFileSync(join(this.folder, "passwd"), `deploy:x:1000:1000::${this.home}:/bin/sh\n`);
    writeFileSync(join(this.folder, "group"), "deploy:x:1000:\n");
  }

  async listen() {
    const sshd = [tool("sshd")!, "-D", "-e", "-f", "sshd_config"];
    const asUser = [
      "mount --bind passwd /etc/passwd && mount --bind group /etc/group",
      // For the login shell, and for scripts that name /bin/sh.
      ...(this.lab.shell === "dash" ? [] : [`mount --bind ${SHELLS[this.lab.shell].sh} /bin/sh`]),
      'exec setpriv --ambient-caps=-all --inh-caps=-all "$@"',
    ].join(" && ");
    const [command, ...args] = inNamespace ? ["unshare", ...NAMESPACE, "sh", "-c", asUser, "sh", ...sshd] : sshd;
    this.server = this.lab.start(command, args, { cwd: this.folder });
    await this.server.printed(/Server listening/);
  }

  async stop() {
    await this.server!.stop();
  }

  /** The same, and ends its connections too, by the ids of its own children. */
  async cutOff() {
    const { stdout } = await attempt("pgrep", ["-P", `${this.server!.child.pid}`]);
    const children = stdout.split("\n").filter(Boolean);
    const below = children.length ? (await attempt("pgrep", ["-P", children.join()])).stdout.split("\n") : [];
    await this.stop();
    await attempt("kill", ["-KILL", ...children, ...below.filter(Boolean)]);
  }

  authorize(key: string) {
    writeFileSync(join(this.folder, "authorized_keys"), readFileSync(`${key}.pub`));
  }

  get ssh() {
    return { client: this.lab.client, user: this.user, port: this.port, privateKeyPath: this.key, timeout: "20s" };
  }

  get props() {
    return { address: this.address, ssh: this.ssh, waitForCloudInit: false };
  }

  /** The Terraform variables by which the examples log in. */
  get variables() {
    return { address: this.address, port: this.port, user: this.user, key_path: this.key };
  }

  get output() {
    return this.server!.output;
  }

  get logins() {
    return this.output.match(/Accepted \w+ for/g)?.length ?? 0;
  }

  get workFolder() {
    return join(this.home, ".cdktf-provision");
  }

  path(name: string) {
    return join(this.home, name);
  }

  has(name: string) {
    return existsSync(this.path(name));
  }

  read(name: string) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name: string, data: string) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), data);
  }

  mode(name: string) {
    return (statSync(this.path(name)).mode & 0o7777).toString(8);
  }

  /** The lines that commands have appended to `log` since the last call. */
  takeLog() {
    const lines = this.has("log") ? this.read("log").split("\n").slice(0, -1) : [];
    this.write("log", "");
    return lines;
  }
}
