import { rmSync } from "node:fs";
import { Content, RemoteResource, RemovalPolicy, SshHost } from "cdktf-provision";
import { applyTest, rootTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { SETTING, setting } from "../support/resources";
import { setUpSudo } from "../support/sudo";

applyTest.quick.onEach("client")("it applies only what differs, and undoes a change that fails", async (lab) => {
  const { box, project } = await setUp(lab);
  const healthCheck = { stableFor: "0s", inline: ["! grep -q ill setting"], timeout: "1ms" };
  box.write("setting", "one");
  expect((await project.apply(setting(box, "one"))).output).toContain("as wanted");
  expect((await project.apply(setting(box, "two", { healthCheck }))).output).toContain("the setting is one");
  expect([box.read("setting"), box.takeLog()]).toEqual(["two", ["apply two"]]);

  expect(await project.failToApply(setting(box, "ill", { healthCheck }))).toContain(
    "healthCheck failed with exit status 1. The change is undone.",
  );
  expect(await project.failToApply(setting(box, "half", { apply: [...SETTING.apply, "exit 3"] }))).toContain(
    "apply failed with exit status 3 at element 4 of 4. The change is undone.",
  );
  expect([box.read("setting"), box.takeLog()]).toEqual(["two", ["apply ill", "undo ill", "apply half", "undo half"]]);
});

applyTest(
  "a check that errs, or still fails after apply, fails the step; so does a change with no undo",
  async (lab) => {
    const { box, project } = await setUp(lab);
    box.write("setting", "old");
    expect(await project.failToApply(setting(box, "a", { check: ["no-such-command"] }))).toContain(
      "check failed with exit status 127",
    );
    expect(await project.failToApply(setting(box, "a", { check: ["sleep 9"], timeout: "1s" }))).toContain(
      "check was stopped",
    );
    expect(box.takeLog()).toEqual([]);
    expect(await project.failToApply(setting(box, "a", { check: ["echo never; false"] }))).toMatch(
      /after apply, the host still differs: never.*The change is undone/,
    );
    expect(await project.failToApply(setting(box, "b", { check: ["false"], undo: undefined }))).toContain(
      "It has no undo",
    );
    expect(box.read("setting")).toBe("b");
  },
);

applyTest(
  "a killed change is undone by its own undo and environment, and a failed undo blocks nothing",
  async (lab) => {
    const { box, project } = await setUp(lab);
    box.write("setting", "old");
    const kill = 'kill -9 $(ls .cdktf-provision/jobs | cut -d - -f 1) $(pgrep -f "[r]esource.sh $PWD")';
    await project.failToApply(setting(box, "killed", { apply: [...SETTING.apply, kill] }));
    expect([box.read("setting"), box.takeLog()]).toEqual(["killed", ["apply killed"]]);
    const { output } = await project.apply(setting(box, "old", { undo: ["exit 1"] }));
    expect([output.includes("undoing an interrupted change"), box.read("setting"), box.takeLog()]).toEqual([
      true,
      "old",
      ["undo killed"],
    ]);

    expect(await project.failToApply(setting(box, "a", { check: ["false"], undo: ["exit 1"] }))).toContain(
      "could not be undone",
    );
    const healthCheck = { stableFor: "0s", inline: ["false"], timeout: "1ms" };
    expect(await project.failToApply(setting(box, "b", { healthCheck }))).toContain("goes on from the host as it is");
    expect(box.read("setting")).toBe("old");
  },
);

rootTest("as another user it has its files, its undo and its memory, and leaves none behind", async (lab) => {
  const { machine, as, project } = await setUpSudo(lab);
  const build =
    (text?: string, props = {}) =>
    (stack) => {
      const host = new SshHost(stack, "box", { ...as("deploy"), removeOrphans: true });
      if (text === undefined) return;
      new RemoteResource(stack, "it", {
        host,
        user: "guest",
        files: { "wanted.txt": Content.text(text) },
        check: Content.text('\ufeff#!/bin/sh\r\ncmp -s "$FILES/wanted.txt" conf'),
        apply: ['cp conf "$UNDO"', 'cp -n conf "$MEMORY"', 'cp "$FILES/wanted.txt" conf'],
        undo: ['cp "$UNDO/conf" conf'],
        remove: ['cp "$MEMORY/conf" conf'],
        removalPolicy: RemovalPolicy.DESTROY,
        ...props,
      });
    };
  await machine.sh("su guest -c 'printf first >~/conf'");
  await project.apply(build("second"));
  await project.failToApply(build("third", { healthCheck: { stableFor: "0s", inline: ["false"], timeout: "1ms" } }));
  expect(machine.read("/home/guest/conf")).toBe("second");
  await project.apply(build());
  expect(
    await machine.sh(
      "cat /home/guest/conf; ls /var/lib/cdktf-provision/resources /home/deploy/.cdktf-provision/steps | grep -v : | xargs; find /tmp -name 'cdktf-provision.*'",
    ),
  ).toBe("first\n");
});

rootTest("its files are closed to all but its user", async (lab) => {
  const { machine, on, project } = await setUpSudo(lab);
  const apply = await project
    .synth(
      on("deploy", RemoteResource, {
        user: "guest",
        files: { token: Content.text("hunter2") },
        check: ["test -e done"],
        apply: ['echo "$FILES/token" >where', "until [ -e done ]; do sleep 0.1; done"],
      }),
    )
    .start("apply", "-auto-approve");
  await until(() => machine.has("/home/guest/where") && machine.read("/home/guest/where"), "the apply");
  const readAs = (user: string) => machine.sh(`runuser -u ${user} -- cat $(cat /home/guest/where)`);
  expect(await readAs("guest")).toBe("hunter2");
  await expect(readAs("app")).rejects.toThrow("Permission denied");
  machine.write("/home/guest/done", "");
  expect(await apply.done).toMatchObject({ ok: true });
});

applyTest("steps that name one lock never overlap", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply((stack) => {
    const host = new SshHost(stack, "box", box.props);
    for (const id of "abc") {
      const apply = ["mkdir inside", "sleep 0.3", "rmdir inside", `touch ${id}`];
      new RemoteResource(stack, id, { host, lock: "shared", check: [`test -e ${id}`], apply });
    }
  });
  ["a", "b", "c"].forEach((name) => expect(() => rmSync(box.path(name))).not.toThrow());
});

applyTest("the undo of a first change empties $MEMORY, and a later undo leaves it", async (lab) => {
  const { box, project } = await setUp(lab);
  const remember = 'test -e "$MEMORY/first" || cp setting "$MEMORY/first"';
  const apply = [remember, ...SETTING.apply, 'echo "first $(cat "$MEMORY/first")" >>log', 'test "$VALUE" != bad'];
  const remembered = () => box.takeLog().filter((line) => line.startsWith("first"));
  box.write("setting", "old");
  await project.failToApply(setting(box, "bad", { apply }));
  box.write("setting", "by hand");
  await project.apply(setting(box, "good", { apply }));
  await project.failToApply(setting(box, "bad", { apply }));
  await project.apply(setting(box, "better", { apply }));
  expect(remembered()).toEqual(["first old", "first by hand", "first by hand", "first by hand"]);
});
