import { RemoteMount, RemoteSysctl, RemovalPolicy, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";

const BRIDGE = "net.bridge.bridge-nf-call-iptables";
/** Steps that wait for a lock would keep the emulated processor busy. */
const IN_TURN = "-parallelism=1";
const PORTS = "net.ipv4.ip_local_port_range";

guestTest(
  "kernel settings and mounts are refused, undone, kept over a reboot, repaired and removed",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { disks: ["16M", "16M", "16M", "16M", "16M"], fstab: true });
    const project = new Project(lab);
    const build = (kernel: Record<string, object>, mounts: Record<string, object>) => (stack) => {
      const host = new SshHost(stack, "box", { ...guest.props, removeOrphans: true });
      const common = { host, sudo: true, removalPolicy: RemovalPolicy.DESTROY };
      for (const [id, props] of Object.entries(kernel)) new RemoteSysctl(stack, id, { ...common, ...props });
      for (const [id, props] of Object.entries(mounts)) {
        new RemoteMount(stack, id, { ...common, path: `/${id}`, type: "ext4", format: true, ...props });
      }
    };
    const live = () =>
      guest.sh(`sysctl -n vm.swappiness ${PORTS}
        findmnt -rn -t ext4 -o TARGET,SOURCE,OPTIONS | grep -v vda | sort`);
    const files = () => guest.sh("cat /etc/fstab; stat -c %a /etc/fstab; ls / /srv /etc/sysctl.d /etc/modules-load.d");
    const sick = { healthCheck: { stableFor: "0s", inline: ["mount >>/run/seen", "false"], timeout: "1s" } };

    await guest.sh(`echo precious | dd of=/dev/vdc bs=1M seek=9 2>/dev/null
      echo , | sfdisk -q /dev/vdd
      mkfs.ext4 -q -L found /dev/vde; mkdir /found /full; touch /full/file; mount -o noexec /dev/vde /found
      printf '# By hand\\r\\nLABEL=found /found/ ext4 noexec 0 0' >>/etc/fstab; chmod 640 /etc/fstab`);
    const disks = () => guest.sh("cat /dev/vdc /dev/vdd | md5sum");
    const atFirst = [await live(), await files(), await disks()];
    const settings = { "vm.swappiness": "7", [PORTS]: "20000  50000", [BRIDGE]: "0" };
    const kernel = { modules: ["br-netfilter"], settings };
    const failed = await project.failToApply(
      build(
        { kernel: { ...kernel, settings: { ...settings, "vm.overcommit_memory": "many" } } },
        {
          data: { device: "/dev/vdb", ...sick },
          found: { device: "LABEL=found", options: ["nodev"], ...sick },
          raw: { device: "/dev/vdc" },
          parted: { device: "/dev/vdd" },
          full: { device: "/dev/vdf" },
        },
      ),
      IN_TURN,
    );
    for (const message of [
      "Not undone: the module br_netfilter stays loaded.",
      'the kernel does not take "many" for vm.overcommit_memory',
      "vm.swappiness: 60 -> 7",
      "Not undone: the format of /dev/vdb.",
      "/dev/vdc has no file system, but is not all zeros",
      "/dev/vdd has a partition table",
      "a mount would hide the files in /full",
    ]) {
      expect(failed).toContain(message);
    }
    const seen = await guest.sh("cat /run/seen");
    expect(seen).toMatch(/^(?=.*vdb on \/data)(?=.*\/found type ext4 \(rw,nodev,relatime)/s);
    // The last line of fstab has gained its line end.
    atFirst[1] = atFirst[1].replace("0 0640", "0 0\n640");
    expect([await live(), await files(), await disks()]).toEqual(atFirst);
    expect(await guest.sh("blkid /dev/vdf || :; modprobe -r br_netfilter")).toBe("");

    await guest.sh("mount /dev/vdb /mnt; echo kept >/mnt/file; umount /mnt");
    const data = { device: "/dev/late", path: "/srv/my data", options: ["noatime"], detectDrift: true };
    const found = { device: "LABEL=found", options: ["nodev"] };
    const applying = await project
      .synth(build({ kernel: { ...kernel, detectDrift: true } }, { data, found }))
      .start("apply", "-auto-approve", IN_TURN);
    await until(async () => applying.ended || applying.output.includes("waiting for /dev/late"), "the wait", 600);
    await guest.sh("ln -s vdb /dev/late");
    expect(await applying.done).toMatchObject({ ok: true });
    const wanted = "7\n20000\t50000\n/found /dev/vde rw,nodev,relatime\n/srv/my\\x20data /dev/vdb rw,noatime\n";
    expect(await live()).toBe(wanted);

    const bootId = () => guest.sh("cat /proc/sys/kernel/random/boot_id");
    const first = await bootId();
    await guest.sh("systemd-run --no-block systemctl reboot").catch(() => undefined);
    await until(async () => (await bootId().catch(() => first)) !== first, "the reboot", 280);
    expect(await live()).toBe(wanted);
    expect(await guest.sh(`sysctl -n ${BRIDGE}; cat '/srv/my data/file'`)).toBe("0\nkept\n");

    // The name now leads to a blank disk.
    await guest.sh("ln -s vdf /dev/late; umount '/srv/my data'; sysctl -q vm.swappiness=50");
    const fewer = { settings: { "vm.swappiness": "7" }, detectDrift: true };
    const { output } = await project.apply(build({ kernel: fewer }, { data: { ...data, path: "/data" }, found }));
    expect(output).toMatch(/^(?=.*vm.swappiness is 50)(?=.*my data is not mounted)/s);
    expect(await live()).toBe("7\n32768\t60999\n/data /dev/vdb rw,noatime\n/found /dev/vde rw,nodev,relatime\n");

    expect(await project.destroy()).toContain("the mount at /found stays");
    expect(await live()).toBe("60\n32768\t60999\n/found /dev/vde rw,nodev,relatime\n");
    expect((await files()).replace(/^UUID=\S+ \/found .*/m, "LABEL=found /found/ ext4 noexec 0 0")).toBe(atFirst[1]);
    expect(await guest.sh("blkid /dev/vdf || :; debugfs -R 'cat file' /dev/vdb 2>/dev/null")).toBe("kept\n");
  },
  1_800_000,
);
