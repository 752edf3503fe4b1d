import { readlinkSync } from "node:fs";
import { installerTest, treeOf } from "../../../support/installer";
import { awkwardStrings } from "../../../support/strings";

installerTest("a link is made, changed, undone and removed, and never goes inside a folder", async (host, lab) => {
  ["one/x", "two/x"].forEach((name) => lab.write(name, name));
  await host.apply({ links: { current: "one" } });
  await host.fail({ links: { current: "two" }, validate: ["grep -q two current/x && exit 1"] });
  expect(host.read("current/x")).toBe("one/x");
  expect(await host.apply({ links: { current: "two" } })).toContain("updated current\n");
  await host.apply({});
  expect([host.has("current"), treeOf(lab.path("one")), treeOf(lab.path("two"))]).toEqual([false, ["x"], ["x"]]);
});

installerTest("a link's target stays text", async (host, lab) => {
  const targets = ["-f", ...awkwardStrings(15, { tokens: false }).filter(Boolean)];
  const links = Object.fromEntries(targets.map((target, i) => [`links/${i}`, target]));
  await host.apply({ links });
  expect(targets.map((_, i) => readlinkSync(lab.path(`links/${i}`)))).toEqual(targets);
  expect(await host.apply({ links })).toContain(`0 created, 0 updated, 0 removed, ${targets.length} unchanged`);
});

installerTest("a link replaces only the set's own file or folder", async (host, lab) => {
  lab.write("file", "theirs");
  lab.write("folder/file", "theirs");
  expect(await host.fail({ links: { file: "x", folder: "x" } })).toMatch(
    /would replace a file.*\n.*folder is a folder/,
  );
  await host.apply({ files: { own: "x" } });
  await host.apply({ links: { own: "file" } });
  expect(host.read("own")).toBe("theirs");
});
