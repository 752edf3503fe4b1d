import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { x } from "../support/mistakes";
import { labTest } from "../support/needs";
import { Project } from "../support/project";
import { jsonOf, newStack, warningsOf } from "../support/synth";

labTest("ten times the sets on a host make at most twelve times the output", async (lab) => {
  const bytesFor = (sets: number) => {
    const { folder } = new Project(lab).synth((stack) => {
      const host = new SshHost(stack, "box", { address: "box" });
      for (let set = 0; set < sets; set++) {
        const names = Array.from({ length: 100 }, (_, i) => [`/srv/${set}/${i}`, x]);
        new RemoteFiles(stack, `set${set}`, { host, delivery: Delivery.BUNDLE, files: Object.fromEntries(names) });
      }
    });
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).reduce(
      (sum, name) => sum + statSync(join(folder, name)).size,
      0,
    );
  };
  expect(bytesFor(50) / bytesFor(5)).toBeLessThan(12);
});

test("a fleet's steps are read through one local each, and a large fleet gets a warning", () => {
  const stackOf = (count: number) => {
    const { stack, host } = newStack({ count });
    for (let i = 0; i < 5; i++) new RemoteCommand(stack, `c${i}`, { host, inline: ["true"] });
    return stack;
  };
  expect([warningsOf(stackOf(100)), warningsOf(stackOf(101))]).toEqual([
    [],
    [expect.stringContaining("plan it slowly")],
  ]);
  expect(JSON.stringify(jsonOf(stackOf(2)).resource)).not.toMatch(/(null_resource|terraform_data)\.\w+\[count/);
});
