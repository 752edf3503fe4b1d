import { RemotePackages, RemovalPolicy, SshClient } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { until } from "../support/process";
import { newStack } from "../support/synth";
import { deb, hostWith, rpm } from "./repository";

const opensshRootTest = rootTest.on({ client: SshClient.OPENSSH });
const sick = { healthCheck: { stableFor: "0s", inline: ["false"], timeout: "1s" } };
const removalPolicy = RemovalPolicy.DESTROY;
const linesOf = (plan: string) => [...new Set(plan.match(/(?<=test\/all: ).*/g))];

const MANAGERS = {
  apt: {
    build: (name: string, version = "1", fields: string[] = [], repository?: string) =>
      deb(name, { version, fields, repository }),
    index: ":",
    install: "apt-get -y --allow-downgrades install",
    spec: (name: string) => `${name}=1`,
    file: (version: string) => `/srv/files/local_${version}.deb`,
    needs: "Depends",
    list: "dpkg-query -W -f '${db:Status-Status} ${Package}=${Version}\\n' | sed -n 's/^installed //p' | xargs",
  },
  dnf: {
    build: (name: string, version = "1", fields: string[] = [], repository?: string) =>
      rpm(name, fields, name, { version, repository }),
    index: "createrepo_c -q /srv/repository",
    install: "dnf -y install",
    spec: (name: string) => `${name}-1`,
    file: (version: string) => `/srv/files/noarch/local-${version}-1.noarch.rpm`,
    needs: "Requires",
    list: "rpm -qa --qf '%{NAME}=%{VERSION}\\n' | sort | xargs",
  },
};

describe.each(["apt", "dnf"] as const)("with %s", (manager) => {
  const { build, index, install, spec, file, needs, list } = MANAGERS[manager];

  rootTest("a package file is installed with what it needs, if no other user can change it", async (lab) => {
    const local = ["1", "2"].map((version) =>
      build("local", version, [`${needs}: lib`, "Recommends: extra"], "/srv/files"),
    );
    const { machine, steps, project } = await hostWith(lab, manager, [build("lib"), build("extra"), ...local], {
      removeOrphans: true,
    });
    const from = (path: string) => steps({ all: { install: [path], recommends: false, removalPolicy } });
    await machine.sh("chown guest /srv/files");
    expect(await project.failToApply(from(file("2")))).toContain("another user can change /srv/files,");
    await machine.sh("chown root /srv/files");
    await project.apply();
    expect(await machine.sh(list)).toBe("lib=1 local=2\n");
    await project.apply(from(file("1")));
    expect(await machine.sh(list)).toBe("lib=1 local=1\n");

    machine.write(file("2"), "<html>Not found</html>");
    expect(await project.failToApply(from(file("2")))).toContain(`is not a package that ${manager} can read`);
    await machine.sh("rm -r /srv/files");
    await project.destroy();
    expect(await machine.sh(list)).toBe("lib=1\n");
  });

  opensshRootTest("an upgrade happens once for its triggers, spares what is pinned, and is undone", async (lab) => {
    const names = ["a", "b", "pinned"];
    const { machine, steps, project } = await hostWith(
      lab,
      manager,
      names.map((name) => build(name)),
    );
    const publish = (...builds: string[]) => machine.sh([...builds, index].join("\n"));
    await machine.sh(`${install} a b pinned`);
    await publish(build("a", "2"), build("b", "2", [`${needs}: new`]), build("pinned", "2"), build("new"));
    const patch = (props) => steps({ pin: { install: ["pinned=1"] }, all: { upgrade: true, ...props } });

    expect(await project.failToApply(patch(sick))).toMatch(/upgrading a b .*The change is undone/);
    expect(await machine.sh(list)).toBe("a=1 b=1 pinned=1\n");
    await project.apply(patch({ install: ["a", "pinned"] }));
    expect(await machine.sh(list)).toBe("a=2 b=1 pinned=1\n");
    await project.apply(patch({ triggers: { month: 1 }, detectDrift: true }));
    expect(await machine.sh(list)).toBe("a=2 b=2 new=1 pinned=1\n");

    await publish(build("a", "3"), `${install} ${spec("b")}`);
    expect((await project.apply()).output).toContain("b is back at its old version");
    expect(await machine.sh(list)).toBe("a=2 b=2 new=1 pinned=1\n");
    await project.apply(patch({ triggers: { month: 2 } }));
    expect(await machine.sh(list)).toBe("a=3 b=2 new=1 pinned=1\n");
  });
});

