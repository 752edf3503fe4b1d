import { readdirSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { Edit } from "cdktf-provision";
import { INSTALLER, Installer, installerTest, KILL, treeOf, UNHEALTHY } from "../../support/installer";
import { labTest, testWith } from "../../support/needs";

installerTest("undoes a killed validate from its journal, but not an edit made since", async (host, lab) => {
  await host.apply({ files: { a: "old", b: "old", dropped: "old" }, links: { link: "old" } });
  await host.fail({ files: { a: "new", b: "new", "added/file": "new" }, links: { link: "new" }, validate: [KILL] });
  expect([host.read("a"), host.has("dropped")]).toEqual(["new", false]);
  lab.write("b", "by hand");
  await host.fail({ files: { a: "newer" }, validate: ["false"] });
  expect([host.read("a"), host.read("b"), host.read("dropped"), host.has("added")]).toEqual([
    "old",
    "by hand",
    "old",
    false,
  ]);
  expect(readlinkSync(lab.path("link"))).toBe("old");
});

// Under sudo, a dropped connection sends more than one hangup.
installerTest("rolls back however many signals arrive as it ends", async (host) => {
  await host.apply({ files: { file: "old" } });
  for (const signal of ["HUP", "INT", "PIPE", "TERM"]) {
    // Without a pause, bash itself can crash, or spin as it begins to wait for a command.
    const pause = '[ -z "${BASH:-}" ] || sleep 0.01';
    const storm = `id=${INSTALLER}; kill -${signal} $id; while kill -${signal} $id; do ${pause}; done 2>/dev/null &`;
    await host.fail({ files: { file: "new" }, validate: [storm] });
    expect([host.read("file"), readdirSync(host.inWork("locks"))]).toEqual(["old", []]);
  }
});

labTest("makes no folder until a power cut would leave the journal that knows of it", async (lab) => {
  const host = new Installer(lab);
  const look = `case "$*" in *undo/journal*) find ${lab.path("site")} >>${lab.path("seen")}; esac`;
  writeFileSync(`${host.job}/sync`, `#!/bin/sh\n${look}\n`, { mode: 0o755 });
  lab.write("site/old", "old");
  await host.apply({ files: { "site/old": "new", "site/added/file": "new" } });
  expect(host.read("seen")).toBe(`${lab.path("site")}\n${lab.path("site/old")}\n`);
});

installerTest("a rollback brings back a symlink, even a dangling one", async (host, lab) => {
  symlinkSync("target", lab.path("link"));
  await host.fail({ files: { link: "file" }, validate: ["false"] });
  lab.write("target", "through the link");
  expect(host.read("link")).toBe("through the link");
});

const many = (count: number, text: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`disk/${i}`, `${text} ${i}`]));

/** A bind mount, which no hard link crosses. */
function otherDisk(host: Installer, lab) {
  const names = Object.entries(many(450, "old")).map(([name, text]) => lab.write(name, text) && name);
  host.mounts.push("mount --bind disk disk");
  return () => Object.fromEntries(names.filter((name) => host.has(name)).map((name) => [name, host.read(name)]));
}

testWith("root")("hundreds of files on another file system come back, replaced or purged", async (lab) => {
  const host = new Installer(lab);
  const onDisk = otherDisk(host, lab);
  const { ino } = statSync(lab.path("disk/0"));
  const set = { files: many(220, "new"), directories: { disk: { purge: true } } };
  const validate = ["grep -q new disk/0 && test ! -e disk/449 && exit 7"];
  expect(await host.fail({ ...set, validate })).toContain(
    "validate failed with exit status 7. The old files are in place",
  );
  expect([onDisk(), statSync(lab.path("disk/0")).ino === ino]).toEqual([many(450, "old"), false]);
  await host.apply(set);
  expect(onDisk()).toEqual(many(220, "new"));
});

