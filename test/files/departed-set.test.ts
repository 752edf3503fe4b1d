import { rmSync } from "node:fs";
import { Construct } from "constructs";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";

applyTest("a set that moves without movedFrom is told of its old self, and how to release its files", async (lab) => {
  const { box, project } = await setUp(lab);
  const site = (isMoved: boolean, names: string[]) => (stack) =>
    new RemoteFiles(isMoved ? new Construct(stack, "child") : stack, "site", {
      host: new SshHost(stack, "box", box.props),
      files: Object.fromEntries(names.map((name) => [box.path(name), Content.text(name)])),
    });
  await project.apply(site(false, ["a", "b"]));
  const { output } = await project.apply(site(true, ["a"]));
  expect(output).toMatch(/on record for the set \w+\/site\. .*its other files stay too.*movedFrom/);

  rmSync(/To release them now, remove (.*)/.exec(output)![1]);
  await project.apply(site(true, []));
  expect([box.has("a"), box.has("b")]).toEqual([false, true]);
});
