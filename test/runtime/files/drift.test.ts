import { chmodSync, rmSync } from "node:fs";
import { Content } from "cdktf-provision";
import { block, installerTest, treeOf } from "../../support/installer";

installerTest("a survey names what differs for every kind of operation, and changes nothing", async (host, lab) => {
  lab.write("hosts", "");
  const set = {
    files: { 'say "é"': "x", gone: "x", chmod: { content: Content.text("x"), mode: "644" }, same: "x" },
    directories: { www: { purge: true, folderMode: "750" } },
    links: { link: "x" },
    absent: ["unwanted"],
    edits: { hosts: [block("b", "x")] },
  };
  await host.apply(set);
  expect(await host.drift()).toBe("");
  ['say "é"', "www/stray", "unwanted", "hosts"].forEach((name) => lab.write(name, "by hand\n"));
  ["gone", "link"].forEach((name) => rmSync(lab.path(name)));
  ["chmod", "www"].forEach((name) => chmodSync(lab.path(name), 0o700));
  const before = treeOf(lab.folder);
  expect((await host.drift()).split("\n").sort()).toEqual([
    "",
    "chmod: mode 0700 -> 0644",
    "gone: removed",
    "hosts: edited",
    "link: removed",
    "report 1",
    'say "é": edited',
    "unwanted: should not be there",
    "www/stray: should not be there",
    "www: mode 0700 -> 0750",
  ]);
  expect(treeOf(lab.folder)).toEqual(before);
  await host.apply(set);
  expect(await host.drift()).toBe("");
});
