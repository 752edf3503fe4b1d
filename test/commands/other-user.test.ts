import { RemoteCommand, RemoteValue, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.on({ client: "openssh" })("what a command's user writes or prints never acts as root", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh(`
    mkdir -m 777 /opt/log; install -m 666 /dev/null /opt/log/ids
    install -d -o app /opt/app
    printf '#!/bin/sh\\nid -un >>/opt/log/ids; exec sh "$@"\\n' >/opt/app/bash; chown app /opt/app/bash; chmod 755 /opt/app/bash
    setsid sleep 800 </dev/null >/dev/null 2>&1 & echo $! >/opt/bystander`);
  const project = new Project(lab);
  const output = await project.failToApply((stack) => {
    const common = { host: new SshHost(stack, "box", as("deploy")), user: "app" };
    const append = `echo 'id -un >>/opt/log/ids' >>"\${0%/*}/commands"; touch /opt/log/appended`;
    new RemoteCommand(stack, "retried", { ...common, retries: 1, inline: [append, "! mkdir /opt/log/once"] });
    new RemoteValue(stack, "succeeds", { ...common, inline: [append] });
    new RemoteCommand(stack, "shell", { ...common, interpreter: ["/opt/app/bash"], inline: ["true", "true"] });
    const position = ["true", 'echo "7 made up" >"${0%/*}/position"; false'];
    new RemoteCommand(stack, "position", { ...common, inline: position });
    // Each process of this machine may be the one that relays the output.
    const print = (mark: string) =>
      `for p in /proc/[0-9]*; do echo "cdktf-provision-\${p##*/}:${mark}"; done >&2; sleep 20`;
    new RemoteCommand(stack, "group", { ...common, timeout: "2s", inline: [print("started $(cat /opt/bystander)")] });
    new RemoteCommand(stack, "end", { ...common, timeout: "3s", inline: [print("ended 0")] });
    new RemoteCommand(stack, "session", { ...common, inline: ["echo cdktf-provision-session:log-out"] });
  });
  expect({
    appended: machine.has("/opt/log/appended"),
    ids: [...new Set(machine.read("/opt/log/ids").trim().split("\n"))],
    bystander: await machine.sh("grep -c '^State:.S' /proc/$(cat /opt/bystander)/status || :"),
    stopped: [2, 3].filter((seconds) => output.includes(`was stopped after ${seconds} s`)),
    position: /at element (7.*?) of 2/.exec(output)?.[1],
    printed: output.includes("cdktf-provision-session log-out"),
  }).toEqual({ appended: true, ids: ["app"], bystander: "1\n", stopped: [2, 3], position: "7", printed: true });
});
