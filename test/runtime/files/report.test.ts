import { readdirSync } from "node:fs";
import { Content } from "cdktf-provision";
import { installerTest } from "../../support/installer";

installerTest("prints a line for each file that it changes, and a summary", async (host) => {
  await host.apply({ files: { kept: "1", edited: "1", dropped: "1", chmod: "1" } });
  const chmod = { content: Content.text("1"), mode: "600" };
  expect(await host.apply({ files: { kept: "1", edited: "2", "new/file": "", chmod } })).toBe(
    "updated edited\ncreated new/file\nupdated chmod (mode 0644 -> 0600)\nremoved dropped\n" +
      "1 created, 2 updated, 1 removed, 1 unchanged\n",
  );
  expect([readdirSync(host.inWork("sets/one")), readdirSync(host.inWork("locks"))]).toEqual([
    ["manifest", "wanted"],
    [],
  ]);
});

installerTest("a record that it does not know, or a missing group, stops it before any change", async (host) => {
  expect(await host.fail({ files: { a: "x" }, spec: "hardlink\t\tb\n" })).toContain('a record "hardlink"');
  expect(await host.fail({ files: { a: { content: Content.text("x"), group: "no-such" } } })).toContain(
    'the host has no group "no-such"',
  );
  expect(host.has("a")).toBe(false);
});
