import { mkdirSync, symlinkSync } from "node:fs";
import { Installer, rootInstallerTest, treeOf, UNHEALTHY } from "../../../support/installer";
import { testWith } from "../../../support/needs";

const trees = (...paths: string[]) => ({ absent: paths.map((path) => ({ path, recursive: true })) });

rootInstallerTest("a recursive absent removes a tree, as far as a purge would, and is undone", async (host, lab) => {
  ["old/a/b\n", "old/c", "outside/file", "shared/stray", "mounted/file"].forEach((name) => lab.write(name, name));
  symlinkSync("../outside", lab.path("old/link"));
  symlinkSync("outside", lab.path("link"));
  mkdirSync(lab.path("shared/mount"));
  host.mounts.push("mount --bind mounted shared/mount");
  await host.apply({ set: "two", files: { "shared/theirs": "" } });
  const set = trees("old", "link", "shared", "missing");

  expect(await host.fail({ ...set, healthCheck: UNHEALTHY })).toContain("removed old/c");
  expect([host.read("old/a/b\n"), host.read("old/link/file")]).toEqual(["old/a/b\n", "outside/file"]);
  expect(await host.apply(set)).toMatch(/kept shared: it holds .*a mount \(shared\/mount\)/);
  expect(["old", "link", "outside/file", "mounted/file"].map((name) => host.has(name))).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect(treeOf(lab.path("shared"))).toEqual(["mount", "theirs"]);

  lab.write("old/again", "");
  expect(await host.drift()).toContain("old/again: should not be there");
  expect(await host.preview(set)).toContain("remove old/again (not made by the library)");
  expect(await host.fail(trees("shared/mount"))).toContain("is a mount point");
  expect(await host.fail(trees(".cdktf-provision"))).toContain("the library's own");
});

testWith("root")("a tree past the limit is refused", async (lab) => {
  const host = new Installer(lab);
  mkdirSync(lab.path("large"));
  host.mounts.push("mount -t tmpfs large large && (cd large && seq 100001 | xargs touch)");
  expect(await host.fail(trees("large"))).toContain("large holds more than 100000 files and folders");
});
