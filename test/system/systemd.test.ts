import { TerraformVariable } from "cdktf";
import { Content, RemoteReboot, RemoteService, SshClient, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

const SLEEPS = "[Service]\nExecStart=/bin/sleep infinity\n";
const AT_BOOT = "[Install]\nWantedBy=multi-user.target\n";
const ear = (path: string) => Content.text(`[Socket]\nListenStream=${path}\n[Install]\nWantedBy=sockets.target\n`);

guestTest(
  "units with a past come up and start at boot, or the step says why not",
  async (lab) => {
    const guest = await Guest.start(lab);
    await guest.sh(`cd /lib/systemd/system
      for name in brief@ formal masked; do printf '${SLEEPS}${AT_BOOT}' >$name.service; done
      printf '${SLEEPS}' >ear.service
      ln -s formal.service nick.service
      systemctl mask masked; systemctl enable --runtime --now brief@one`);
    const project = new Project(lab);
    const services = (all: (token: (text: string) => Content) => object) => (stack) => {
      // The built-in client gives systemctl a terminal.
      const ssh = { ...guest.props.ssh, client: SshClient.BUILT_IN };
      const host = new SshHost(stack, "box", { ...guest.props, ssh });
      const nothing = new TerraformVariable(stack, "nothing", { default: "" }).stringValue;
      for (const [name, props] of Object.entries(all((text) => Content.text(text + nothing)))) {
        new RemoteService(stack, name, { host, sudo: true, name, ...props });
      }
    };
    const lasting = { "brief@one": {}, nick: {}, static: { unit: Content.text(SLEEPS) } };
    const crashLoop =
      "[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sleep 2\nRestart=always\nRestartSec=0\n";
    const first = await project.failToApply(
      services((token) => ({
        ...lasting,
        shaky: { unit: Content.text(crashLoop + AT_BOOT) },
        "ear.socket": { unit: ear("/run/a") },
        masked: {},
        empty: { unit: token("") },
      })),
    );
    await guest.sh("systemctl start ear.service");
    const second = await project.failToApply(
      services((token) => ({
        ...lasting,
        shaky: {},
        rival: { name: "static", unit: token(SLEEPS + AT_BOOT) },
        "ear.socket": { unit: ear("/run/b") },
        fails: { unit: Content.text(`[Service]\nType=oneshot\nExecStart=/bin/false\n${AT_BOOT}`) },
      })),
    );
    const listening = await guest.sh(
      "systemctl disable --now shaky; systemctl is-active ear.socket ear.service || :; grep -o '/run/[ab]$' /proc/net/unix || :",
    );

    // As systemd 257 does for root, this reboot obeys an inhibitor and does not name it.
    await guest.sh(`mv /sbin/reboot /sbin/reboot.real
      printf '#!/bin/sh\\nsystemctl --check-inhibitors=yes reboot 2>/dev/null\\n' >/sbin/reboot; chmod +x /sbin/reboot
      systemd-run --unit backup systemd-inhibit --what shutdown --who nightly-backup sleep infinity
      until systemd-inhibit --list | grep -q nightly; do sleep 1; done`);
    const rebooting = new Project(lab);
    const refusal = await rebooting.failToApply(
      (stack) => new RemoteReboot(stack, "reboot", { host: new SshHost(stack, "box", guest.props), sudo: true }),
    );
    await guest.sh("systemctl stop backup; mv /sbin/reboot.real /sbin/reboot");
    await rebooting.apply();

    expect({
      warnings: [...first.matchAll(/warning: (\S+) will not start at boot/g)].map(([, name]) => name),
      masked: first.includes("masked.service is masked by"),
      empty: first.includes("the text of the unit empty.service is empty"),
      rival: second.includes("this would replace /etc/systemd/system/static.service, against what test/static wants"),
      fails: second.includes("fails.service did not start"),
      revert: /shaky.service did not stay up.*which stays there when unit is taken out/.test(second),
      hasColours: (first + second).includes("\x1b["),
      listening,
      inhibitor: /inhibitor lock.*nightly-backup/.test(refusal),
      booted: await guest.sh(
        "systemctl is-active brief@one formal ear.socket | xargs; find /etc/systemd -name 'empty*'",
      ),
    }).toEqual({
      warnings: ["static.service"],
      masked: true,
      empty: true,
      rival: true,
      fails: true,
      revert: true,
      hasColours: false,
      listening: "active\nactive\n/run/b\n",
      inhibitor: true,
      booted: "active active active\n",
    });
  },
  1_200_000,
);
