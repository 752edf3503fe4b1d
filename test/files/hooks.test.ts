import { readdirSync } from "node:fs";
import { applyTest, setUp } from "../support/needs";
import { textSet, watched } from "../support/sets";

applyTest.onEach(
  "shell",
  "client",
  "delivery",
)("a failed validate puts the old files back, and both a revert and a fix recover", async (lab) => {
  const { box, project } = await setUp(lab);
  const validated = (files) => textSet(box, files, { validate: ["! grep -r broken conf"] });
  const good = { "conf/main": watched("good", { mode: "0640" }), "conf/dropped": "old" };
  const broken = { "conf/main": watched("broken"), "conf/new/file": "new" };
  await project.apply(validated(good));
  box.takeLog();

  expect(await project.failToApply(validated(broken))).toContain(
    "validate failed with exit status 1. The old files are in place",
  );
  expect(readdirSync(box.path("conf")).sort()).toEqual(["dropped", "main"]);
  expect([box.read("conf/main"), box.mode("conf/main"), box.read("conf/dropped")]).toEqual(["good", "640", "old"]);
  await project.apply(validated(good));
  expect(box.takeLog()).toEqual([]);

  await project.failToApply(validated(broken));
  await project.apply(validated({ ...broken, "conf/main": watched("fixed") }));
  expect(readdirSync(box.path("conf")).sort()).toEqual(["main", "new"]);
  expect([box.read("conf/main"), box.takeLog()]).toEqual(["fixed", ["changed", "after"]]);
});

applyTest.onEach("client", "delivery")(
  "a hook that fails undoes the set, which is tried again, and an edited one runs once",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (...afterFiles: string[]) => textSet(box, { a: watched("a"), b: watched("b") }, { afterFiles });
    const needsFlag = build("test -e flag && true", "echo after >>log");

    expect(await project.failToApply(needsFlag)).toContain("afterFiles failed with exit status 1");
    expect([box.has("a"), box.takeLog()]).toEqual([false, ["changed", "changed"]]);
    box.write("flag", "");
    await project.apply(needsFlag);
    expect(box.takeLog()).toEqual(["changed", "after"]);

    await project.failToApply(build("no-such-command"));
    expect(box.takeLog()).toEqual(["after"]);
    await project.apply(build("echo corrected >>log"));
    expect(box.takeLog()).toEqual(["corrected"]);
    expect(await project.plan()).toContain("No changes");
  },
);

applyTest("after a hook has failed, the old file is back, and loaded", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (conf: string) => textSet(box, { conf }, { afterFiles: ["cp conf loaded", "grep -q good conf"] });
  await project.apply(build("good"));
  expect(await project.failToApply(build("bad"))).toMatch(/afterFiles failed.*The old files are in place/);
  expect([box.read("conf"), box.read("loaded")]).toEqual(["good", "good"]);
});
