import { RemotePackages, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

// Real package managers, with packages that are built here. Each has one configuration file.

const MANAGERS = {
  apt: {
    prepare: `rm -rf /etc/apt/sources.list.d /etc/apt/apt.conf.d/* /var/lib/apt/lists/*
      echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list`,
    publish: (name: string, version: string) => `mkdir -p /run/p/DEBIAN /run/p/etc; cd /run/p
      printf 'Package: ${name}\\nVersion: ${version}\\nArchitecture: all\\nMaintainer: tests\\nDescription: test\\n' >DEBIAN/control
      echo ${version} >etc/${name}.conf; echo /etc/${name}.conf >DEBIAN/conffiles
      cd /srv/repository; file=${name}_${version}.deb; dpkg-deb -b /run/p $file; rm -r /run/p
      { dpkg-deb -f $file; printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' $file $(stat -c %s $file) $(sha256sum <$file | cut -c -64); } >>Packages`,
    installed:
      "dpkg-query -W -f '${db:Status-Status} ${Package}=${Version}\\n' 'tiny-*' | sed -n 's/^installed //p' | xargs",
  },
  dnf: {
    prepare: `rm /usr/bin/apt-get; mkdir -p /etc/yum.repos.d /etc/dnf/vars; echo 1 >/etc/dnf/vars/releasever
      echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      printf '[local]\\nname=local\\nbaseurl=file:///srv/repository\\ngpgcheck=0\\n' >/etc/yum.repos.d/local.repo`,
    publish: (name: string, version: string) => `cd /run
      printf 'Name: ${name}\\nVersion: ${version}\\nRelease: 1\\nSummary: test\\nLicense: none\\nBuildArch: noarch\\n%%description\\n%%install\\n' >p.spec
      printf 'mkdir -p %%{buildroot}/etc; echo ${version} >%%{buildroot}/etc/${name}.conf\\n%%files\\n%%config(noreplace) /etc/${name}.conf\\n' >>p.spec
      rpmbuild --quiet -bb -D '_topdir /run/rpm' -D '_rpmdir /srv/repository' -D '__os_install_post %{nil}' p.spec; createrepo_c -q /srv/repository`,
    installed: "rpm -qa --qf '%{NAME}=%{VERSION}\\n' 'tiny-*' | sort | xargs",
  },
};

async function setUp(lab: Lab, script: string) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh(`mkdir -p /srv/repository /etc/rpm\n${script}`);
  const packages = (props) => (stack) =>
    new RemotePackages(stack, "packages", { host: new SshHost(stack, "box", as("deploy")), sudo: true, ...props });
  return { machine, packages, project: new Project(lab) };
}

describe.each(Object.entries(MANAGERS))("with %s", (manager, { prepare, publish, installed }) => {
  (manager === "apt" ? rootTest.quick : rootTest)(
    "installs, pins, upgrades past an edited file and removes, and does nothing when all is there",
    async (lab) => {
      const { machine, packages, project } = await setUp(
        lab,
        [prepare, publish("tiny-a", "1"), publish("tiny-a", "2"), publish("tiny-b", "1")].join("\n"),
      );
      const state = async () => (await machine.sh(installed)).trim();
      await project.apply(packages({ install: ["tiny-a=1", "tiny-b"] }));
      expect(await state()).toBe("tiny-a=1 tiny-b=1");
      expect((await project.apply(packages({ install: ["tiny-b", "tiny-a"], remove: ["tiny-c"] }))).output).toContain(
        "the packages are as wanted",
      );

      machine.write("/etc/tiny-a.conf", "edited");
      const { output } = await project.apply(packages({ install: ["tiny-a=2"], remove: ["tiny-b"] }));
      expect([
        await state(),
        machine.read("/etc/tiny-a.conf"),
        output.includes("refreshing the package lists"),
      ]).toEqual(["tiny-a=2", "edited", false]);

      await machine.sh(`sleep 1; ${publish("tiny-c", "1")}`);
      await project.apply(packages({ install: ["tiny-a=1", "tiny-c"] }));
      expect(await state()).toBe("tiny-a=1 tiny-c=1");
      expect(await project.failToApply(packages({ install: ["tiny-none"] }))).toMatch(
        /failed: .*tiny-none.*Its own words are above/,
      );
    },
  );
});

rootTest("waits for another holder of apt's lock, and says when there is no manager", async (lab) => {
  const { machine, packages, project } = await setUp(
    lab,
    `${MANAGERS.apt.prepare}\n${MANAGERS.apt.publish("tiny-a", "1")}`,
  );
  const hold =
    "import fcntl, os, time\nfile = open('/var/lib/dpkg/lock-frontend', 'w'); fcntl.lockf(file, fcntl.LOCK_EX)\nwhile not os.path.exists('/run/go'): time.sleep(0.1)";
  machine.write("/run/hold.py", hold);
  const holder = machine.sh("python3 /run/hold.py");
  const apply = await project.synth(packages({ install: ["tiny-a"] })).start("apply", "-auto-approve");
  await apply.printed(/waiting for another holder/);
  machine.write("/run/go", "");
  await holder;
  expect([(await apply.done).ok, machine.has("/etc/tiny-a.conf")]).toEqual([true, true]);

  await machine.sh("rm /usr/bin/apt-get /usr/bin/dnf");
  expect(await project.failToApply(packages({ install: ["other"] }))).toContain("neither apt nor dnf");
});
