import { createHash } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshClient, SshHost } from "cdktf-provision";
import fc from "fast-check";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

// `.ci/soak power` makes twenty cuts. Every fifth, from the first, comes just after an apply, and the others in one.

const CUTS = Number(process.env.CUTS ?? 2);
const MOMENTS = [
  /planning: install/,
  /trace staging:/,
  /trace swap:/,
  /trace report:/,
  /committing/,
  /starting afterFiles/,
];

guestTest(
  `${CUTS} power cuts leave every file whole, and the next apply converges`,
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab);
    // Few files are flushed one by one, and many all at once.
    const namesIn = (version: number) =>
      Array.from({ length: 30 }, (_, i) => `${i % 2}/${i}`).slice(0, version % 2 ? 30 : 3);
    const versions = new Map<string, number>();
    const textOf = (name: string, version: number) => `${name} ${version}\n`.repeat(2000);
    const build = (version: number) => (stack) => {
      const { ssh, address } = guest.props;
      const host = new SshHost(stack, "box", {
        address,
        ssh: { ...ssh, client: Object.values(SshClient)[(version >> 1) % 2] },
      });
      const files = [...versions].map(([name, each]) => [`/srv/www/${name}`, Content.text(textOf(name, each))]);
      const afterFiles = [`echo ${version} >/srv/hook; sync /srv/hook /srv`];
      const set = new RemoteFiles(stack, "set", {
        host,
        sudo: true,
        delivery: Delivery.BUNDLE,
        files: Object.fromEntries(files),
        afterFiles,
      });
      // While it is held the apply cannot end, so a cut cannot come too late. /run does not outlive the cut.
      const inline = ["while [ -e /run/hold ]; do sleep 1; done"];
      new RemoteCommand(stack, "hold", { host, inline, triggers: { files: set.digest } });
    };
    const synth = (version: number) => {
      namesIn(version).forEach((name) => versions.set(name, version));
      process.env.CDKTF_PROVISION_TRACE = "1";
      project.synth(build(version));
      delete process.env.CDKTF_PROVISION_TRACE;
      return [...versions]
        .map(([name, each]) => `${createHash("sha256").update(textOf(name, each)).digest("hex")}  ${name}`)
        .sort();
    };
    const onDisk = async () => (await guest.sh("cd /srv/www; sha256sum */*")).trim().split("\n").sort();
    const bootId = () => guest.sh("cat /proc/sys/kernel/random/boot_id");

    let before = synth(1);
    await project.apply();
    await guest.sh("sync");
    const moments = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...MOMENTS), fc.nat(400))), {
      seed: Number(process.env.SEED ?? 20261226),
      numRuns: CUTS,
    });
    for (const [i, [line, delay]] of moments.entries()) {
      const version = i + 2;
      const after = synth(version);
      const isJustAfter = i % 5 === 0;
      if (!isJustAfter) await guest.sh("touch /run/hold");
      const boot = await bootId();
      const apply = await project.start("apply", "-auto-approve");
      if (isJustAfter) expect((await apply.done).ok).toBe(true);
      else await apply.printed(line).then(() => pause(delay));
      expect(apply.ended).toBe(isJustAfter);
      await guest.cutPower();
      const { ok } = await apply.done;
      await guest.powerOn();
      expect([i, ok, (await bootId()) === boot]).toEqual([i, isJustAfter, false]);

      const found = await onDisk();
      expect([
        i,
        found.length,
        found.filter((each) => !after.includes(each) && (ok || !before.includes(each))),
      ]).toEqual([i, 30, []]);
      expect((await project.apply()).output).not.toContain("damaged");
      expect([await onDisk(), await guest.sh("cat /srv/hook; ls -A /srv/www/* | grep -c cdktf || :")]).toEqual([
        after,
        `${version}\n0\n`,
      ]);
      before = after;
    }
  },
  (CUTS + 1) * 300_000,
);
