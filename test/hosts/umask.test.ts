import { Content, RemoteCommand, RemoteFiles, RemoteResource, RemoteSequence, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { testWith } from "../support/needs";
import { fileKind, previewOf } from "../support/sequences";
import { setUpSudo } from "../support/sudo";

const surveyTest = testWith("terraform", "sshd", "root", "Debian's packages", "the external provider").on({
  client: "openssh",
});

async function setUp(lab: Lab, sudoers: string) {
  const { machine, as, project } = await setUpSudo(lab, sudoers);
  const program =
    (value: string, last = "umask >/etc/umask") =>
    (stack) => {
      const box = new SshHost(stack, "box", { ...as("deploy"), preview: true });
      const host = new RemoteSequence(stack, "all", { host: box, sudo: true, detectDrift: true });
      new RemoteFiles(stack, "set", { host, files: { "/etc/app.conf": Content.text(value) } });
      new RemoteResource(stack, "own", { host, ...fileKind("/etc/own", value) });
      new RemoteCommand(stack, "last", { host, inline: [last] });
    };
  await project.apply(program("one"));
  return { machine, project, program };
}

surveyTest("under a umask of 027, drift, previews and errors get through, and commands keep it", async (lab) => {
  const { machine, project, program } = await setUp(lab, "Defaults umask=027");
  expect(machine.read("/etc/umask")).toBe("0027\n");

  machine.write("/etc/app.conf", "by hand");
  machine.write("/etc/own", "by hand");
  await project.apply();
  expect([machine.read("/etc/app.conf"), machine.read("/etc/own")]).toEqual(["one", "one"]);

  expect(previewOf(await project.plan(program("two", "exit 7")))).toContain("test/set: overwrite /etc/app.conf");
  expect(await project.failToApply()).toMatch(
    /test\/last: the command failed with exit status 7.*own: The change is undone.*set: The old files are in place/,
  );
});

surveyTest("an answer that cannot be written is not taken for no drift", async (lab) => {
  const { machine, project } = await setUp(lab, "");
  // The survey works in /tmp, which fills up as root begins to look.
  await machine.sh("mount -o remount,size=2m /tmp; mv /usr/bin/sudo /usr/bin/real-sudo");
  const fill = 'case "$*" in *ask.sh*) cat /dev/zero >/tmp/filler 2>/dev/null ;; esac';
  machine.write("/usr/bin/sudo", `#!/bin/sh\n${fill}\nexec real-sudo "$@"\n`, 0o755);
  machine.write("/etc/app.conf", "by hand");
  expect((await project.plan()).replace(/\s+/g, " ")).toContain("an answer could not be written");
  expect(machine.has("/tmp/filler")).toBe(true);
});
