import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { SshClient } from "cdktf-provision";
import type { Lab } from "./lab";
import { attempt, freePort, run, type Running, until } from "./process";
import { GUEST, GUEST_FOR_APPLICATIONS, tool, TOOLS } from "./tools";

const QEMU = join(TOOLS, "qemu/root/usr");
const LIBRARIES = `${QEMU}/lib/x86_64-linux-gnu`;
const env = { LD_LIBRARY_PATH: LIBRARIES, QEMU_MODULE_DIR: `${LIBRARIES}/qemu` };
const KERNEL_OPTIONS = [
  "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off",
  // With random addresses, QEMU translates each program anew whenever it starts.
  "norandmaps",
  // Self-tests and hardening that cost much when emulated, and that no test looks at.
  "cryptomgr.notests init_on_alloc=0 rodata=off audit=0 apparmor=0 SYSTEMD_SECCOMP=0",
].join(" ");

export interface GuestOptions {
  /** The sizes of further, blank disks, such as "64M". They are /dev/vdb, /dev/vdc and so on. */
  disks?: string[];
  /** Whether a boot mounts what /etc/fstab lists. */
  fstab?: boolean;
  /** That of every disk. */
  serial?: string;
  /** Whether it has Docker, a registry, git and Python. None of their daemons starts unasked. */
  forApplications?: boolean;
}

/** A Debian 12 virtual machine with systemd and ext4, emulated in software. Only its sshd can be reached. */
export class Guest {
  /** With user data, cloud-init runs as on a first boot. */
  static async start(lab: Lab, userData?: Buffer, options: GuestOptions = {}) {
    const guest = new Guest(lab, lab.newFolder("guest"), await lab.newKey(), await freePort(), options);
    const overlay = ["create", "-q", "-f", "qcow2", "-F", "raw", "-b", `${guest.image}/disk`, "disk"];
    await run(`${QEMU}/bin/qemu-img`, overlay, { cwd: guest.folder, env });
    for (const [i, size] of (options.disks ?? []).entries()) {
      await run(`${QEMU}/bin/qemu-img`, ["create", "-q", "-f", "qcow2", `disk${i}`, size], { cwd: guest.folder, env });
    }
    if (userData) guest.attachSeed(userData);
    await guest.powerOn();
    return guest;
  }

  private qemu?: Running;
  private hasSeed = false;

  private constructor(
    private readonly lab: Lab,
    private readonly folder: string,
    readonly key: string,
    readonly port: number,
    private readonly options: GuestOptions,
  ) {}

  private get image() {
    return this.options.forApplications ? GUEST_FOR_APPLICATIONS : GUEST;
  }

  get props() {
    return {
      address: "127.0.0.1",
      // Merely to ask cloud-init takes ten seconds there.
      waitForCloudInit: this.hasSeed,
      ssh: { client: "openssh" as SshClient, user: "deploy", port: this.port, privateKeyPath: this.key, timeout: "3m" },
    };
  }

  /** The Terraform variables by which the examples log in. */
  get variables() {
    return { address: "127.0.0.1", port: this.port, user: "deploy", key_path: this.key };
  }

  async powerOn() {
    const key = readFileSync(`${this.key}.pub`, "utf8").split(" ")[1];
    const { disks = [], fstab, serial } = this.options;
    const kernel = `${KERNEL_OPTIONS} fstab=${fstab ? "yes" : "no"} test.key=${key} ${this.hasSeed ? "" : "cloud-init=disabled"}`;
    const args = [
      ["-accel", "tcg", "-m", "768", "-nodefaults", "-display", "none", "-serial", "stdio"],
      ["-L", `${QEMU}/share/qemu`, "-L", `${QEMU}/share/seabios`, "-device", "virtio-rng-pci"],
      ["-kernel", `${this.image}/vmlinuz`, "-initrd", `${this.image}/tiny.img`, "-append", kernel],
      ["-drive", "file=disk,if=virtio", ...(serial ? ["-global", `virtio-blk-pci.serial=${serial}`] : [])],
      disks.flatMap((_, i) => ["-drive", `file=disk${i},if=virtio`]),
      this.hasSeed ? ["-drive", "file=fat:seed,file.label=CIDATA,if=virtio,format=raw,readonly=on"] : [],
      ["-netdev", `user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:${this.port}-:22`],
      ["-device", "virtio-net-pci,netdev=net,romfile="],
    ];
    const qemu = (this.qemu = this.lab.start(`${QEMU}/bin/qemu-system-x86_64`, args.flat(), { cwd: this.folder, env }));
    const letsIn = async () =>
      qemu.output.includes("sshd listens") && (await attempt(tool("ssh")!, this.login("true"))).ok;
    await until(async () => qemu.ended || (await letsIn()), "the guest", 280);
    if (qemu.ended) throw new Error(`QEMU has ended:\n${qemu.output}`);
  }

  /** What the guest has not yet written to its disk is lost. */
  async cutPower() {
    await this.qemu!.stop();
  }

  async reboot() {
    await this.sh("sync");
    await this.cutPower();
    await this.powerOn();
  }

  /** Runs a script there as root. */
  sh(script: string) {
    return run(tool("ssh")!, this.login(`echo ${Buffer.from(script).toString("base64")} | base64 -d | sudo sh -e`));
  }

  private login(command: string) {
    const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes", "ConnectTimeout=5"];
    const target = ["-F", "/dev/null", "-i", this.key, "-p", `${this.port}`, "deploy@127.0.0.1"];
    return [...options.flatMap((option) => ["-o", option]), ...target, command];
  }

  private attachSeed(userData: Buffer) {
    const seed = join(this.folder, "seed").slice(this.lab.folder.length);
    this.lab.write(`${seed}/user-data`, userData);
    this.lab.write(`${seed}/meta-data`, "instance-id: first\n");
    this.hasSeed = true;
  }
}
