import { rootTest } from "../support/needs";
import { hostWith, rpm } from "./repository";

const INSTALLED = "rpm -qa --qf '%{NAME}\\n' | sort | xargs";

rootTest("dnf swaps packages in one transaction, and takes away nothing that a step installs", async (lab) => {
  const { machine, steps, project } = await hostWith(lab, "dnf", [
    rpm("get-minimal", ["Provides: get", "Conflicts: get"]),
    rpm("get"),
    rpm("app", ["Requires: get"]),
    rpm("old", [], "same"),
    rpm("new", [], "same"),
    rpm("more"),
  ]);
  await machine.sh("dnf -y install get-minimal app old");
  const swap = { install: ["get"], remove: ["get-minimal"] };
  await project.apply(steps({ swap, second: { install: ["new", "more"], remove: ["old"] } }));
  expect(await machine.sh(INSTALLED)).toBe("app get more new\n");

  expect(await project.failToApply(steps({ first: { install: ["app"] }, second: { remove: ["get"] } }))).toContain(
    "would also remove app, against what test/first wants",
  );
  expect(await machine.sh(INSTALLED)).toBe("app get more new\n");
});

rootTest("dnf waits for another holder of rpm's lock", async (lab) => {
  const { machine, steps, project } = await hostWith(lab, "dnf", [rpm("tool")]);
  machine.write(
    "/run/hold.py",
    "import fcntl, os, time\nfile = open('/var/lib/rpm/.rpm.lock', 'w'); fcntl.lockf(file, fcntl.LOCK_EX)\nwhile not os.path.exists('/run/go'): time.sleep(0.1)",
  );
  await machine.sh("rpm --initdb");
  const holder = machine.sh("python3 /run/hold.py");
  const apply = await project.synth(steps({ all: { install: ["tool"] } })).start("apply", "-auto-approve");
  await apply.printed(/waiting for another holder/).finally(() => machine.write("/run/go", ""));
  await holder;
  expect([(await apply.done).ok, await machine.sh(INSTALLED)]).toEqual([true, "tool\n"]);
});

rootTest("on a stand-in for Amazon Linux 2023, an upgrade goes to the latest release", async (lab) => {
  const newer = rpm("tool", [], "tool", { version: "2", repository: "/srv/latest" });
  const { machine, steps, project } = await hostWith(lab, "dnf", [rpm("tool"), newer]);
  await machine.sh(`createrepo_c -q /srv/latest; mv /srv/repository /srv/2023.1; rm /etc/dnf/vars/releasever
    sed -i 's|/srv/repository|/srv/$releasever|' /etc/yum.repos.d/local.repo
    ${rpm("system-release", ["Provides: system-release(releasever) = 2023.1"])}; rpm -i /srv/repository/noarch/*
    echo 'PLATFORM_ID="platform:al2023"' >>/etc/os-release; dnf -y install tool`);
  await project.apply(steps({ patch: { upgrade: true } }));
  expect(machine.read("/opt/tool")).toBe("2\n");
});

rootTest("an undo takes away a kernel that has come beside the old one", async (lab) => {
  const kernel = (version: string) =>
    rpm("kernel", ["Provides: installonlypkg(kernel)"], `kernel-${version}`, { version });
  const { machine, steps, project } = await hostWith(lab, "dnf", [kernel("1"), kernel("2")]);
  await machine.sh("dnf -y install kernel-1");
  const healthCheck = { inline: ["echo /opt/kernel-* >/run/seen", "false"], timeout: "1s" };
  expect(await project.failToApply(steps({ patch: { upgrade: true, healthCheck } }))).toContain("The change is undone");
  expect(await machine.sh("cat /run/seen; echo /opt/kernel-*")).toBe("/opt/kernel-1 /opt/kernel-2\n/opt/kernel-1\n");
});
