import { lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { tarOf, zipOf } from "../../support/archives";
import { Installer, installerTest, treeOf, UNHEALTHY } from "../../support/installer";
import type { Lab } from "../../support/lab";
import { applyTest, labTest, setUp, testWith } from "../../support/needs";

/** A folder that the links lead to, and all that a write through one of them would change. */
function outsideOf(lab: Lab) {
  lab.write("outside/file", "theirs", 0o640);
  mkdirSync(lab.path("outside/empty"));
  const state = () =>
    ["", ...(treeOf(lab.path("outside")) as string[])].map((name) => [
      name,
      lstatSync(lab.path("outside", name)).mtimeMs,
      lstatSync(lab.path("outside", name)).mode,
    ]);
  const first = state();
  return { folder: lab.path("outside"), expectUntouched: () => expect(state()).toEqual(first) };
}

function link(lab: Lab, name: string, target: string) {
  mkdirSync(dirname(lab.path(name)), { recursive: true });
  rmSync(lab.path(name), { force: true });
  symlinkSync(target, lab.path(name));
}

const targetsIn = (folder: string, names: string[]) =>
  Object.fromEntries(names.map((name) => [name, readlinkSync(join(folder, name))]));

installerTest(
  "with keepLinks, each link of a folder, a tar and a zip arrives as written, is watched, and is removed",
  async (host, lab) => {
    const outside = outsideOf(lab);
    const links = {
      folder: outside.folder,
      file: `${outside.folder}/file`,
      up: "../outside/./",
      dangling: "/no/where",
      loop: "loop",
      odd: "-it's $HOME é\\n",
    };
    Object.entries({ ...links, skipped: "/" }).forEach(([name, target]) => link(lab, `source/${name}`, target));
    const members = Object.entries({ ...links, skipped: "/" }).map(([name, target]) => ({ name, target }));
    const common = { keepLinks: true, exclude: ["skipped"], purge: true, mode: "0600", folderMode: "0700" };
    const directories = {
      copied: { source: lab.path("source"), ...common },
      tar: { archive: Content.bytes(tarOf(...members)), ...common },
      zip: { archive: Content.bytes(zipOf(...members)), ...common },
    };
    const set = { directories, permissions: { tar: { mode: "0700", recursive: true } } };
    await host.apply(set);
    for (const name of Object.keys(directories)) {
      expect([targetsIn(lab.path(name), Object.keys(links)), host.has(`${name}/skipped`)]).toEqual([links, false]);
    }
    expect([await host.drift(), await host.preview(set)]).toEqual(["", []]);
    link(lab, "tar/folder", "elsewhere");
    rmSync(lab.path("copied/dangling"));
    expect(await host.drift()).toMatch(/copied\/dangling: removed[^]*tar\/folder: edited/);
    await host.apply(set);
    expect(await host.drift()).toBe("");
    await host.apply({});
    expect(Object.keys(directories).filter((name) => host.has(name))).toEqual([]);
    outside.expectUntouched();
  },
  testWith("unzip"),
);

installerTest("keepLinks turns copies into links and back, and each way is previewed and undone", async (host, lab) => {
  const outside = outsideOf(lab);
  link(lab, "source/folder", outside.folder);
  link(lab, "source/file", `${outside.folder}/file`);
  const set = (keepLinks: boolean) => ({ directories: { tree: { source: lab.path("source"), keepLinks } } });
  const expectLinks = async (areLinks: boolean) => {
    expect(["folder", "file"].map((name) => lstatSync(lab.path("tree", name)).isSymbolicLink())).toEqual([
      areLinks,
      areLinks,
    ]);
    expect([host.read("tree/folder/file"), host.read("tree/file"), await host.drift()]).toEqual([
      "theirs",
      "theirs",
      "",
    ]);
    outside.expectUntouched();
  };
  await host.apply(set(false));
  for (const keepLinks of [true, false]) {
    expect((await host.preview(set(keepLinks))).join("\n")).toMatch(/tree\/folder[^]*\(changed\)/);
    expect(await host.fail({ ...set(keepLinks), healthCheck: UNHEALTHY })).toContain("healthCheck failed");
    await expectLinks(!keepLinks);
    await host.apply(set(keepLinks));
    await expectLinks(keepLinks);
  }
});

// As root, every step in a lab is taken from inside its folder anyway.
applyTest.soak("a failure before a link has given way to its copy undoes nothing through it", async (lab) => {
  const failing = '#!/bin/sh\n[ "$1" != -P ] || { echo "cp has struck" >&2; exit 1; }\nexec /bin/cp "$@"\n';
  const { box, project } = await setUp(lab, { path: [lab.path("bin")] });
  const outside = outsideOf(lab);
  link(lab, "source/folder", outside.folder);
  const set =
    (keepLinks: boolean, files = {}) =>
    (stack) =>
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        files,
        directories: { [box.path("tree")]: { source: lab.path("source"), keepLinks } },
      });
  await project.apply(set(true));
  lab.write("bin/cp", failing, 0o755);
  expect(await project.failToApply(set(false, { [box.path("other")]: Content.text("") }))).toContain("cp has struck");
  expect(readlinkSync(box.path("tree/folder"))).toBe(outside.folder);
  outside.expectUntouched();
});

