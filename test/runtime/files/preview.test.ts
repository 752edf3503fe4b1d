import { chmodSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { block, installerTest, rootInstallerTest, treeOf, UNHEALTHY } from "../../support/installer";
import type { Lab } from "../../support/lab";

/** All that is in the lab, by name. */
function snapshot(lab: Lab) {
  const describe = (path: string, stats = lstatSync(path)) =>
    `${stats.mode} ${stats.uid} ${stats.isFile() ? readFileSync(path) : stats.isDirectory() ? "" : readlinkSync(path)}`;
  return new Map(treeOf(lab.folder).map((name) => [String(name), describe(lab.path(String(name)))]));
}

/** Previews, then installs, and holds the two against each other. */
async function previewAndApply(host, lab: Lab, props: object) {
  const before = snapshot(lab);
  const lines: string[] = await host.preview(props);
  expect(snapshot(lab)).toEqual(before);
  const output = await host.apply(props);
  const after = snapshot(lab);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => !name.startsWith(".") && before.get(name) !== after.get(name),
  );
  const listed = lines.flatMap((line) => /^(?!run|\()(?:change .* of|\w+) ([^ ,]*[^ ,/])/.exec(line)?.[1] ?? []);
  expect(new Set(listed)).toEqual(new Set(changed));
  expect(lines.filter((line) => line.startsWith("run "))).toEqual(
    (output.match(/^running .*/gm) ?? []).map((line) => line.replace("running", "run")),
  );
  return lines;
}

const file = (text: string, more = {}) => ({ content: Content.text(text), ...more });

installerTest("a preview lists what the install then changes and runs, and no content", async (host, lab) => {
  for (const name of ["found", "same", "conf", "www/stray", "old"]) lab.write(name, "by hand\n");
  ["found", "same"].forEach((name) => chmodSync(lab.path(name), 0o644));
  const hooks = { validate: ["true"], afterFiles: ["true after"], healthCheck: { stableFor: "0s", inline: ["true"] } };
  const first = {
    ...hooks,
    files: {
      "new/a": file("secret", { onChange: ["true a"] }),
      found: "secret",
      same: file("by hand\n", { mode: "0600" }),
      b: "1",
    },
    links: { link: "new/a" },
    edits: { conf: [block("peers", "secret")] },
    directories: { www: { purge: true } },
    absent: ["old"],
  };
  expect((await previewAndApply(host, lab, first)).sort()).toEqual([
    "(changed)",
    "change mode of same (not made by the library, mode 0644 -> 0600)",
    "create b",
    "create link",
    "create new/",
    "create new/a",
    "edit conf (not made by the library)",
    "overwrite found (not made by the library)",
    "purge www/stray (not made by the library)",
    "remove old (not made by the library)",
    "run afterFiles",
    "run healthCheck",
    "run onChange of new/a",
    "run validate",
  ]);
  expect(await previewAndApply(host, lab, first)).toEqual([]);

  lab.write("b", "edited");
  const second = { ...hooks, files: { found: "next", b: "2", "link/below": "x" } };
  expect(await previewAndApply(host, lab, second)).toEqual(
    expect.arrayContaining([
      "overwrite found",
      "overwrite b (edited on the host)",
      "remove new/a",
      "remove new/, if it is then empty",
      "remove link",
      "create link/",
    ]),
  );
  await host.fail({ ...second, healthCheck: UNHEALTHY });
  expect(await previewAndApply(host, lab, second)).toEqual(["run healthCheck"]);
});

installerTest("a preview needs no work folder and no id, and makes none", async (host, lab) => {
  rmSync(host.inWork(""), { recursive: true });
  mkdirSync(lab.path("real"));
  symlinkSync("real", lab.path("linked"));
  const props = { set: "", files: { "linked/a": "1", "two\nlines": "1" } };
  expect(await host.preview(props)).toEqual(["create linked/a", "create two?lines", "(changed)"]);
  expect([host.has(".cdktf-provision"), treeOf(lab.path("real"))]).toEqual([false, []]);
});

rootInstallerTest(
  "what an earlier step may provide is waited for, and other refusals would fail",
  async (host, lab) => {
    const files = { a: file("1", { owner: "newcomer" }), b: file("1", { group: "newcomers" }) };
    expect(
      (await host.preview({ files, edits: { conf: { edits: [Edit.line("x")], onChange: ["true"] } } })).sort(),
    ).toEqual([
      "(changed)",
      "create a, after the user newcomer exists",
      "create b, after the group newcomers exists",
      "edit conf, after conf exists",
      "run onChange of conf",
    ]);
    mkdirSync(lab.path("folder"));
    const refusal = /^error: (.*)/m.exec(await host.fail({ files: { folder: "1" } }))![1];
    expect(await host.preview({ files: { folder: "1" } })).toEqual([`would fail: ${refusal}`]);
  },
);

installerTest("a preview that lacks entries lists no removal that they might prevent", async (host, lab) => {
  lab.write("conf", "");
  const kept = { directories: { www: { purge: true } }, edits: { conf: [block("later", "1")] }, afterFiles: ["true"] };
  await host.apply({ ...kept, files: { "www/deep/later": "1", dropped: "1" } });
  ["www/stray", "gone"].forEach((name) => lab.write(name, ""));
  const props = { ...kept, files: { "www/deep/later": "2" } };

  const withoutContent = (lines) => /\n(file|edit)\t/.test(lines.known);
  expect(await host.preview({ ...props, isLeftOut: withoutContent })).toEqual([
    "remove dropped",
    "purge www/stray (not made by the library)",
    "run afterFiles",
    "(changed)",
  ]);
  const withoutPaths = (lines) => /later|conf/.test(lines.known);
  expect(await host.preview({ ...props, isLeftOut: withoutPaths })).toEqual([]);
  expect(await host.preview({ ...props, absent: ["gone"], isLeftOut: withoutPaths })).toEqual([
    "remove gone (not made by the library)",
    "run afterFiles",
    "(changed)",
  ]);
});
