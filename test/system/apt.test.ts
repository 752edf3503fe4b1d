import { rootTest } from "../support/needs";
import { deb, hostWith } from "./repository";

const STATES = "dpkg-query -W -f '${Package}:${db:Status-Status}\\n' | grep -v not-installed | xargs";
const killsDpkgOnce = (name: string) => `test -e /run/${name} || { touch /run/${name}; kill -9 $PPID; }`;

rootTest.onEach("shell")("a package that dpkg left half done is installed again, or removed", async (lab) => {
  const { machine, steps, project } = await hostWith(lab, "apt", [
    ...["cut", "torn"].map((name) => deb(name, { scripts: { preinst: killsDpkgOnce(name) } })),
    deb("raw"),
    deb("sick", { scripts: { postinst: "false" } }),
  ]);
  await machine.sh(
    "cd /srv/repository; for name in sick cut torn; do dpkg -i ${name}_1.deb || :; done; dpkg --unpack raw_1.deb",
  );
  expect(await machine.sh(STATES)).toBe("cut:half-installed raw:unpacked sick:half-configured torn:half-installed\n");

  await project.apply(steps({ all: { install: ["cut", "raw"], remove: ["torn", "sick"] } }));
  expect([await machine.sh(STATES), machine.read("/opt/cut")]).toEqual(["cut:installed raw:installed\n", "1\n"]);
});

rootTest("apt takes away nothing that a step installs, and brings nothing that a step removes", async (lab) => {
  const { machine, steps, project } = await hostWith(lab, "apt", [
    deb("lib"),
    deb("app", { fields: ["Depends: lib"] }),
    deb("rival", { fields: ["Conflicts: lib"] }),
    deb("extra"),
    deb("suite", { fields: ["Recommends: extra"] }),
  ]);
  const first = { install: ["app"], remove: ["extra"] };
  for (const second of [{ remove: ["lib"] }, { install: ["rival"] }]) {
    expect(await project.failToApply(steps({ first, second }))).toContain(
      "would also remove app, against what test/first wants",
    );
  }
  await project.apply(steps({ first, second: { install: ["suite"] } }));
  expect(await machine.sh(STATES)).toBe("app:installed lib:installed suite:installed\n");

  // A step that has left the code wants nothing.
  expect((await project.apply(steps({ second: { install: ["rival"] } }))).output).toContain("also removing app");
  expect(await machine.sh(STATES)).toBe("rival:installed suite:installed\n");
});

rootTest("a new source is read before an install, and what a step names is safe from autoremove", async (lab) => {
  const { machine, steps, project } = await hostWith(lab, "apt", [
    deb("tool"),
    deb("tool", { version: "2", repository: "/srv/vendor" }),
    deb("lib"),
    deb("app", { fields: ["Depends: lib"] }),
  ]);
  expect((await project.apply(steps({ all: { install: ["app"] } }))).output).not.toContain(
    "refreshing the package lists",
  );
  machine.write("/etc/apt/sources.list.d/vendor.list", "deb [trusted=yes] file:/srv/vendor ./\n");
  await project.apply(steps({ all: { install: ["tool", "lib"], remove: ["app"] } }));
  await machine.sh("apt-get -y autoremove");
  expect([machine.read("/opt/tool"), await machine.sh(STATES)]).toEqual(["2\n", "lib:installed tool:installed\n"]);
});
