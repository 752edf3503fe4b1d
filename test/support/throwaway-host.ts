import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Lab } from "./lab";
import { freePort, run } from "./process";
import { SHELLS } from "./shells";
import { sshdConfig } from "./sshd";
import { DEBIAN, NEWEST, tool, TOOLS } from "./tools";

/** Lays a writable layer, with Debian's sudo, BusyBox and cloud-init, over this machine's files or another root, and waits in it. */
const BOOT = `set -e
mount -t tmpfs layers "$1"
cd "$1"
mkdir upper work root
[ -z "$2" ] || cp -a "$2/." upper
mount -t overlay overlay -o lowerdir="$5",upperdir=upper,workdir=work root
mount -t tmpfs -o mode=755 dev root/dev
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/stdin /dev/stdout /dev/stderr root/dev
mkdir -m 1777 root/dev/pts root/dev/shm
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 pts root/dev/pts
ln -s pts/ptmx root/dev/ptmx
mount -t proc proc root/proc
mount -t tmpfs -o noexec,mode=1777 tmp root/tmp
mount -t tmpfs run root/run
mkdir -p "root$3" && mount --bind -o ro "$3" "root$3"
exec chroot root sh -c "echo booted; sleep $4; exit"`;

/** A machine with its own /etc, /dev, processes, users and sudo, and a noexec /tmp. It lives in memory, and needs root. */
export class ThrowawayHost {
  /** With `newest`, it is Debian unstable, with uutils and sudo-rs. */
  static async start(lab: Lab, { network = true, seconds = 900, newest = false } = {}) {
    const namespaces = network ? "-mupf" : "-mupfn";
    const holder = lab.start("unshare", [
      namespaces,
      "sh",
      "-c",
      BOOT,
      "sh",
      lab.newFolder("layers"),
      newest ? "" : DEBIAN!,
      TOOLS,
      `${seconds}`,
      newest ? NEWEST! : "/",
    ]);
    await holder.printed(/booted/);
    const host = new ThrowawayHost(
      lab,
      (await run("pgrep", ["-P", `${holder.child.pid}`])).trim(),
      newest ? "/usr/sbin/sshd" : tool("sshd")!,
    );
    const { sh, awk } = SHELLS[lab.shell];
    if (lab.shell !== "dash") await host.sh(`ln -sf ${sh} /bin/sh; ln -sf ${awk} /usr/bin/awk`);
    return host;
  }

  private constructor(
    private readonly lab: Lab,
    /** Its first process, by the number that it has outside. */
    private readonly init: string,
    private readonly sshd: string,
  ) {}

  private get enter() {
    return ["-t", this.init, "-p", "-m", "-n", "-u", "-r", "-w"];
  }

  /** Runs a script there as root. */
  sh(script: string) {
    return run("nsenter", [...this.enter, "dash", "-ec", script], { env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" } });
  }

  /** Starts sshd, with the users "deploy", who has sudo, and "guest", who needs a password for it. */
  async startSshd(config: string[] = [], address = "127.0.0.1") {
    const [key, hostKey, port] = [await this.lab.newKey(), await this.lab.newKey("ecdsa"), await freePort()];
    this.write("/etc/test/host_key", readFileSync(hostKey), 0o600);
    this.write("/etc/test/authorized_keys", readFileSync(`${key}.pub`));
    this.write(
      "/etc/sudoers",
      "Defaults env_reset,use_pty,!fqdn\ndeploy ALL=(ALL) NOPASSWD: ALL\nguest ALL=(ALL) ALL\n",
      0o440,
    );
    const lines = [...config, ...sshdConfig(address, port, hostKey), "AuthorizedKeysFile /etc/test/authorized_keys"];
    this.write("/etc/test/sshd_config", lines.join("\n").replace(hostKey, "/etc/test/host_key"));
    await this.sh(`
      id sshd || useradd -r sshd
      mkdir -p /var/empty /run/sshd
      for user in deploy guest; do useradd -m -s /bin/sh -p '*' $user; done
      useradd -r app
      chmod 4755 /usr/bin/sudo
      # Ordinary users must be able to reach sshd's helpers.
      folder=${this.sshd}; while [ $folder != / ]; do folder=$(dirname $folder); chmod a+x $folder 2>/dev/null || :; done`);
    await this.lab
      .start("nsenter", [...this.enter, this.sshd, "-D", "-e", "-f", "/etc/test/sshd_config"])
      .printed(/Server listening/);
    return (user: string) => ({
      address,
      ssh: { client: this.lab.client, user, port, privateKeyPath: key, timeout: "20s" },
    });
  }

  /** Starts Dropbear, the SSH server of small systems, which lets root in. */
  async startDropbear() {
    const [key, port] = [await this.lab.newKey(), await freePort()];
    this.write("/root/.ssh/authorized_keys", readFileSync(`${key}.pub`), 0o600);
    await this.sh("usermod -s /bin/sh root; dropbearkey -t ed25519 -f /run/host_key");
    const options = ["-F", "-E", "-s", "-r", "/run/host_key", "-p", `127.0.0.1:${port}`];
    await this.lab.start("nsenter", [...this.enter, "/usr/sbin/dropbear", ...options]).printed(/Not backgrounding/);
    return { address: "127.0.0.1", ssh: { client: this.lab.client, port, privateKeyPath: key, timeout: "20s" } };
  }

  path(path: string) {
    return join(`/proc/${this.init}/root`, path);
  }

  has(path: string) {
    return existsSync(this.path(path));
  }

  read(path: string) {
    return readFileSync(this.path(path), "utf8");
  }

  write(path: string, data: string | Buffer, mode = 0o644) {
    if (!statSync(this.path(dirname(path)), { throwIfNoEntry: false })) {
      mkdirSync(this.path(dirname(path)), { recursive: true });
    }
    writeFileSync(this.path(path), data, { mode });
  }

  /** Like "640 root:app". */
  async attributes(path: string) {
    return (await this.sh(`stat -c '%a %U:%G' '${path}'`)).trim();
  }
}