rootTest.on({ shell: "busybox" })(
  "an undone upgrade removes nothing whose old version is gone, and a source that is down fails one",
  async (lab) => {
    const { machine, steps, project } = await hostWith(lab, "apt", [deb("lib"), deb("app"), deb("other")]);
    await machine.sh(`apt-get -y install app lib other; apt-mark auto other; rm /srv/repository/app_1.deb
    ${deb("lib", { version: "2" })}; ${deb("other", { version: "2" })}; ${deb("app", { version: "2", fields: ["Depends: lib (>= 2)"] })}`);
    expect(await project.failToApply(steps({ all: { upgrade: true, ...sick } }))).toMatch(
      /could not be put back: (app=1 lib=1|lib=1 app=1)\./,
    );
    expect(await machine.sh(`${MANAGERS.apt.list}; apt-mark showauto`)).toBe("app=2 lib=2 other=1\nother\n");

    machine.write("/etc/apt/sources.list.d/down.list", "deb [trusted=yes] file:/srv/none ./\n");
    expect(await project.failToApply(steps({ all: { upgrade: true } }))).toContain("could not read every source");
  },
);

opensshRootTest(
  "a hold is previewed, repaired, follows a new version, and goes with the last step that wants it",
  async (lab) => {
    const packages = [deb("a"), deb("a", { version: "2" }), deb("b"), deb("theirs")];
    const { machine, steps, project } = await hostWith(lab, "apt", packages, { removeOrphans: true, preview: true });
    const state = () => machine.sh(`${MANAGERS.apt.list}; apt-mark showhold | xargs`);
    await machine.sh("apt-get -y install theirs; apt-mark hold theirs");
    const all = { install: ["a=1", "b", "theirs"], hold: true, detectDrift: true, removalPolicy };
    expect(linesOf((await project.apply(steps({ all }))).output)).toEqual([
      "install a=1",
      "install b",
      "hold a",
      "hold b",
    ]);
    await machine.sh("apt-mark unhold b");
    expect((await project.apply()).output).toContain("b is not held");
    expect(await state()).toBe("a=1 b=1 theirs=1\na b theirs\n");

    await project.failToApply(steps({ all: { ...all, install: ["a=2"], ...sick } }));
    expect(await state()).toBe("a=1 b=1 theirs=1\na b theirs\n");
    const { output } = await project.apply(steps({ all: { ...all, install: ["a"], upgrade: true } }));
    expect(linesOf(output)).toEqual([
      "release the hold on b",
      "refresh the package lists, and upgrade what is newer",
      "upgrade a",
    ]);
    expect(await state()).toBe("a=2 b=1 theirs=1\na theirs\n");

    await project.apply(steps({ renamed: { ...all, install: ["a"] } }));
    expect(await state()).toBe("a=2 theirs=1\na theirs\n");
    await project.destroy();
    expect(await state()).toBe("theirs=1\ntheirs\n");
  },
);

rootTest.on({ shell: "bash" })(
  "startServices: false keeps services from starting, and gives the host its policy back even after a kill",
  async (lab) => {
    const scripts = (name: string, first = ":") => ({
      postinst: `${first}; invoke-rc.d ${name} start`,
      prerm: `invoke-rc.d ${name} stop`,
    });
    const waits = "test -e /run/waiting || { echo $$ >/run/pid; mv /run/pid /run/waiting; sleep 60; }";
    const packages = [deb("one", { scripts: scripts("one") }), deb("slow", { scripts: scripts("slow", waits) })];
    const { machine, steps, project } = await hostWith(lab, "apt", packages);
    const policy = "#!/bin/sh\necho asked >>/run/actions\n";
    await machine.sh("rm -f /usr/sbin/policy-rc.d");
    for (const name of ["one", "slow"]) {
      machine.write(`/etc/init.d/${name}`, `#!/bin/sh\necho ${name} $1 >>/run/actions\n`, 0o755);
    }
    await project.apply(steps({ all: { install: ["one"], startServices: false } }));
    expect(["/opt/one", "/run/actions", "/usr/sbin/policy-rc.d"].map((path) => machine.has(path))).toEqual([
      true,
      false,
      false,
    ]);

    machine.write("/usr/sbin/policy-rc.d", policy, 0o755);
    const second = steps({ all: { install: ["slow"], remove: ["one"], startServices: false } });
    const apply = await project.synth(second).start("apply", "-auto-approve");
    await until(() => machine.has("/run/waiting"), "the package's script");
    // The script's ancestors, up to the login, and their process groups.
    await machine.sh(`pid=$(cat /run/waiting); groups=
    while [ "$(ps -o comm= -p $pid | cut -c -4)" != sshd ]; do groups="-$(ps -o pgid= -p $pid | xargs) $groups"; pid=$(ps -o ppid= -p $pid | xargs); done
    for signal in STOP KILL; do kill -s $signal -- $groups 2>/dev/null || :; done`);
    expect((await apply.done).ok).toBe(false);
    expect(machine.read("/usr/sbin/policy-rc.d")).not.toBe(policy);
    await machine.sh("invoke-rc.d one restart");
    expect(machine.read("/run/actions")).toBe("asked\none stop\nasked\none restart\n");

    await project.apply();
    expect(machine.read("/run/actions")).not.toContain(" start");
    expect(await machine.sh("cat /usr/sbin/policy-rc.d*; stat -c %a /usr/sbin/policy-rc.d*")).toBe(`${policy}755\n`);
  },
);

