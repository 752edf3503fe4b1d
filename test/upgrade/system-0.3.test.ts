import { readFileSync } from "node:fs";
import { expectNothingToRun } from "../support/fixtures";
import { Guest } from "../support/guest";
import type { Lab } from "../support/lab";
import { guestTest, testWith } from "../support/needs";
import { ONLY, SignedRepository } from "../support/package-repository";
import { Project } from "../support/project";
import { newScene, type RecordedScene, restoreRecorded } from "../support/recorded-host";
import { accountsAndPackages, kernelAndService } from "./scenes-0.3";

// Today's code against the records that the system kinds of release 0.3 keep. A fixture holds the files that the library
// wrote. What other programs keep, such as accounts, each test makes again by hand.

const RECORDS = "home/deploy/.cdktf-provision var/lib/cdktf-provision";

const keyOn = ({ machine }: RecordedScene) => readFileSync(machine.path("/srv/vendor/key.asc"));

async function sceneWithApt(lab: Lab) {
  const scene = await newScene(lab);
  await scene.machine.sh(`${ONLY.apt}; rm -rf /etc/apt/keyrings`);
  return scene;
}

testWith("terraform", "sshd", "root", "Debian's packages", "gpg", "the external provider").on({ client: "openssh" })(
  "the accounts and packages of 0.3 show no drift, and only what it made is removed",
  async (lab) => {
    const scene = await sceneWithApt(lab);
    const { machine, login, project } = scene;
    const paths = `${RECORDS} srv/vendor etc/apt/keyrings etc/apt/sources.list.d`;
    await restoreRecorded(scene, "accounts-and-packages", paths, async () => {
      const earlier = await sceneWithApt(lab);
      const vendor = await SignedRepository.start(lab, earlier.machine, "apt");
      await vendor.publish({ name: "tool" }, { name: "found" });
      await earlier.machine.sh(`mv ${vendor.folder} /srv/vendor; dpkg -i /srv/vendor/found_1.deb`);
      await earlier.project.apply(accountsAndPackages(earlier.login, keyOn(earlier)));
      return earlier;
    });
    await machine.sh(`groupadd -g 2000 ops; useradd -m -u 2001 -G ops web; usermod -aG ops guest
      dpkg -i /srv/vendor/*.deb`);
    const there = () =>
      machine.sh(
        "{ set +e; getent passwd web guest; getent group ops; ls /opt/tool /opt/found /etc/apt/sources.list.d/*; } | cut -d : -f 1 | xargs",
      );
    expect(await there()).toBe("web guest ops /etc/apt/sources.list.d/vendor.sources /opt/found /opt/tool\n");

    const plan = await project.plan(accountsAndPackages(login, keyOn(scene)));
    expectNothingToRun(plan);
    expect(plan).not.toContain("Warning");

    await project.apply(accountsAndPackages(login));
    expect(await there()).toBe("guest /opt/found\n");
  },
);

guestTest(
  "the kernel settings, mount, service and reboot of 0.3 show no drift, run nothing again, and are removed",
  async (lab) => {
    const start = async () => ({
      machine: await Guest.start(lab, undefined, { disks: ["16M"], fstab: true }),
      project: new Project(lab),
    });
    const scene = await start();
    const { machine, project } = scene;
    const paths = `${RECORDS} etc/fstab etc/*.d/*cdktf-provision.conf etc/systemd/system/app.service*`;
    await restoreRecorded(scene, "kernel-and-service", paths, async () => {
      const earlier = await start();
      await earlier.project.apply(kernelAndService(earlier.machine.props, true));
      return earlier;
    });
    await machine.sh(`mkfs.ext4 -q -U $(sed -n 's/^UUID=\\([^ ]*\\) .data .*/\\1/p' /etc/fstab) /dev/vdb; mkdir /data
      modprobe br_netfilter; sysctl -q vm.swappiness=7
      systemctl daemon-reload; mount /data; systemctl enable --now app`);
    const state = () =>
      machine.sh("sysctl -n vm.swappiness; findmnt -no SOURCE /data || :; systemctl is-active app || :");
    const bootId = () => machine.sh("cat /proc/sys/kernel/random/boot_id");
    const boot = await bootId();
    expect(await state()).toBe("7\n/dev/vdb\nactive\n");

    const plan = await project.plan(kernelAndService(machine.props, true));
    expectNothingToRun(plan);
    expect(plan).not.toContain("Warning");

    await project.apply(kernelAndService(machine.props, false));
    expect([await state(), await bootId()]).toEqual(["60\ninactive\n", boot]);
  },
  900_000,
);
