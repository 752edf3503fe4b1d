import { readdirSync, statSync } from "node:fs";
import { Delivery } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { textSet, watched } from "../support/sets";

applyTest.quick.across(
  "client",
  "delivery",
  "shell",
  "engine",
)("add, edit, chmod and remove each do what they must, over the promised connections", async (lab) => {
  const { box, project } = await setUp(lab);
  const step = async (files) => {
    const before = box.logins;
    const { output } = await project.apply(textSet(box, files));
    return { output, connections: box.logins - before, log: box.takeLog() };
  };
  const isBundle = lab.delivery === Delivery.BUNDLE;
  const files = { "a/a.conf": watched("one"), "a/aconf": "two", "deep/er/empty": "" };

  expect(await step(files)).toMatchObject({
    connections: lab.loginsFor(isBundle ? 2 : 5),
    log: ["changed", "after"],
  });
  expect(Object.keys(files).map((name) => box.read(name))).toEqual(["one", "two", ""]);
  expect([box.mode("a/a.conf"), box.mode("deep/er")]).toEqual(["644", "755"]);
  const reordered = Object.fromEntries(Object.entries(files).reverse());
  expect(await step(reordered)).toMatchObject({ connections: 0, output: expect.stringContaining("No changes") });

  const untouched = statSync(box.path("a/a.conf")).ino;
  const edit = await step({ ...files, "a/aconf": "edited" });
  expect(edit).toMatchObject({ connections: lab.loginsFor(isBundle ? 1 : 2), log: ["after"] });
  expect(edit.output).toContain(`updated ${box.path("a/aconf")}`);
  expect(edit.output).toContain("0 created, 1 updated, 0 removed, 2 unchanged");
  expect(edit.output).toMatch(isBundle ? /~ "\S+\/a\/aconf" +=/ : /aconf_\w+ must be replaced/);
  expect([box.read("a/aconf"), statSync(box.path("a/a.conf")).ino]).toEqual(["edited", untouched]);

  const chmod = { ...files, "a/aconf": "edited", "a/a.conf": watched("one", { mode: "0600" }) };
  expect(await step(chmod)).toMatchObject({ connections: 1, log: ["changed", "after"] });
  expect(box.mode("a/a.conf")).toBe("600");

  expect(await step({ "a/a.conf": chmod["a/a.conf"] })).toMatchObject({ connections: 1, log: ["after"] });
  expect([readdirSync(box.path("a")), box.has("deep")]).toEqual([["a.conf"], false]);
  expect(readdirSync(box.home).sort()).toEqual([".cdktf-provision", "a", "log"]);
  expect(box.mode(".cdktf-provision")).toBe("700");

  await step({});
  expect(box.has("a")).toBe(false);
  // All that is left is the empty folder that stands in for the last script.
  const inbox = readdirSync(`${box.workFolder}/inbox`);
  expect(inbox.map((name) => readdirSync(`${box.workFolder}/inbox/${name}`))).toEqual(lab.isOpenSsh ? [] : [[]]);
});