opensshRootTest("answers reach a package, and a purge takes its configuration; both are undone", async (lab) => {
  const postinst = `. /usr/share/debconf/confmodule; db_get tool/mode; mode=$RET; db_get tool/secret
    echo "$mode $RET" >>/run/configured; db_set tool/secret ""`;
  const packages = [
    deb("tool", { scripts: { postinst } }),
    deb("old", { config: true }),
    deb("gone", { config: true }),
  ];
  const { machine, steps, project } = await hostWith(lab, "apt", packages, { preview: true });
  await machine.sh("apt-get -y install old gone; apt-get -y remove gone; echo edited >/etc/old.conf");
  const answering = (mode: string) => ({
    install: ["tool"],
    answers: [`tool tool/mode string ${mode}`, "tool tool/secret password hunter2"],
    detectDrift: true,
  });
  const { output } = await project.apply(steps({ all: answering("it's  $fast") }));
  expect([machine.read("/run/configured"), /hunter2|warning:/.test(output)]).toEqual(["it's  $fast hunter2\n", false]);
  expect(linesOf(output)).toEqual(["install tool", "answer tool/mode", "give the passwords that differ"]);
  expect(await project.plan()).toContain("No changes");

  const all = { ...answering("slow"), remove: ["old", "gone"], purgeConfig: true };
  const healthCheck = { stableFor: "0s", inline: ["ls /etc >/run/seen", "false"], timeout: "1s" };
  expect(await project.failToApply(steps({ all: { ...all, healthCheck } }))).toContain(
    "The change is undone. Not undone: any data that the purge of old gone deleted.",
  );
  expect(machine.read("/run/seen")).not.toMatch(/^(old|gone).conf$/m);
  expect(await machine.sh("cat /etc/old.conf /opt/old /etc/gone.conf; tail -n 2 /run/configured")).toBe(
    "edited\n1\n1\nslow hunter2\nit's  $fast \n",
  );

  await project.apply(steps({ all }));
  await machine.sh(
    "echo tool tool/mode string other | debconf-set-selections; apt-get -y install old; apt-get -y remove old",
  );
  expect((await project.apply()).output).toMatch(/old is not purged[^]*the answer to tool\/mode differs/);
  expect([machine.has("/etc/old.conf"), await machine.sh("debconf-show tool")]).toEqual([
    false,
    expect.stringContaining("tool/mode: slow"),
  ]);
});

rootTest("dnf refuses hold, and passes over what only apt needs", async (lab) => {
  const { machine, steps, project } = await hostWith(lab, "dnf", [rpm("tool")]);
  const all = { install: ["tool"], answers: ["tool tool/mode select fast"], startServices: false, purgeConfig: true };
  expect(await project.failToApply(steps({ all: { ...all, hold: true } }))).toContain("hold works only with apt");
  expect(machine.has("/opt/tool")).toBe(false);
  await project.apply(steps({ all }));
  expect(machine.has("/opt/tool")).toBe(true);
});

test.each([
  [{ install: ["./tool.deb"] }, 'install[0] "./tool.deb" is not a name'],
  [{ install: ["/opt/my tool.deb"] }, 'install[0] "/opt/my tool.deb" is not a name'],
  [{ install: ["/opt/tool.tar"] }, 'install[0] "/opt/tool.tar" is not a name'],
  [{ upgrade: true, hold: true }, "hold is for the packages of install"],
  [
    { install: ["a"], answers: ["a a/secret hunter2"] },
    "answers[0] is not one line of package, question, type and value.",
  ],
  [{ install: ["a"], answers: ["a a/b string x\na a/c string y"] }, "answers[0] is not one line"],
  [{ install: ["a"], answers: ["a a/mode select slow"] }, 'web/first disagrees on the answer to "a/mode"'],
])("%j is refused at synth", (props, message) => {
  const { stack, host } = newStack();
  new RemotePackages(stack, "first", { host, install: ["a"], answers: ["a a/mode select fast"] });
  expect(() => new RemotePackages(stack, "it", { host, ...props })).toThrow(`web/it: ${message}`);
});