installerTest(
  "a kept link gives way to a folder, though the set has found it or somebody has changed it",
  async (host, lab) => {
    const outside = outsideOf(lab);
    const set = (...members) => ({
      directories: { tree: { archive: Content.bytes(tarOf(...members)), keepLinks: true } },
    });
    link(lab, "tree/found", outside.folder);
    await host.apply(set({ name: "found", target: outside.folder }, { name: "changed", target: "nowhere" }));
    link(lab, "tree/changed", outside.folder);
    await host.apply(set({ name: "found/file", text: "ours" }, { name: "changed/file", text: "ours" }));
    expect([host.read("tree/found/file"), host.read("tree/changed/file"), await host.drift()]).toEqual([
      "ours",
      "ours",
      "",
    ]);
    outside.expectUntouched();
  },
);

labTest("nothing of this set or another goes through a kept link", async (lab) => {
  const [host, outside] = [new Installer(lab), outsideOf(lab)];
  const members = [
    { name: "door", target: outside.folder },
    { name: "conf", target: `${outside.folder}/file` },
  ];
  const one = { directories: { tree: { archive: Content.bytes(tarOf(...members)), keepLinks: true } } };
  await host.applyAll({ one });
  for (const two of [
    { files: { "tree/door/new": "" } },
    { links: { "tree/door/new": "x" } },
    { absent: ["tree/door/file"] },
    { edits: { "tree/door/file": [Edit.line("ours")] } },
    { edits: { "tree/conf": [Edit.line("ours")] } },
    { permissions: { "tree/door/file": { mode: "0666" } } },
    { directories: { "tree/door": { folderMode: "0777" } } },
    { directories: { "tree/door/empty": { purge: true } } },
  ]) {
    const refusal = /a link that keepLinks has shipped|as both a file and a folder/;
    expect(await host.fail({ ...one, ...two, directories: { ...one.directories, ...two.directories } })).toMatch(
      refusal,
    );
    expect(await host.fail({ set: "two", stack: { one, two }, ...two })).toContain("a link that keepLinks has shipped");
  }
  const through = { archive: Content.bytes(tarOf(...members, { name: "door/planted" })), keepLinks: true };
  expect(await host.fail({ directories: { tree: through } })).toContain("goes through a link");
  outside.expectUntouched();
});

labTest(
  "an archive without keepLinks has the spec of earlier releases, and its refusal names keepLinks",
  async (lab) => {
    const host = new Installer(lab);
    const archive = Content.bytes(tarOf({ name: "file" }, { name: "out", target: "/no/where" }));
    const set = (options: object) => ({ directories: { tree: { archive, ...options } } });
    await host.apply(set({ exclude: ["out"] }));
    expect(readFileSync(host.inWork("sets/one/wanted"), "utf8")).toMatch(
      /^archive\t\t\t\w{64}\t0\t\t\t%2Ba[^\t]*out%24$/m,
    );
    expect(await host.preview(set({ exclude: ["out"], keepLinks: false }))).toEqual([]);
    expect((await host.preview(set({ keepLinks: true })))[0]).toContain("unpack an archive into tree/");
    await host.apply(set({ keepLinks: true }));
    expect(await host.fail(set({}))).toContain("leads out of its folder. Exclude it, or set keepLinks: true.");
    expect(readlinkSync(lab.path("tree/out"))).toBe("/no/where");
  },
);
