import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { Fn, TerraformCount } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { opensshTest } from "../support/needs";
import { Project } from "../support/project";

opensshTest(
  "machines that do not answer are passed over, fail the apply, and are caught up one by one",
  async (lab) => {
    const boxes = await startFleet(lab, 4);
    const project = new Project(lab);
    const noise = randomBytes(1_100_000);
    const program = (version: number) => (stack) => {
      const count = TerraformCount.of(boxes.length);
      const address = Fn.element(
        boxes.map((box) => box.address),
        count.index,
      );
      const ssh = { ...boxes[0].ssh, timeout: "2s" };
      const fleet = new SshHost(stack, "fleet", { ...boxes[0].props, count, address, ssh });
      const host = new RemoteSequence(stack, "all", { host: fleet, batchSize: 1, maxUnreachable: 2 });
      const large = Content.file(lab.write("large", Buffer.concat([noise, Buffer.from(`${version}`)])));
      new RemoteFiles(stack, "site", { host, files: { [`${host.pick(boxes.map((box) => box.home))}/large`]: large } });
      new RemoteCommand(stack, "deploy", { host, inline: [`echo ${version} >>log`] });
    };
    const versions = () =>
      boxes.map((box) => `${readFileSync(box.path("large")).subarray(-1)}:${box.takeLog()}`).join(" ");
    await project.apply(program(1));
    expect(versions()).toBe("1:1 1:1 1:1 1:1");

    await Promise.all(boxes.slice(1).map((box) => box.stop()));
    expect(await project.failToApply(program(2))).toContain(
      "no machine was changed, because 3 do not answer, and maxUnreachable is 2: 1, 2, 3",
    );
    expect(versions()).toBe("1: 1: 1: 1:");

    await boxes[2].listen();
    expect(await project.failToApply(program(3))).toContain(
      "were passed over. Apply again when they are back. done: 0, 2 not answering: 1, 3",
    );
    expect(versions()).toBe("3:3 1: 3:3 1:");

    await boxes[1].listen();
    expect(await project.failToApply()).toContain("done: 1 already up to date: 0, 2 not answering: 3");
    expect(versions()).toBe("3: 3:3 3: 1:");

    await boxes[3].listen();
    await project.apply();
    expect(versions()).toBe("3: 3: 3: 3:3");
    expect(await project.plan()).toContain("No changes");

    // A machine that refuses the login has answered.
    boxes[1].authorize(await lab.newKey());
    expect(await project.failToApply(program(4))).toContain("Permission denied");
    expect(versions()).toBe("3: 3: 3: 3:");
  },
);
