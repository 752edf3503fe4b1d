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
