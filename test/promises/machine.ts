import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "../support/lab";
import { until } from "../support/process";
import { ThrowawayHost } from "../support/throwaway-host";
import type { KindRow } from "./kinds";

export const LOGINS = { root: "root", "sudo and the umask 027": "deploy" };
export type Login = keyof typeof LOGINS;

/** Stands in for the programs that rename, remove and flush. It counts down to the fault. All here is in memory. */
const WRITER = `#!/bin/sh
if read -r left action </run/fault/next; then
  echo "$((left - 1)) $action" >/run/fault/next
  [ "$left" != 1 ] || { echo "\${0##*/} $*" >/run/fault/struck; eval "$action"; }
fi
[ "\${0##*/}" = sync ] || exec "/bin/\${0##*/}" "$@"
`;

/** Comes first in each of the application's commands that changes it. It takes its time, if the test says so. */
const CHANGING = `#!/bin/sh
[ -e /run/app/drained ] || echo "in service" >>/run/app/log
echo "$1" >>/run/app/log
[ -s /run/fault/slow ] || exit 0
true >/run/fault/slow
trap 'sleep 0.3; echo "slow command stopped" >>/run/app/log; exit 1' HUP
echo "slow command" | tee -a /run/app/log >/run/fault/struck
sleep 4
echo "slow command finished" >>/run/app/log
`;

const SET_UP = `mount -t tmpfs -o size=8m,mode=755 disk /srv
mkdir /srv/app /srv/home /run/app /run/fault /run/saved
for user in root deploy; do install -d -m 700 -o $user /srv/home/$user; done
sed -i 's|:/root:.*|:/srv/home/root:/bin/sh|; s|:/home/deploy:|:/srv/home/deploy:|' /etc/passwd
usermod -p '*' root
echo 'Defaults umask=027' >>/etc/sudoers
cp /etc/test/authorized_keys /srv/keys
for name in mv rm sync; do ln -s writer /opt/test/$name; done
for file in /run/fault/next /run/fault/slow /run/fault/struck /srv/filler; do install -m 666 /dev/null $file; done`;

/**
 * A host on which a fault can strike at any write, and which can go back in time. Its work folder and the files in
 * /srv/app share a small disk. What its application holds in memory is in /run/app.
 */
export class Machine {
  static async start(lab: Lab, login: Login, kind?: KindRow) {
    const host = await ThrowawayHost.start(lab, { seconds: 7200 });
    const user = LOGINS[login];
    const as = await host.startSshd([
      "SetEnv PATH=/opt/test:/usr/sbin:/usr/bin:/bin",
      "AuthorizedKeysFile /srv/keys",
      ...(user === "root" ? [] : ['ForceCommand umask 027; eval "$SSH_ORIGINAL_COMMAND"']),
    ]);
    host.write("/opt/test/writer", WRITER, 0o755);
    host.write("/opt/test/changing", CHANGING, 0o755);
    await host.sh(SET_UP);
    await kind?.setUp?.(host);
    return new Machine(host, as(user).ssh, kind);
  }

  /** The first process, and sshd. */
  private readonly lasting: string[];

  private constructor(
    readonly host: ThrowawayHost,
    private readonly ssh: { user: string; port: number; privateKeyPath: string },
    private readonly kind?: KindRow,
  ) {
    this.lasting = this.processes;
  }

  /** Its section of ~/.ssh/config. */
  section(name: string, port = this.ssh.port) {
    const { user, privateKeyPath } = this.ssh;
    const quickest = "KexAlgorithms curve25519-sha256";
    return `Host ${name}\nHostName 127.0.0.1\nPort ${port}\nUser ${user}\nIdentityFile ${privateKeyPath}\n${quickest}\n`;
  }

  async save(name: string) {
    await this.host.sh(`rm -rf /run/saved/${name}; mkdir /run/saved/${name}; cp -a /srv /run/app /run/saved/${name}
      cd /run/saved/${name}; ${this.kind?.save ?? ""}`);
  }

  async restore(name: string) {
    await this.host.sh(`rm -rf /srv/* /run/app; cd /run/saved/${name}; cp -a srv/. /srv; cp -a app /run
      ${this.kind?.restore ?? ""}`);
  }

  /** Has a command run just before the write of that number. */
  atWrite(number: number, command: string) {
    this.host.write("/run/fault/struck", "");
    this.host.write("/run/fault/next", `${number} ${command}\n`);
  }

  slowDownNextCommand() {
    this.host.write("/run/fault/struck", "");
    this.host.write("/run/fault/slow", "yes");
  }

  /** Where the fault has struck, or "". */
  get struck() {
    return this.host.read("/run/fault/struck").trim();
  }

  endFault() {
    for (const file of ["/run/fault/next", "/run/fault/slow", "/srv/filler"]) this.host.write(file, "");
  }

  /** All that the logins have started. They are stopped first, so that none sees another end. */
  async killSessions() {
    const ids = this.processes.filter((id) => !this.lasting.includes(id)).join(" ");
    await this.host.sh(`kill -STOP ${ids} || :; kill -KILL ${ids} || :`);
  }

  async untilIdle() {
    const locks = this.host.path(`/srv/home/${this.ssh.user}/.cdktf-provision/locks`);
    const isHeld = (lock: string) => this.processes.includes(/\.(\d+)-/.exec(lock)![1]);
    await until(() => !readdirSync(locks).some(isHeld), "the host to finish");
  }

  /** The application's files and memory, by their names. A folder counts only if it is empty. */
  get contents() {
    const found: Record<string, string> = {};
    for (const folder of ["/srv/app", "/run/app"].map((each) => this.host.path(each))) {
      for (const name of readdirSync(folder, { recursive: true }) as string[]) {
        const path = join(folder, name);
        if (statSync(path).isFile()) found[name] = readFileSync(path, "utf8");
        else if (!readdirSync(path).length) found[`${name}/`] = "";
      }
    }
    if (this.kind) found.setting = this.kind.look(this.host);
    delete found.log;
    delete found.keys;
    delete found.drained;
    return found;
  }

  /** A line for each success of a command with a key. */
  get keys() {
    return this.linesOf("/run/app/keys");
  }

  get history() {
    return this.linesOf(`/srv/home/${this.ssh.user}/.cdktf-provision/history.jsonl`);
  }

  get isDrained() {
    return this.host.has("/run/app/drained");
  }

  /** What the application's commands have done since the last call. */
  takeLog() {
    const lines = this.linesOf("/run/app/log");
    writeFileSync(this.host.path("/run/app/log"), "");
    return lines;
  }

  private linesOf(path: string) {
    return this.host.has(path) ? this.host.read(path).split("\n").slice(0, -1) : [];
  }

  private get processes() {
    return readdirSync(this.host.path("/proc")).filter((name) => /^\d+$/.test(name));
  }
}