installerTest("a journal whose copies are gone says so, and blocks no later apply", async (host, lab) => {
  await host.apply({ files: { lost: "old", safe: "old" } });
  await host.fail({ files: { lost: "new", safe: "new" }, validate: [KILL] });
  rmSync(host.inWork("sets/one/undo/1/lost"));
  const output = await host.fail({ files: { lost: "x", safe: "x" }, validate: ["false"] });
  expect([output.includes("lost cannot be put back"), host.read("lost"), host.read("safe")]).toEqual([
    true,
    "new",
    "old",
  ]);
  await host.apply({ files: { lost: "old", safe: "old" } });
  expect([host.read("lost"), treeOf(lab.path(".cdktf-provision/sets/one")).includes("undo")]).toEqual(["old", false]);
});

installerTest("what a hook wrote in the set's paths is kept aside, and the old files come back", async (host, lab) => {
  ["purged/file", "purged/folder/file", "absent", "replaced", "walled", "gone/file"].forEach((name) =>
    lab.write(name, `old ${name}`),
  );
  const { output } = await host.install({
    files: { replaced: "new", created: "new", "gone/file": "new" },
    directories: { purged: { purge: true } },
    absent: ["absent", "walled"],
    afterFiles: [
      "test ! -e once || exit 0; touch once; rm -r gone; mkdir walled",
      "for name in purged/file purged/folder absent replaced created walled/file; do echo hook >>$name; done",
    ],
    healthCheck: UNHEALTHY,
  });
  for (const name of ["purged/file", "purged/folder/file", "absent", "replaced", "walled", "gone/file"]) {
    expect(host.read(name)).toBe(`old ${name}`);
  }
  expect([host.has("created"), host.copiesIn(output.replace(/undone.*walled$/m, "$&/file")).sort()]).toEqual([
    false,
    ["hook\n", "hook\n", "hook\n", "hook\n", "newhook\n", "newhook\n"],
  ]);
});

installerTest("after a kill, a file that was written since stays, and its old version is kept", async (host, lab) => {
  lab.write("precious", "the only copy");
  await host.fail({ absent: ["precious"], validate: ["echo fresh >precious", KILL] });
  const { output } = await host.install({});
  expect([host.read("precious"), host.copiesIn(output)]).toEqual(["fresh\n", ["the only copy"]]);
});

installerTest("a rollback of two edits keeps what was changed between them, and around them", async (host, lab) => {
  const lines = Array.from({ length: 30 }, (_, i) => (i % 5 === 2 ? "" : `line${i + 1}=old`));
  lab.write("conf", `${lines.join("\n")}\n`);
  await host.fail({
    edits: { conf: [1, 30].map((line) => Edit.line(`line${line}=new`, { replacing: `^line${line}=` })) },
    afterFiles: ["test -e once || { touch once; sed -i '1i first\n15s/old/theirs/; 20d; $a last' conf; }"],
    healthCheck: UNHEALTHY,
  });
  const kept = lines.map((line) => line.replace("line15=old", "line15=theirs")).filter((line) => line !== "line20=old");
  expect(host.read("conf")).toBe(`first\n${kept.join("\n")}\nlast\n`);
});

for (const [where, change, left] of [
  ["after it", "echo theirs >>conf", "a\nx=1\nz\ntheirs\n"],
  ["before it", "sed -i s/a/theirs/ conf", "theirs\nx=1\nz\n"],
  ["of the same line", "sed -i s/x=2/theirs/ conf", "a\nx=1\nz\n"],
]) {
  installerTest(`a rollback takes back only its own edit, and loses no change ${where}`, async (host, lab) => {
    lab.write("conf", "a\nx=1\nz\n", 0o640);
    const { output } = await host.install({
      edits: { conf: [Edit.line("x=2", { replacing: "^x=" })] },
      afterFiles: [`test -e once || { touch once; ${change}; }`],
      healthCheck: UNHEALTHY,
    });
    expect([host.read("conf"), statSync(lab.path("conf")).mode & 0o777, host.copiesIn(output)]).toEqual([
      left,
      0o640,
      [expect.stringContaining("theirs")],
    ]);
  });
}
