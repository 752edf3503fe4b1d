import { mkdirSync, rmSync } from "node:fs";
import { RemoteCommand } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { textSet, watched } from "../support/sets";

applyTest.onEach("client", "delivery")(
  "a new key changes nothing, and a new machine at the old address gets everything",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (identity: string, privateKeyPath: string) => (stack) => {
      const files = textSet(
        box,
        { file: watched("text") },
        {},
        { identity, ssh: { ...box.ssh, privateKeyPath } },
      )(stack);
      new RemoteCommand(stack, "command", {
        host: stack.node.findChild("box"),
        inline: ["echo command >>log"],
        dependsOn: [files],
      });
    };
    await project.apply(build("first", box.key));
    const newKey = await lab.newKey();
    box.authorize(newKey);
    expect(await project.plan(build("first", newKey))).toContain("No changes");

    rmSync(box.home, { recursive: true });
    mkdirSync(box.home);
    await project.apply(build("second", newKey));
    expect([box.read("file"), box.takeLog()]).toEqual(["text", ["changed", "after", "command"]]);

    // Made from an image of the old one: the files and the work folder are there already.
    await project.apply(build("third", newKey));
    expect(box.takeLog()).toEqual(["changed", "after", "command"]);
  },
);
