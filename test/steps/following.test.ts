import { rmSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { settingOn } from "../support/resources";

applyTest("runOn runs a command only after a real change, and it stays owed until it has succeeded", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("setting", "a");
  const build =
    (value: string, text: string, props = {}) =>
    (stack) => {
      const host = new SshHost(stack, "box", box.props);
      const files = text ? { [box.path("file")]: Content.text(text) } : {};
      const runOn = [settingOn(host, value, props), new RemoteFiles(stack, "set", { host, files })];
      new RemoteCommand(stack, "reload", { host, runOn, inline: ["test ! -e broken", "echo reload >>log"] });
    };
  expect((await project.apply(build("a", ""))).output).toContain("nothing in runOn has changed");
  await project.apply(build("a", "1"));
  await project.apply(build("a", "1", { triggers: { again: 1 } }));
  expect(box.takeLog()).toEqual(["reload"]);

  await project.failToApply(
    build("undone", "1", { healthCheck: { stableFor: "0s", inline: ["false"], timeout: "1ms" } }),
  );
  await project.apply(build("a", "1"));
  expect(box.takeLog()).toEqual(["apply undone", "undo undone"]);

  box.write("broken", "");
  await project.failToApply(build("b", "1"));
  rmSync(box.path("broken"));
  await project.apply();
  expect(box.takeLog()).toEqual(["apply b", "reload"]);
});
