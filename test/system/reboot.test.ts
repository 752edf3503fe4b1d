import { readFileSync } from "node:fs";
import { Content, RemoteCommand, RemoteReboot, RemoteSequence, RemoteService, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

guestTest(
  "what follows a reboot runs once the machine is back",
  async (lab) => {
    const guest = await Guest.start(lab);
    const bootId = () => guest.sh("cat /proc/sys/kernel/random/boot_id");
    const first = await bootId();
    const { output } = await new Project(lab).apply((stack) => {
      const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", guest.props), sudo: true });
      new RemoteCommand(stack, "before", { host, inline: ["cat /proc/sys/kernel/random/boot_id >>/etc/seen"] });
      new RemoteReboot(stack, "reboot", { host });
      new RemoteCommand(stack, "after", { host, inline: ["cat /proc/sys/kernel/random/boot_id >>/etc/seen"] });
    });
    const second = await bootId();
    expect(output).toContain("the machine is back");
    expect([first === second, await guest.sh("cat /etc/seen")]).toEqual([false, first + second]);
  },
  900_000,
);

guestTest(
  "a reboot happens once, though its step is tried again; a service that dies shows its log",
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab);
    const bootId = () => guest.sh("cat /proc/sys/kernel/random/boot_id");
    const build =
      (version: number, command = "sleep infinity") =>
      (stack) => {
        const asRoot = { host: new SshHost(stack, "box", guest.props), sudo: true };
        const unit = Content.text(
          `\ufeff[Service]\r\nExecStart=sh -c '${command}'\r\nRestart=always\r\n[Install]\r\nWantedBy=multi-user.target`,
        );
        const service = new RemoteService(stack, "app", { ...asRoot, name: "app", unit });
        const reboot = new RemoteReboot(stack, "reboot", {
          ...asRoot,
          dependsOn: [service],
          triggers: { version },
          unless: ["test -e /etc/needless"],
          healthCheck: { stableFor: "0s", inline: ["test -e /etc/well"], timeout: "1s" },
        });
        const inline = ["cat /proc/sys/kernel/random/boot_id >/etc/seen", "systemctl is-active app >>/etc/seen"];
        new RemoteCommand(stack, "after", { ...asRoot, inline, dependsOn: [reboot] });
      };
    const first = await bootId();
    expect(await project.failToApply(build(1, "echo no such database; sleep 1; exit 1"))).toMatch(
      /did not stay up.*no such database/,
    );
    // As systemd 257 does for root, this reboot obeys an inhibitor and does not name it.
    await guest.sh(`mv /sbin/reboot /sbin/reboot.real
      printf '#!/bin/sh\\nsystemctl --check-inhibitors=yes reboot 2>/dev/null\\n' >/sbin/reboot; chmod +x /sbin/reboot
      systemd-run --unit backup systemd-inhibit --what shutdown --who nightly-backup sleep infinity
      until systemd-inhibit --list | grep -q nightly; do sleep 1; done`);
    expect(await project.failToApply(build(1))).toMatch(/rebooting.*inhibitor lock.*nightly-backup/);
    await guest.sh("systemctl stop backup; mv /sbin/reboot.real /sbin/reboot");
    expect(await project.failToApply()).toMatch(/the machine is back.*healthCheck failed/);
    const second = await bootId();
    await guest.sh("touch /etc/well");
    await project.apply();
    await guest.sh("touch /etc/needless");
    await project.apply(build(2));
    expect([first === second, await bootId(), await guest.sh("cat /etc/seen")]).toEqual([
      false,
      second,
      `${second}active\n`,
    ]);

    // The same in turns, with a key that only the first login is given.
    await new Project(lab).apply((stack) => {
      const { address, ssh } = guest.props;
      const login = { ...ssh, privateKeyPath: undefined, privateKey: readFileSync(guest.key, "utf8") };
      const inTurns = {
        host: new SshHost(stack, "fleet", { address, count: 1, ssh: login }),
        sudo: true,
        batchSize: 1,
      };
      const reboot = new RemoteReboot(stack, "reboot", inTurns);
      const healthCheck = { stableFor: "0s", inline: ["cat /proc/sys/kernel/random/boot_id >/etc/seen"] };
      new RemoteService(stack, "app", { ...inTurns, name: "app", healthCheck, dependsOn: [reboot] });
    });
    const third = await bootId();
    expect([third === second, await guest.sh("cat /etc/seen")]).toEqual([false, third]);
  },
  900_000,
);
