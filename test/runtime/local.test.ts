// The scripts that run where Terraform does, on a throwaway host that stands in for that machine.

import { scriptSource } from "../../lib/shell/scripts";
import { CommandList } from "../../lib/steps/command-list";
import type { Lab } from "../support/lab";
import { testWith } from "../support/needs";
import { ThrowawayHost } from "../support/throwaway-host";

const machineTest = testWith("root", "Debian's packages");

async function startMachine(lab: Lab) {
  const machine = await ThrowawayHost.start(lab, { network: false });
  for (const name of ["local.sh", "run.sh", "client/settings.sh"] as const) {
    machine.write(`/opt/${name}`, scriptSource(name));
  }
  await machine.sh("useradd -m app; mkdir -m 777 /opt/log");
  const local = (options: ConstructorParameters<typeof CommandList>[0]) => {
    const job = new CommandList(options, { is_local: "yes" });
    const text = Buffer.from(`${job.settings().known}${job.commands.known}`).toString("base64");
    return `CDKTF_PROVISION_JOB=${text} sh /opt/local.sh /opt/run.sh as_root`;
  };
  const settings = (then: string) =>
    `sh -euc '. /opt/client/settings.sh; use_machine "ssh_host=box ssh_id=1"; ${then}' 2>&1`;
  return { machine, local, settings };
}

machineTest(
  "with no setsid and the su of macOS (stand-ins), a timeout stops everything and user works",
  async (lab) => {
    const { machine, local } = await startMachine(lab);
    await machine.sh("rm -f /usr/bin/setsid /usr/sbin/runuser /usr/bin/su; chmod 4755 /usr/bin/sudo");
    machine.write("/usr/bin/su", "#!/bin/sh\necho 'su: illegal option -- s' >&2; exit 1\n", 0o755);
    machine.write("/etc/sudoers", "Defaults env_reset,!fqdn\nroot ALL=(ALL) ALL\n", 0o440);
    const inline = ["sh -c 'echo $$ >/opt/log/child; exec sleep 60'"];
    for (const prepare of [":", "rm /usr/bin/perl"]) {
      await machine.sh(prepare);
      await expect(machine.sh(local({ inline, timeout: "1s" }))).rejects.toThrow("was stopped after 1 s");
      expect(await machine.sh("grep -s '^State:.S' /proc/$(cat /opt/log/child)/status || :")).toBe("");
      expect(await machine.sh(local({ inline: ['echo "$(id -un) $PWD"'], user: "app" }))).toBe("app /home/app\n");
    }
    await machine.sh("rm /usr/bin/sudo");
    await expect(machine.sh(local({ inline: ["true"], user: "app" }))).rejects.toThrow("cannot become the user app");
  },
);

machineTest("nothing is run from a place that another user can change, nor is a terminal shared", async (lab) => {
  const { machine, local, settings } = await startMachine(lab);
  await machine.sh("install -d -o app /opt/apps; mkdir /opt/apps/inner /opt/own; ln -s /opt/own /opt/apps/link");
  const folders = {
    "/opt/own": "/opt/own",
    "/opt/apps/link": "/opt/own",
    "/opt/apps/inner": "/tmp",
    "/opt/log": "/tmp",
  };
  for (const [given, used] of Object.entries(folders)) {
    expect(await machine.sh(`TMPDIR=${given} ${local({ inline: ['echo "${0%/*/*/*}"'] })}`)).toBe(`${used}\n`);
    expect(await machine.sh(`HOME=/root TMPDIR=${given} ${settings("echo $private")}`)).toBe(`${used}/cdktf-ssh-0\n`);
  }
  await machine.sh("mkdir -p /opt/own/.ssh; install -m 666 /dev/null /opt/own/.ssh/config");
  await expect(machine.sh(`HOME=/opt/own ${settings("write_config")}`)).rejects.toThrow("every user can write to");
  await machine.sh("chmod 777 /tmp/cdktf-ssh-0");
  await expect(machine.sh(settings(":"))).rejects.toThrow("is not a folder of yours alone");

  const inline = ["if (true </dev/tty) 2>/dev/null; then echo shared; else echo apart; fi"];
  const onTerminal = (user?: string) => machine.sh(`script -qec '${local({ inline, user })}' /dev/null`);
  expect([await onTerminal(), await onTerminal("app")]).toEqual(["shared\r\n", "apart\r\n"]);
});

machineTest("without HOME, the OpenSSH client uses the account's home folder, or names the variable", async (lab) => {
  const { machine, settings } = await startMachine(lab);
  const print = settings('echo $kept $(expanded "~/key")');
  for (const environment of ["-u HOME", "HOME="]) {
    expect(await machine.sh(`runuser -u app -- env ${environment} ${print}`)).toBe(
      "/home/app/.local/state/cdktf-provision /home/app/key\n",
    );
  }
  await expect(machine.sh(`setpriv --reuid 54321 ${print}`)).rejects.toThrow("Set HOME");
});

machineTest("with BusyBox as the only tools, a user's command is checked, handed over and stopped", async (lab) => {
  const { machine, local } = await startMachine(lab);
  await machine.sh(`
    mkdir /opt/busybox /opt/own; busybox --install -s /opt/busybox; ln -sf /usr/bin/busybox /bin/sh
    rm /usr/sbin/runuser; ln -sf /usr/bin/busybox /opt/busybox/su`);
  const inline = ["id -un", "sh -c 'echo $$ >/opt/log/child; exec sleep 60'"];
  await expect(
    machine.sh(`PATH=/opt/busybox TMPDIR=/opt/own ${local({ inline, user: "app", timeout: "2s" })}`),
  ).rejects.toThrow(/^app$[^]*was stopped after 2 s at element 2 of 2/m);
  expect(await machine.sh("grep -s '^State:.S' /proc/$(cat /opt/log/child)/status || :")).toBe("");
});
