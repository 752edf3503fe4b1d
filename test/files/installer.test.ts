import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { Content } from "cdktf-provision";
import { scriptSource } from "../../lib/shell/scripts";
import { Installer } from "../support/installer";
import { labTest } from "../support/needs";
import { attempt } from "../support/process";

// The scripts of runtime/, run directly: for what would take many applies to reach.

const INSTALLER = '"$(basename .cdktf-provision/locks/files.* | sed "s/files.//; s/-.*//")"';
const KILL = `kill -9 ${INSTALLER}`;
const watched = (text: string, more = {}) => ({
  content: Content.text(text),
  onChange: ["test ! -e broken", "echo changed >>log"],
  ...more,
});

const scriptTest = (name: string, body) => labTest.across("shell")(name, (lab) => body(new Installer(lab), lab));

scriptTest("prints a line for each file that it changes, and a summary", async (host) => {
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

scriptTest("undoes a killed validate from its journal, but not an edit made since", async (host, lab) => {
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
scriptTest("rolls back however many signals arrive as it ends", async (host) => {
  await host.apply({ files: { file: "old" } });
  for (const signal of ["HUP", "INT", "PIPE", "TERM"]) {
    const storm = `id=${INSTALLER}; kill -${signal} $id; while kill -${signal} $id; do :; done 2>/dev/null &`;
    await host.fail({ files: { file: "new" }, validate: [storm] });
    expect([host.read("file"), readdirSync(host.inWork("locks"))]).toEqual(["old", []]);
  }
});

scriptTest("a rollback brings back a symlink, even a dangling one", async (host, lab) => {
  symlinkSync("target", lab.path("link"));
  await host.fail({ files: { link: "file" }, validate: ["false"] });
  lab.write("target", "through the link");
  expect(host.read("link")).toBe("through the link");
});

scriptTest("one file is one file, by whatever path", async (host, lab) => {
  await host.apply({ files: { "usr/lib/file": "x", "usr/lib/moved": "x" } });
  symlinkSync("usr/lib", lab.path("lib"));
  await host.apply({ set: "two", files: { "lib/moved": "x" } });
  expect(await host.apply({ files: { "lib/file": "x", "lib/new/a": "a", "usr/lib/new/b": "b" } })).toContain(
    "kept usr/lib/moved: another set has it\n2 created, 0 updated, 0 removed, 1 unchanged",
  );
  expect(await host.fail({ files: { "lib/file": "x", "usr/lib/file": "y" } })).toContain("is the same file");
  await host.apply({});
  expect(readdirSync(lab.path("lib"))).toEqual(["moved"]);
  await host.apply({ set: "two" });
  expect(host.has("usr/lib")).toBe(false);
});

scriptTest("a file or a link becomes a folder, and the reverse, in one run that can be undone", async (host, lab) => {
  lab.write("theirs/kept", "theirs");
  const flat = { files: { conf: "file" }, links: { www: "theirs" } };
  const deep = { files: { "conf/a/b": "deep", "www/kept": "ours" } };
  await host.apply(flat);
  await host.fail({ ...deep, validate: ["grep -q deep conf/a/b && exit 1"] });
  expect([host.read("conf"), readlinkSync(lab.path("www"))]).toEqual(["file", "theirs"]);
  await host.apply(deep);
  await host.fail({ ...flat, validate: [KILL] });
  await host.fail({ ...flat, validate: ["false"] });
  expect([host.read("conf/a/b"), host.read("www/kept"), host.read("theirs/kept")]).toEqual(["deep", "ours", "theirs"]);
  lab.write("conf/a/stranger", "");
  expect(await host.fail(flat)).toContain("destination conf is a folder on the host");
  rmSync(lab.path("conf/a/stranger"));
  await host.apply(flat);
  expect([host.read("conf"), host.read("www/kept")]).toEqual(["file", "theirs"]);
});

scriptTest("a folder goes when the last set that lists it does", async (host) => {
  await host.apply({ files: { "spool/file": "x" } });
  await host.apply({ set: "two", directories: { spool: {} } });
  await host.apply({});
  expect([host.has("spool/file"), host.has("spool")]).toEqual([false, true]);
  await host.apply({ set: "two" });
  expect(host.has("spool")).toBe(false);
});

for (const first of ["one", "two"]) {
  scriptTest(`what is owed moves with a file, when set ${first} runs first`, async (host, lab) => {
    await host.apply({ set: "two", files: { other: "x" } });
    lab.write("broken", "");
    await host.fail({ files: { moved: watched("x") } });
    rmSync(lab.path("broken"));
    lab.write(`${host.job.slice(lab.folder.length)}/claims`, `set\ttwo\t\nentry\t${lab.path("moved")}\nfile\t\t\n`);
    const sets = [{}, { set: "two", files: { other: "x", moved: watched("x") } }];
    for (const set of first === "one" ? sets : sets.reverse()) await host.apply(set);
    expect(host.read("log")).toBe("changed\n");
    expect(await host.apply({ set: "two" })).toContain("removed moved");
  });
}

scriptTest("two sets that disagree about a file in one plan are refused, and again in the next", async (host) => {
  await host.apply({ plan: "p", files: { same: "1", shared: "x" } });
  for (const plan of ["p", "q"]) {
    expect(await host.fail({ set: "two", plan, files: { same: "2" } })).toContain("gives same other content");
  }
  await host.apply({ set: "two", plan: "p", files: { shared: "x" } });
  expect(host.read("same")).toBe("1");
});

scriptTest("a private file that it finds stays private, unless the set gives a mode", async (host, lab) => {
  const mode = () => statSync(lab.path("key")).mode & 0o777;
  lab.write("key", "old", 0o600);
  expect(await host.apply({ files: { key: "new" } })).toContain("it stays private");
  chmodSync(lab.path("key"), 0o666);
  await host.apply({ files: { key: "newer" } });
  expect(mode()).toBe(0o600);
  await host.apply({ files: { key: { content: Content.text("newer"), mode: "0640" } } });
  expect(mode()).toBe(0o640);
});

scriptTest("an edit made on the host is named and kept, and only the last five are", async (host, lab) => {
  await host.apply({ files: { "a/file": "ours" } });
  for (let i = 0; i < 7; i++) {
    lab.write("a/file", `by hand ${i}`);
    const { output } = await host.install({ files: { "a/file": "ours" } });
    const copy = /edited on the host; that version is in (.*)\)/.exec(output)![1];
    expect([readFileSync(copy, "utf8"), host.read("a/file")]).toEqual([`by hand ${i}`, "ours"]);
  }
  expect(readdirSync(host.inWork("sets/one/edited"))).toHaveLength(5);
});

scriptTest("a folder's new mode is reported with the old one, and undone", async (host, lab) => {
  await host.apply({ directories: { data: { folderMode: "2750" } } });
  await host.fail({ directories: { data: { folderMode: "0700" } }, validate: ["false"] });
  expect(lstatSync(lab.path("data")).mode & 0o7777).toBe(0o2750);
  expect(await host.apply({ directories: { data: { folderMode: "0700" } } })).toBe(
    "updated data (mode 2750 -> 0700)\n0 created, 1 updated, 0 removed, 0 unchanged\n",
  );
  expect(lstatSync(lab.path("data")).mode & 0o7777).toBe(0o700);
});

scriptTest("a set whose validate reads its files can be emptied", async (host) => {
  const validate = ["test -e file"];
  await host.apply({ files: { file: "x" }, validate });
  await host.apply({ validate });
  expect(host.has("file")).toBe(false);
});

scriptTest("a record that it does not know, or a missing group, stops it before any change", async (host) => {
  expect(await host.fail({ files: { a: "x" }, spec: "hardlink\t\tb\n" })).toContain('a record "hardlink"');
  expect(await host.fail({ files: { a: watched("x", { group: "no-such" }) } })).toContain(
    'the host has no group "no-such"',
  );
  expect(host.has("a")).toBe(false);
});

scriptTest("names the position of the command that failed", async (host) => {
  const afterFiles = ["true", "if true; then", "false", "fi", "true"];
  expect(await host.fail({ files: { a: "x" }, afterFiles })).toContain(
    "afterFiles failed with exit status 1 at element 2 of 5.",
  );
});

scriptTest("removes nothing while another set's manifest cannot be read, and catches up later", async (host, lab) => {
  await host.apply({ files: { file: "x" } });
  lab.write(".cdktf-provision/sets/other/manifest", "garbage");
  expect(await host.apply({})).toContain("another set may have it");
  lab.write(".cdktf-provision/sets/other/manifest", "cdktf-provision manifest\t1\ncount\t0\n");
  await host.apply({});
  expect(host.has("file")).toBe(false);
});

scriptTest("the lock admits one at a time, past a dead holder", async (host, lab) => {
  lab.write("locks/files.1-0-another-boot", "");
  const script = `${scriptSource("lock.sh")}\nlock locks/files; mkdir inside || exit; sleep 0.05; rmdir inside; unlock`;
  const runs = await Promise.all(
    Array.from({ length: 4 }, () => attempt(`${host.programs}/sh`, ["-c", script], { cwd: lab.folder })),
  );
  expect([runs.every(({ ok }) => ok), readdirSync(lab.path("locks"))]).toEqual([true, []]);
});

scriptTest("hosts that share a login can make its work folder at once", async (host, lab) => {
  const cwd = lab.path("home");
  mkdirSync(cwd);
  // A slow rm lets the others act between each look and what follows from it.
  const script = `${scriptSource("ready.sh")}
      set -eu; delay=$1; rm() { sleep "$delay"; command rm "$@"; }; make_work_folder doors door`;
  const runs = await Promise.all(
    ["0.05", "0.1", "0.15"].map((delay) => attempt(`${host.programs}/sh`, ["-c", script, "sh", delay], { cwd })),
  );
  expect(runs).toMatchObject([{ ok: true }, { ok: true }, { ok: true }]);
  lab.write("home/.cdktf-provision/doors/door/upload", "");
  expect(["inbox", "locks"].map((name) => readdirSync(`${cwd}/.cdktf-provision/${name}`))).toEqual([["upload"], []]);
});
