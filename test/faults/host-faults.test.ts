import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { Scene } from "../support/faults";
import { applyTest, rootTest } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { ThrowawayHost } from "../support/throwaway-host";

const fileAndCommand = (delivery: Delivery, props, path: string) => (stack) => {
  const host = new SshHost(stack, "box", props);
  const files = new RemoteFiles(stack, "set", {
    host,
    delivery,
    files: { [path]: Content.text("x") },
    afterFiles: ["echo after >>log"],
  });
  new RemoteCommand(stack, "command", { host, inline: ["echo command >>log"], dependsOn: [files] });
};

describe.each(Object.values(Delivery))("%s delivery", (delivery) => {
  applyTest("the installer is killed between renames", async (lab) => {
    // Once the files of one folder are in place, this mv kills the installer that called it.
    lab.write(
      "bin/mv",
      `#!/bin/sh\n/bin/mv "$@" || exit\ncase "$*" in */conf/.) if rm ${lab.path("armed")} 2>/dev/null; then kill -9 $PPID; fi; esac\n`,
      0o755,
    );
    const scene = await Scene.start(lab, delivery, { path: [lab.path("bin")] });
    lab.write("armed", "");
    await scene.project.failToApply();
    expect([scene.box.read("conf/large")[0], scene.box.read("other/small")]).toEqual(["2", "1"]);
    scene.expectNothingTruncatedOrLost();
    expect((await scene.project.apply()).output).toContain("undoing an interrupted run");
    await scene.expectConverged();
  });

  applyTest("the work folder is wiped while a command is owed", async (lab) => {
    const scene = await Scene.start(lab, delivery);
    scene.box.write("hold-onChange", "");
    const apply = await scene.project.start("apply", "-auto-approve");
    await apply.printed(/reached onChange/);
    scene.proxy.cut();
    await apply.done;
    await scene.idle();
    [scene.box.workFolder, scene.box.path("hold-onChange")].forEach((path) => rmSync(path, { recursive: true }));

    const output = await scene.project.failToApply();
    expect(scene.box.has(".cdktf-provision")).toBe(false);
    await scene.runCure(output);
    await scene.expectConverged();
  });

  for (const [fault, change] of Object.entries({
    "cut short": (text: string) => text.slice(0, 150),
    "from a newer release": (text: string) => text.replace("manifest\t1", "manifest\t2"),
  })) {
    applyTest(`the manifest is ${fault}`, async (lab) => {
      const scene = await Scene.start(lab, delivery);
      const manifest = `${scene.box.workFolder}/sets/${readdirSync(`${scene.box.workFolder}/sets`)[0]}/manifest`;
      const changed = change(readFileSync(manifest, "utf8"));
      writeFileSync(manifest, changed);
      expect((await scene.project.apply()).output).toContain("manifest is damaged or from a newer release");
      expect(readFileSync(`${manifest}.unreadable`, "utf8")).toBe(changed);
      // Nothing says any more that the set created it, so it must still be there.
      rmSync(scene.box.path("conf/only-in-1"));
      await scene.expectConverged();
    });
  }

  applyTest("two applies at once on one host take turns", async (lab) => {
    const scene = await Scene.start(lab, delivery);
    scene.box.write("hold-validate", "");
    const first = await scene.project.start("apply", "-auto-approve");
    await first.printed(/reached validate/);
    const other = new Project(lab).synth((stack) => {
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", scene.box.props),
        delivery,
        files: { [scene.box.path("second")]: Content.text("x") },
      });
    });
    const second = await other.start("apply", "-auto-approve");
    await second.printed(/waiting for another run/);
    expect(scene.box.has("second")).toBe(false);
    rmSync(scene.box.path("hold-validate"));
    expect([(await first.done).ok, (await second.done).ok, scene.box.read("second")]).toEqual([true, true, "x"]);
    await scene.expectConverged();
  });

  applyTest("a wrong key costs one timeout and one error", async (lab) => {
    const box = await Sshd.start(lab);
    const project = new Project(lab);
    const wrong = { ...box.props, ssh: { ...box.ssh, privateKeyPath: await lab.newKey(), timeout: "2s" } };
    const output = await project.failToApply(fileAndCommand(delivery, wrong, box.path("file")));
    expect([output.match(/Error: /g), /unable to authenticate|Permission denied/.test(output)]).toEqual([
      ["Error: "],
      true,
    ]);
    await project.apply(fileAndCommand(delivery, box.props, box.path("file")));
    expect([box.read("file"), box.takeLog()]).toEqual(["x", ["after", "command"]]);
  });

  applyTest("a host that listens 10 s late is waited for", async (lab) => {
    const box = await Sshd.prepare(lab);
    const project = new Project(lab).synth(
      fileAndCommand(delivery, { ...box.props, ssh: { ...box.ssh, timeout: "1m" } }, box.path("file")),
    );
    const apply = await project.start("apply", "-auto-approve");
    await apply.printed(/Connecting to remote host|waiting for 127/);
    await pause(10_000);
    await box.listen();
    expect([(await apply.done).ok, box.read("file"), box.takeLog()]).toEqual([true, "x", ["after", "command"]]);
  });

  for (const full of ["/srv", "/home/deploy"]) {
    rootTest(`the disk of ${full} fills up`, async (lab) => {
      const machine = await ThrowawayHost.start(lab);
      const as = await machine.startSshd();
      await machine.sh(`mount -t tmpfs -o size=4m small ${full}; chown deploy /srv ${full}`);
      const project = new Project(lab);
      const [one, two] = [randomBytes(200_000), randomBytes(200_000)];
      const build = (data: Buffer) => (stack) => {
        const host = new SshHost(stack, "box", as("deploy"));
        const files = {
          "/srv/large": Content.bytes(data),
          "/srv/text": Content.template(lab.write("t", "${text}"), { text: data.toString("hex", 0, 9000) }),
        };
        const set = new RemoteFiles(stack, "set", { host, delivery, files, afterFiles: ["echo after >>/tmp/log"] });
        new RemoteCommand(stack, "command", {
          host,
          inline: ["echo command >>/tmp/log"],
          triggers: { files: set.digest },
        });
      };
      const holds = (data: Buffer) => [
        readFileSync(machine.path("/srv/large")).equals(data),
        machine.read("/srv/text") === data.toString("hex", 0, 9000),
      ];
      await project.apply(build(one));
      // With more and more room, so that it runs out at one stage after another.
      let failures = 0;
      for (let room = 0; ; room += 64) {
        await machine.sh(
          `head -c ${room}k /dev/zero >${full}/room; cat /dev/zero >${full}/filler 2>/dev/null || :; rm ${full}/room`,
        );
        const { ok } = await project.synth(build(two)).terraform("apply", "-auto-approve");
        await machine.sh(`rm ${full}/filler`);
        if (ok) break;
        failures++;
        expect([holds(one), readdirSync(machine.path("/srv")).sort()]).toEqual([
          [true, true],
          ["large", "text"],
        ]);
      }
      expect([failures > 2, holds(two), machine.read("/tmp/log")]).toEqual([
        true,
        [true, true],
        "after\ncommand\n".repeat(2),
      ]);
    });
  }
});

applyTest("a command meets a wiped work folder", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  rmSync(scene.box.workFolder, { recursive: true });
  const output = await scene.project.failToApply((stack) => {
    new RemoteCommand(stack, "other", {
      host: new SshHost(stack, "box", scene.box.props),
      inline: ["echo other >>log"],
    });
  });
  await scene.runCure(output);
  expect(scene.box.takeLog()).toEqual(["other"]);
});

rootTest("under sudo too, Ctrl-C ends validate and the old file comes back", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  machine.write("/etc/a.conf", "old");
  const project = new Project(lab).synth((stack) => {
    const validate = ["echo reached", "test -e /etc/go || sleep 100"];
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", as("deploy")),
      sudo: true,
      files: { "/etc/a.conf": Content.text("new") },
      validate,
    });
  });
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/\): reached/);
  apply.signal("SIGINT");
  await apply.done;
  await until(() => machine.read("/etc/a.conf") === "old", "the rollback", 20);
  machine.write("/etc/go", "");
  await project.apply();
  expect(machine.read("/etc/a.conf")).toBe("new");
});
