import {
  chmodSync,
  chownSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { Installer, rootInstallerTest, treeOf } from "../../support/installer";
import { testWith } from "../../support/needs";
import { run } from "../../support/process";

// The user 4242 owns "home", and root owns "opt".

const USER = 4242;

function scene(lab, links: Record<string, string>) {
  ["opt/site/k", "opt/site/cache/file", "opt/rc", "home/own/k", "home/own/rc"].forEach((name) =>
    lab.write(name, "theirs\n"),
  );
  Object.entries(links).forEach(([name, target]) => symlinkSync(lab.path(target), lab.path(name)));
  for (const name of ["", ...treeOf(lab.path("home"))]) {
    if (!/^site\//.test(`${name}`)) lchownSync(lab.path(`home/${name}`), USER, USER);
  }
  return () => run("find", [lab.path("opt"), "-printf", "%p %u %m %s %i\n"]);
}

const SETS = (path: string, file: string) => [
  { directories: { [path]: { owner: `${USER}`, folderMode: "700" } } },
  { directories: { [`${path}/cache`]: { purge: true } } },
  { files: { [`${path}/k`]: { content: Content.text("ours"), owner: `${USER}` } } },
  { links: { [`${path}/link`]: "k" } },
  { absent: [`${path}/k`] },
  { edits: { [file]: [Edit.line("ours")] } },
];

rootInstallerTest("root follows no link of another user's out of that user's own", async (host, lab) => {
  const facts = scene(lab, { "home/site": "opt/site", "home/rc": "opt/rc", roots: "home/site", "roots-rc": "home/rc" });
  const before = await facts();
  for (const set of [...SETS("home/site", "home/rc"), ...SETS("roots", "roots-rc")]) {
    expect(await host.fail(set)).toContain("which the user 4242 could have made or changed");
  }
  expect(await facts()).toBe(before);
});

rootInstallerTest("root follows its own links, and another user's to that user's own", async (host, lab) => {
  scene(lab, { "home/site": "home/own", "home/rc": "home/own/rc", roots: "opt/site", "roots-rc": "opt/rc" });
  for (const [folder, link, file] of [
    ["home/site", "home/rc", "home/own/rc"],
    ["roots", "roots-rc", "opt/rc"],
  ]) {
    for (const set of SETS(folder, link)) await host.apply(set);
    expect(host.read(file)).toBe("theirs\nours\n");
  }
});

rootInstallerTest("a dropped file is left when a folder above it has become such a link", async (host, lab) => {
  const facts = scene(lab, {});
  await host.apply({ files: { "home/site/k": "theirs\n" } });
  rmSync(lab.path("home/site"), { recursive: true });
  symlinkSync("../opt/site", lab.path("home/site"));
  const before = await facts();
  expect([await host.apply({}), await facts()]).toEqual([expect.stringContaining("kept home/site/k"), before]);
});

// Each of these stands in for the user, who swaps a name for a link just before the installer first runs it.
for (const tool of ["mkdir", "cp", "ln", "chown", "chmod", "rm", "mv"]) {
  testWith("root").quick(`a link that is swapped in just before ${tool} leads root nowhere`, async (lab) => {
    const host = new Installer(lab);
    const facts = scene(lab, {});
    lab.write("home/own/cache/file", "");
    lab.write("opt/site/rc", "theirs\n");
    mkdirSync(lab.path("opt/site/.cdktf-provision-one"));
    const swap = `/bin/mv ${lab.path("home/own")} ${lab.path("home/moved")} && /bin/ln -s ../opt/site ${lab.path("home/own")}`;
    const isReached = `[ -e ${host.inWork("sets/one/undo")} ] && [ ! -L ${lab.path("home/own")} ]`;
    writeFileSync(`${host.job}/${tool}`, `#!/bin/sh\nif ${isReached}; then ${swap}; fi\nexec /bin/${tool} "$@"\n`, {
      mode: 0o755,
    });
    const before = await facts();
    await host.install({
      files: { "home/own/k": { content: Content.text("ours"), owner: `${USER}` } },
      directories: { "home/own/cache": { purge: true, owner: `${USER}`, folderMode: "700" } },
      edits: { "home/own/rc": [Edit.line("ours")] },
      validate: ["false"],
    });
    expect([lstatSync(lab.path("home/own")).isSymbolicLink(), await facts()]).toEqual([true, before]);
  });
}

rootInstallerTest("a file that another user has put in the way decides no mode and no owner", async (host, lab) => {
  scene(lab, {});
  const plant = (name: string, mode: number) => {
    chownSync(lab.write(name, ""), USER, USER);
    chmodSync(lab.path(name), mode);
  };
  const content = Content.text("ours");
  Object.entries({ "home/tool": 0o4711, "home/open": 0o622, "home/secret": 0o600 }).forEach((each) => plant(...each));
  expect(await host.fail({ files: { "home/secret": { content, mode: "600" } } })).toContain("Give its owner");
  await host.apply({ files: { "home/tool": { content, owner: "0" }, "home/open": { content, owner: "0" } } });
  expect(["tool", "open"].map((name) => statSync(lab.path("home", name)).mode & 0o7777)).toEqual([0o710, 0o600]);
});
