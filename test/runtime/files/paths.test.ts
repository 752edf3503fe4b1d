import { readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { installerTest, KILL } from "../../support/installer";

installerTest("one file is one file, by whatever path", async (host, lab) => {
  await host.apply({ files: { "usr/lib/file": "x", "usr/lib/moved": "x" } });
  symlinkSync("usr/lib", lab.path("lib"));
  await host.apply({ set: "two", files: { "lib/moved": "x" } });
  expect(await host.apply({ files: { "lib/file": "x", "lib/new/a": "a", "usr/lib/new/b": "b" } })).toContain(
    "kept usr/lib/moved: another set has it (two)\n2 created, 0 updated, 0 removed, 1 unchanged",
  );
  expect(await host.fail({ files: { "lib/file": "x", "usr/lib/file": "y" } })).toContain("is the same file");
  await host.apply({});
  expect(readdirSync(lab.path("lib"))).toEqual(["moved"]);
  await host.apply({ set: "two" });
  expect(host.has("usr/lib")).toBe(false);
});

installerTest(
  "a file or a link becomes a folder, and the reverse, in one run that can be undone",
  async (host, lab) => {
    lab.write("theirs/kept", "theirs");
    const flat = { files: { conf: "file" }, links: { www: "theirs" } };
    const deep = { files: { "conf/a/b": "deep", "www/kept": "ours" } };
    await host.apply(flat);
    await host.fail({ ...deep, validate: ["grep -q deep conf/a/b && exit 1"] });
    expect([host.read("conf"), readlinkSync(lab.path("www"))]).toEqual(["file", "theirs"]);
    await host.apply(deep);
    await host.fail({ ...flat, validate: [KILL] });
    await host.fail({ ...flat, validate: ["false"] });
    expect([host.read("conf/a/b"), host.read("www/kept"), host.read("theirs/kept")]).toEqual([
      "deep",
      "ours",
      "theirs",
    ]);
    lab.write("conf/a/stranger", "");
    expect(await host.fail(flat)).toContain("destination conf is a folder on the host");
    rmSync(lab.path("conf/a/stranger"));
    await host.apply(flat);
    expect([host.read("conf"), host.read("www/kept")]).toEqual(["file", "theirs"]);
  },
);
