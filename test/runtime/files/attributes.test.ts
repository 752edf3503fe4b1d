import { chmodSync, chownSync, lstatSync, mkdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { Content } from "cdktf-provision";
import { Installer, installerTest, rootInstallerTest } from "../../support/installer";
import { testWith } from "../../support/needs";
import { run } from "../../support/process";

rootInstallerTest(
  "a file keeps the mode and owner that are not given, and a new one takes a setgid folder's group",
  async (host, lab) => {
    lab.write("script", "old", 0o755);
    for (const name of ["theirs", "given"]) chownSync(lab.write(name, "old", 0o640), 4242, 4243);
    mkdirSync(lab.path("team"));
    chownSync(lab.path("team"), 0, 4244);
    chmodSync(lab.path("team"), 0o2755);
    const given = { content: Content.text("new"), mode: "0644", owner: "0", group: "0" };
    await host.apply({ files: { script: "new", theirs: "new", given, "team/new": "new" } });
    const attributes = ["script", "theirs", "given", "team/new"].map((name) => {
      const { mode, uid, gid } = statSync(lab.path(name));
      return `${host.read(name)} ${(mode & 0o7777).toString(8)} ${uid}:${gid}`;
    });
    expect(attributes).toEqual(["new 755 0:0", "new 640 4242:4243", "new 644 0:0", "new 644 0:4244"]);
    expect(await host.drift()).toBe("");
  },
);

testWith("python3")("a file keeps its ACL, so its group gains nothing", async (lab) => {
  const host = new Installer(lab);
  // user::rw-, user:4242:r--, group::---, mask::r--, other::---
  const acl =
    "02000000 01000600ffffffff 0200040092100000 04000000ffffffff 10000400ffffffff 20000000ffffffff".replaceAll(" ", "");
  const python = (code: string) =>
    run("python3", ["-c", `import os; ACL = 'conf', 'system.posix_acl_access'; ${code}`], { cwd: lab.folder });
  lab.write("conf", "old");
  await python(`os.setxattr(*ACL, bytes.fromhex('${acl}'))`);
  await host.apply({ files: { conf: "new" } });
  expect([host.read("conf"), await python("print(os.getxattr(*ACL).hex())")]).toEqual(["new", `${acl}\n`]);
});

installerTest(
  "a link that stays inside a source arrives as a link, and one that leaves it as a copy",
  async (host, lab) => {
    lab.write("source/node_modules/x/cli.js", "inside");
    mkdirSync(lab.path("source/node_modules/.bin"));
    symlinkSync("../x/cli.js", lab.path("source/node_modules/.bin/x"));
    symlinkSync(lab.path("source/node_modules"), lab.path("source/absolute"));
    symlinkSync(lab.write("elsewhere", "outside"), lab.path("source/out"));
    await host.apply({ directories: { app: { source: lab.path("source"), purge: true } } });
    expect(["node_modules/.bin/x", "absolute"].map((name) => readlinkSync(lab.path("app", name)))).toEqual([
      "../x/cli.js",
      "node_modules",
    ]);
    expect([lstatSync(lab.path("app/out")).isFile(), host.read("app/out"), await host.drift()]).toEqual([
      true,
      "outside",
      "",
    ]);
  },
);
