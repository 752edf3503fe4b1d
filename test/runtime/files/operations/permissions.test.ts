import { chmodSync, chownSync, linkSync, lstatSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { tarOf } from "../../../support/archives";
import { Installer, KILL, rootInstallerTest, UNHEALTHY } from "../../../support/installer";
import type { Lab } from "../../../support/lab";
import { testWith } from "../../../support/needs";
import { tool } from "../../../support/tools";

const rootTest = testWith("root").quick;
const attributes = (lab: Lab, ...names: string[]) =>
  names
    .map((name) => lstatSync(lab.path(name)))
    .map(({ mode, uid, gid }) => `${(mode & 0o7777).toString(8)} ${uid}:${gid}`);

rootInstallerTest(
  "permissions change a tree in place, spare links, mounts and sets' files, and are undone",
  async (host, lab) => {
    ["data/a b\n", "data/sub/file", "outside", "mounted/file", "shadow"].forEach((name) => lab.write(name, ""));
    chownSync(lab.path("data/sub"), 1234, 1234);
    chmodSync(lab.path("data/sub/file"), 0o4755);
    symlinkSync("../outside", lab.path("data/link"));
    mkdirSync(lab.path("data/mount"));
    host.mounts.push("mount --bind mounted data/mount");
    await host.apply({ set: "two", files: { "data/theirs": "" }, permissions: { "data/a b\n": { mode: "0604" } } });
    const changing = ["data", "data/sub", "data/sub/file", "shadow"];
    const spared = ["data/a b\n", "data/link", "data/theirs", "outside", "mounted", "mounted/file"];
    const [before, inode] = [attributes(lab, ...changing, ...spared), lstatSync(lab.path("shadow")).ino];
    const set = {
      files: { "data/new/ours": "" },
      permissions: { data: { owner: "1234", mode: "0640", recursive: true }, shadow: { group: "42", mode: "0640" } },
    };

    expect(await host.fail({ ...set, healthCheck: UNHEALTHY })).toContain(
      "updated data/sub/file (mode 4755 -> 0640, owner",
    );
    expect(attributes(lab, ...changing, ...spared)).toEqual(before);
    await host.apply(set);
    expect(attributes(lab, ...changing)).toEqual(["750 1234:0", "750 1234:1234", "640 1234:0", "640 0:42"]);
    expect(attributes(lab, "data/new", "data/new/ours", ...spared)).toEqual([
      "750 1234:0",
      "644 0:0",
      ...before.slice(4),
    ]);
    expect([lstatSync(lab.path("shadow")).ino, await host.drift(), await host.drift("two")]).toEqual([inode, "", ""]);
  },
);

rootInstallerTest(
  "what the new owner has changed gets no owner or special bit back, and is named",
  async (host, lab) => {
    const files = { tool: 0o4755, script: 0o755, conf: 0o644, "same\nname": 0o4755, opened: 0o644, large: 0o644 };
    const paths = Object.keys(files).map((name) => `tree/${name}`);
    for (const [name, mode] of Object.entries(files)) {
      chmodSync(lab.write(`tree/${name}`, name === "large" ? Buffer.alloc(2 << 20) : "old"), mode);
    }
    // The size and the time stay as they were, but for the large file's.
    const meddling = `for each in tool script conf; do
      touch -r $each was; printf new >$each; touch -r was $each; done; rm was; echo >>large; chmod 666 opened`;
    const output = await host.fail({
      permissions: { tree: { owner: "1234", recursive: true } },
      afterFiles: [`mkdir once || exit 0; cd tree; /usr/bin/setpriv --reuid=1234 sh -ec '${meddling}'`],
      healthCheck: UNHEALTHY,
    });
    expect(attributes(lab, ...paths)).toEqual([
      "755 1234:0",
      "755 1234:0",
      "644 1234:0",
      "4755 0:0",
      "644 0:0",
      "644 1234:0",
    ]);
    const named = output.match(/(?<=warning: tree\/)\w+(?= was changed while another user could write)/g);
    expect(output).toContain("The old files are in place. Not undone: the permissions");
    expect(named!.sort()).toEqual(["conf", "large", "script", "tool"]);
  },
);

rootTest.long("a program that was changed while all could write to it does not get its setuid back", async (lab) => {
  const host = new Installer(lab);
  const names = Array.from({ length: 250 }, (_, i) => `tree/${i}`);
  names.forEach((name) => chmodSync(lab.write(name, "old"), 0o4755));
  await host.fail({
    permissions: { tree: { mode: "0777", recursive: true } },
    afterFiles: ["printf new >tree/207"],
    healthCheck: UNHEALTHY,
  });
  expect(attributes(lab, ...names)).toEqual(names.map((name) => (name === "tree/207" ? "755 0:0" : "4755 0:0")));
});

rootTest("permissions are previewed and watched, recover from a kill, and stay when dropped", async (lab) => {
  const host = new Installer(lab);
  lab.write("file", "");
  const set = { permissions: { file: { mode: "0600" } } };
  expect(await host.preview({ permissions: { ...set.permissions, later: { mode: "0600" } } })).toEqual([
    "change mode of file (not made by the library, mode 0644 -> 0600)",
    "set the permissions of later, after it exists",
    "(changed)",
  ]);
  await host.fail({ ...set, validate: [KILL] });
  expect(attributes(lab, "file")).toEqual(["600 0:0"]);
  await host.apply({});
  expect(attributes(lab, "file")).toEqual(["644 0:0"]);
  await host.apply(set);
  chmodSync(lab.path("file"), 0o666);
  expect(await host.drift()).toContain("file: mode 0666 -> 0600");
  await host.apply({});
  expect(attributes(lab, "file")).toEqual(["666 0:0"]);
});

rootTest("permissions go with the set's own edits, archives and purges", async (lab) => {
  const host = new Installer(lab);
  ["conf", "app/uploads/photo", "app/stray"].forEach((name) => lab.write(name, ""));
  const set = {
    directories: { app: { archive: Content.bytes(tarOf({ name: "tool" })), purge: true, exclude: ["uploads/"] } },
    edits: { conf: [Edit.line("a")], made: { create: true, edits: [Edit.line("a")] } },
    permissions: {
      conf: { mode: "0600" },
      made: { mode: "0640", group: "42" },
      app: { owner: "1234", recursive: true },
      "app/tool": { mode: "4755" },
    },
  };
  await host.apply(set);
  expect(attributes(lab, "conf", "made", "app/tool", "app/uploads/photo")).toEqual([
    "600 0:0",
    "640 0:42",
    "4755 0:0",
    "644 1234:0",
  ]);
  expect([host.has("app/stray"), await host.drift()]).toEqual([false, ""]);
});

rootTest(
  "permissions refuse what is missing, a link, another set's file, and what another user could have planted",
  async (lab) => {
    const host = new Installer(lab);
    const precious = lab.write("precious", "", 0o600);
    lab.write("home/file", "");
    chownSync(lab.path("home"), 1234, 1234);
    symlinkSync("precious", lab.path("link"));
    symlinkSync("/usr", lab.path("usr"));
    linkSync(precious, lab.path("home/hard"));
    await host.apply({ set: "two", files: { theirs: "" } });
    const open = { mode: "0666" };
    const output = await host.fail({ permissions: { missing: open, link: open, theirs: open, "home/hard": open } });
    expect(output).toMatch(
      /missing is to get permissions[^]*follow no link[^]*installs theirs[^]*home\/hard is a hard link/,
    );
    // Nothing else is wrong with it, so the system's folder is hidden behind an empty one.
    host.mounts.push(`mount -t tmpfs empty /usr/include`);
    expect(await host.fail({ permissions: { "usr/include": { ...open, recursive: true } } })).toContain(
      "is the system folder /usr/include",
    );

    // The installer flushes its journal just before the swap.
    const meddle = `case "$*" in *journal*) ln -sf ${precious} ${lab.path("home/file")}; esac`;
    writeFileSync(`${host.job}/sync`, `#!/bin/sh\n${meddle}\n`, { mode: 0o755 });
    await host.install({ permissions: { "home/file": open } });
    expect([lstatSync(lab.path("home/file")).isSymbolicLink(), ...attributes(lab, "precious")]).toEqual([
      true,
      "600 0:0",
    ]);
  },
);

testWith("root").quick("a file that goes while its folder gets an owner is passed over", async (lab) => {
  const host = new Installer(lab);
  const [fleeting, lasting] = ["spool/fleeting", "spool/lasting"].map((name) => lab.write(name, ""));
  writeFileSync(`${host.job}/chown`, `#!/bin/sh\nrm -f ${fleeting}\nexec ${tool("chown")} "$@"\n`, { mode: 0o755 });
  await host.apply({ permissions: { spool: { owner: "4242", group: "4242", recursive: true } } });
  expect([host.has("spool/fleeting"), statSync(lasting).uid]).toEqual([false, 4242]);
});
