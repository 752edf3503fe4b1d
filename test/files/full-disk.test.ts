import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

for (const full of ["/srv", "/home/deploy"]) {
  rootTest.onEach("client", "delivery")(`the disk of ${full} fills up`, async (lab) => {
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
      const set = new RemoteFiles(stack, "set", {
        host,
        delivery: lab.delivery,
        files,
        afterFiles: ["echo after >>/tmp/log"],
      });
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
      // A run that fails at its very end runs the hook on the old files too.
      expect.stringMatching(/^after\ncommand\n(after\n)+command\n$/),
    ]);
  });
}
