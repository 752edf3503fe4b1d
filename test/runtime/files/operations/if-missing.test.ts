import { rmSync, statSync, symlinkSync } from "node:fs";
import { Content } from "cdktf-provision";
import { Installer, treeOf } from "../../../support/installer";
import { labTest } from "../../../support/needs";

labTest("ifMissing writes a file once, leaves the host's changes, and removes only what is untouched", async (lab) => {
  const host = new Installer(lab);
  const names = ["changed", "found", "link", "untouched"];
  const seeds = (text: string) => ({
    files: Object.fromEntries(names.map((name) => [`app/${name}`, { content: Content.text(text), ifMissing: true }])),
  });
  lab.write("app/found", "theirs", 0o600);
  symlinkSync("nowhere", lab.path("app/link"));
  expect(await host.preview(seeds("one"))).toEqual(["create app/changed", "create app/untouched", "(changed)"]);
  await host.apply(seeds("one"));
  lab.write("app/changed", "the host's");
  expect(await host.apply(seeds("two"))).toContain("0 created, 0 updated, 0 removed, 4 unchanged");
  await host.apply({ set: "two", directories: { app: { purge: true } } });
  expect(["changed", "found", "untouched"].map((name) => host.read(`app/${name}`))).toEqual([
    "the host's",
    "theirs",
    "one",
  ]);
  expect([statSync(lab.path("app/found")).mode & 0o777, await host.drift()]).toEqual([0o600, ""]);

  rmSync(lab.path("app/untouched"));
  expect(await host.drift()).toContain("app/untouched: removed");
  await host.apply(seeds("two"));
  expect(host.read("app/untouched")).toBe("two");
  await host.apply({});
  expect(treeOf(lab.path("app"))).toEqual(["changed", "found", "link"]);
});
