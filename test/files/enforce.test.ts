import { chmodSync, rmSync } from "node:fs";
import { applyTest, setUp } from "../support/needs";
import { nextSecond } from "../support/process";
import { textSet, watched } from "../support/sets";

applyTest.onEach("client", "delivery")("enforce repairs drift, and runs commands only then", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(
    textSet(
      box,
      { a: watched("a"), b: "b", c: watched("c", { mode: "0644", onChange: undefined }) },
      { enforce: true },
    ),
  );
  box.takeLog();
  await nextSecond();
  expect((await project.apply()).output).toContain("0 created, 0 updated, 0 removed, 3 unchanged");
  expect(box.takeLog()).toEqual([]);

  box.write("a", "drifted");
  rmSync(box.path("b"));
  chmodSync(box.path("c"), 0o777);
  await nextSecond();
  await project.apply();
  expect([box.read("a"), box.read("b"), box.mode("c"), box.takeLog()]).toEqual(["a", "b", "644", ["changed", "after"]]);
});
