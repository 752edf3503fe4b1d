import { setTimeout as pause } from "node:timers/promises";
import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemotePackages,
  RemoteReboot,
  RemoteSequence,
  RemoteService,
  SshHost,
} from "cdktf-provision";
import fc from "fast-check";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";

// `.ci/soak power` adds twenty power cuts, and a reboot under confirmLogin.
const CUTS = Number(process.env.CUTS ?? 0);

guestTest(
  `drain, a newer version, a reboot and enable are one turn, and the service outlasts a bad config${CUTS ? ` and ${CUTS} power cuts` : ""}`,
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab);
    await guest.sh(`cd /srv/repository; : >Packages
      for version in 1 2; do
        mkdir -p /tmp/$version/DEBIAN /tmp/$version/opt; echo $version >/tmp/$version/opt/version
        printf 'Package: tool\\nVersion: %s\\nArchitecture: all\\nMaintainer: none\\nDescription: none\\n' $version >/tmp/$version/DEBIAN/control
        dpkg-deb -Znone -b /tmp/$version tool$version.deb >/dev/null
        { cat /tmp/$version/DEBIAN/control; printf 'Filename: ./tool%s.deb\\nSize: %s\\nSHA256: %s\\n\\n' $version $(stat -c %s tool$version.deb) $(sha256sum <tool$version.deb | cut -c -64); } >>Packages
      done; dpkg -i tool1.deb; sync`);
    const note = (word: string) =>
      `echo ${word} $(cat /opt/version) $(cut -c -8 /proc/sys/kernel/random/boot_id) >>/srv/log; sync`;
    const program =
      (script: string, { confirmLogin = false, last = "true" } = {}) =>
      (stack) => {
        const box = new SshHost(stack, "box", { ...guest.props, count: 1 });
        const host = new RemoteSequence(stack, "all", {
          ...{ host: box, sudo: true, batchSize: 1, confirmLogin: confirmLogin && { timeout: "3m" } },
          beforeChange: [note("drain")],
          afterChange: [note("enable")],
        });
        new RemotePackages(stack, "tool", { host, install: ["tool=2"] });
        new RemoteReboot(stack, "reboot", { host, triggers: { confirmLogin } });
        const config = new RemoteFiles(stack, "config", { host, files: { "/opt/run": Content.text(script) } });
        const unit = Content.text("[Service]\nExecStart=/bin/sh /opt/run\n[Install]\nWantedBy=multi-user.target\n");
        new RemoteService(stack, "service", { host, name: "app", unit, restartOn: [config] });
        new RemoteCommand(stack, "last", {
          host,
          inline: ["while [ -e /run/hold ]; do sleep 1; done", last],
          undo: ["true"],
        });
      };
    const script = (version: number) => `echo ${version} >/run/live; exec sleep 1d\n`;
    const expectRunning = async (version: number) =>
      expect(await guest.sh("systemctl is-active app; cat /run/live /opt/run")).toBe(
        `active\n${version}\n${script(version)}`,
      );

    await project.apply(program(script(1)));
    const [drain, enable, ...more] = (await guest.sh("cat /srv/log"))
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
    expect([drain.slice(0, 2), enable.slice(0, 2), more, drain[2] === enable[2]]).toEqual([
      ["drain", "1"],
      ["enable", "2"],
      [],
      false,
    ]);
    await expectRunning(1);

    expect(await project.failToApply(program("exit 1\n"))).toMatch(
      /error: test\/service: .*test\/config: The old files are in place/,
    );
    await expectRunning(1);

    const places = [
      /==> test\/config/,
      /==> test\/service/,
      /==> test\/last/,
      /running service.sh undo/,
      /running install.sh undo/,
      /running service.sh heal/,
    ];
    const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(places.length - 1), fc.nat(1500))), {
      seed: Number(process.env.SEED ?? 2),
      numRuns: CUTS,
    });
    for (const [i, [place, delay]] of moments.entries()) {
      const isInTheUndo = place > 2;
      if (!isInTheUndo) await guest.sh("touch /run/hold");
      process.env.CDKTF_PROVISION_TRACE = "1";
      project.synth(program(script(i + 2), { last: `${!isInTheUndo} ${i}` }));
      delete process.env.CDKTF_PROVISION_TRACE;
      const apply = await project.start("apply", "-auto-approve");
      await until(() => places[place].test(apply.output) || apply.ended, "the moment", 300);
      await pause(delay);
      expect(apply.output).not.toContain("running afterChange");
      await guest.cutPower();
      expect((await apply.done).ok).toBe(false);
      await guest.powerOn();
      const version = i % 2 ? i + 2 : 1;
      expect((await project.apply(program(script(version)))).output).toContain("undoing an interrupted run");
      await expectRunning(version);
      expect(await guest.sh("tail -n 1 /srv/log")).toMatch(/^enable 2/);
    }
    if (!CUTS) return;

    const { output } = await project.apply(program(script(0), { confirmLogin: true }));
    expect(output).toMatch(
      /rebooting[^]*the machine is back[^]*a new login has confirmed the change[^]*running afterChange/,
    );
    await expectRunning(0);
  },
  1_200_000 + CUTS * 300_000,
);

guestTest(
  "what is corrected while the machine reboots is what runs once it is back",
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab);
    const note = (word: string) => [`echo ${word} >>/srv/log; sync`];
    const program = (word: string) => (stack) => {
      const box = new SshHost(stack, "box", guest.props);
      const commands = { beforeChange: note("drain"), afterChange: note(`enable-${word}`) };
      const host = new RemoteSequence(stack, "all", { host: box, sudo: true, ...commands });
      new RemoteReboot(stack, "reboot", { host, triggers: { kernel: "new" } });
      new RemoteCommand(stack, "last", {
        host,
        inline: ["true"],
        healthCheck: { stableFor: "0s", inline: note(`check-${word}`) },
      });
    };
    const bootId = () => guest.sh("cat /proc/sys/kernel/random/boot_id").catch(() => first);
    const first = await guest.sh("cat /proc/sys/kernel/random/boot_id");
    project.synth(program("typo"));
    const apply = await project.start("apply", "-auto-approve");
    await until(
      async () => (await guest.sh("systemctl is-system-running || :").catch(() => "stopping")).includes("stopping"),
      "the shutdown",
      300,
    );
    apply.signal("SIGINT");
    expect((await apply.done).ok).toBe(false);
    await until(async () => (await bootId()) !== first, "the new boot", 300);
    const second = await bootId();
    await project.apply(program("fixed"));
    expect([await guest.sh("cat /srv/log"), await bootId()]).toEqual(["drain\ncheck-fixed\nenable-fixed\n", second]);
  },
  900_000,
);
