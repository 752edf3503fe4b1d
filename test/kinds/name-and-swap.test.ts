import { RemoteHostname, RemoteSwap } from "cdktf-provision";
import { Guest } from "../support/guest";
import { Members } from "../support/members";
import { applicationTest, testWith } from "../support/needs";
import { ThrowawayHost } from "../support/throwaway-host";

const failing = { healthCheck: { inline: ["false"], timeout: "1ms" } };
const named =
  (name: string, props = {}) =>
  (stack, host) =>
    new RemoteHostname(stack, "name", { host, name, ...props });
const swap =
  (sizeMb: number, props = {}, id = "swap") =>
  (stack, host) =>
    new RemoteSwap(stack, id, { host, sizeMb, ...props });

testWith("root", "Debian's packages").onEach("shell")(
  "a name resolves, is undone, repaired, and given back",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab, { network: false });
    const members = new Members(machine);
    await machine.sh(
      "hostname first; echo first >/etc/hostname; printf '127.0.0.1 localhost first' >/etc/hosts; chmod 604 /etc/hosts",
    );
    const state = () => machine.sh("hostname; cat /etc/hostname; stat -c %a /etc/hosts; cut -d '#' -f 1 /etc/hosts");
    const found = await state();

    expect(await members.ask("preview", named("web-1.example.com"))).toContain("rename first to web-1.example.com");
    await members.apply(named("web-1.example.com"));
    const wanted =
      "web-1.example.com\nweb-1.example.com\n604\n127.0.0.1 localhost first\n127.0.1.1 web-1.example.com web-1 \n";
    expect([await state(), await members.apply(named("web-1.example.com"))]).toEqual([wanted, "as wanted\n"]);
    expect(await members.fail(named("web-2", failing))).toContain(
      "healthCheck failed with exit status 1. The change is undone.",
    );
    expect(await state()).toBe(wanted);

    await machine.sh("hostname other");
    expect(await members.ask("check", named("web-1.example.com"))).toEqual(["the machine is called other"]);
    await members.apply(named("web-2"));
    await members.ask("remove", named("web-2"));
    expect([await state(), await machine.sh("find /etc/cloud /var/lib/cloud -name '*cdktf-provision*'")]).toEqual([
      found,
      "",
    ]);
  },
);

applicationTest(
  "swap is made on ext4 and btrfs, resized in use, undone and refused; it and the name outlast a boot with cloud-init",
  async (lab) => {
    const userData = Buffer.from("#cloud-config\nhostname: from-the-cloud\nmanage_etc_hosts: true\nusers: []\n");
    const guest = await Guest.start(lab, userData, { forApplications: true, fstab: true, disks: ["256M"] });
    const members = new Members(guest);
    const inUse = () => guest.sh("awk 'NR > 1 { print $1, int($3 / 1024 + 0.5) }' /proc/swaps | sort | xargs");
    const booted = "until [ -e /run/cloud-init/result.json ]; do sleep 2; done";
    await guest.sh(`${booted}; mkfs.btrfs -q /dev/vdb; mkdir /b /t; mount /dev/vdb /b; mount -t tmpfs -o mode=755 t /t; echo data >/data
      truncate -s 16M /holes; chmod 644 /holes; mkswap /holes 2>&1`);

    expect(await members.fail(swap(16, failing))).toContain(
      "healthCheck failed with exit status 1. The change is undone.",
    );
    expect(await members.fail(swap(16, { path: "/data" }))).toContain("/data is there, and is no swap file");
    expect(await members.fail(swap(16, { path: "/t/swap" }))).toContain("the kernel does not swap to a file in /t/");
    expect(await members.fail(swap(16, { path: "/tmp/swap" }))).toContain("a user other than root can change /tmp");
    expect(await guest.sh("cat /data; ls /swap* /t/* 2>/dev/null || grep -c swap /etc/fstab || :")).toBe("data\n0\n");

    await members.apply(swap(16));
    await members.apply(swap(16, { path: "/b/swap" }, "btrfs"));
    await members.apply(swap(16, { path: "/holes" }, "found"));
    expect(await inUse()).toBe("/b/swap 16 /holes 16 /swapfile 16\n");
    await members.ask("remove", swap(16, { path: "/b/swap" }, "btrfs"));
    expect(await members.ask("remove", swap(16, { path: "/holes" }, "found"))).toEqual([
      expect.stringContaining("stays"),
    ]);
    await guest.sh("swapoff /holes");

    expect(await members.fail(swap(900_000))).toContain("MiB free, and a new file needs 900000");
    expect(await members.fail(swap(32, failing))).toContain(
      "healthCheck failed with exit status 1. The change is undone.",
    );
    expect(await inUse()).toBe("/swapfile 16\n");
    await members.apply(swap(32));
    await guest.sh("swapoff /swapfile");
    expect(await members.ask("check", swap(32))).toEqual(["/swapfile is not in use"]);
    await members.apply(swap(32));

    await members.apply(named("web-1"));
    await guest.reboot();
    expect(await guest.sh(`${booted}; hostname; getent hosts web-1 | cut -c -9; ls /swapfile*`)).toBe(
      "web-1\n127.0.1.1\n/swapfile\n",
    );
    expect([await inUse(), await members.ask("check", swap(32)), await members.ask("check", named("web-1"))]).toEqual([
      "/swapfile 32\n",
      [],
      [],
    ]);
  },
  1_200_000,
);
