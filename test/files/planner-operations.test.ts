import { chmodSync, existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import ignore from "ignore";
import { Installer } from "../support/installer";
import { labTest } from "../support/needs";
import { awkwardStrings } from "../support/strings";

const KILL = 'kill -9 "$(basename .cdktf-provision/locks/files.* | sed "s/files.//; s/-.*//")"';
const block = (name: string, text: string, options?) => Edit.block(name, Content.text(text), options);
const marked = (name: string, text: string, end = "\n") =>
  [`# BEGIN cdktf-provision ${name}`, text, `# END cdktf-provision ${name}`, ""].join(end);
const treeOf = (folder: string) => readdirSync(folder, { recursive: true }).sort();

const scriptTest = (name: string, body) => labTest.across("shell")(name, (lab) => body(new Installer(lab), lab));

scriptTest("a link is made, changed, undone and removed, and never goes inside a folder", async (host, lab) => {
  ["one/x", "two/x"].forEach((name) => lab.write(name, name));
  await host.apply({ links: { current: "one" } });
  await host.fail({ links: { current: "two" }, validate: ["grep -q two current/x && exit 1"] });
  expect(host.read("current/x")).toBe("one/x");
  expect(await host.apply({ links: { current: "two" } })).toContain("updated current\n");
  await host.apply({});
  expect([host.has("current"), treeOf(lab.path("one")), treeOf(lab.path("two"))]).toEqual([false, ["x"], ["x"]]);
});

scriptTest("a link's target stays text", async (host, lab) => {
  const targets = ["-f", ...awkwardStrings(15, { tokens: false }).filter(Boolean)];
  const links = Object.fromEntries(targets.map((target, i) => [`links/${i}`, target]));
  await host.apply({ links });
  expect(targets.map((_, i) => readlinkSync(lab.path(`links/${i}`)))).toEqual(targets);
  expect(await host.apply({ links })).toContain(`0 created, 0 updated, 0 removed, ${targets.length} unchanged`);
});

scriptTest("a link replaces only the set's own file or folder", async (host, lab) => {
  lab.write("file", "theirs");
  lab.write("folder/file", "theirs");
  expect(await host.fail({ links: { file: "x", folder: "x" } })).toMatch(
    /would replace a file.*\n.*folder is a folder/,
  );
  await host.apply({ files: { own: "x" } });
  await host.apply({ links: { own: "file" } });
  expect(host.read("own")).toBe("theirs");
});

scriptTest("absent removes a file, a link and an empty folder, and a rollback brings them back", async (host, lab) => {
  lab.write("a/file", "x");
  lab.write("full/file", "x");
  mkdirSync(lab.path("a/empty"), 0o710);
  symlinkSync("../full", lab.path("a/link"));
  const absent = ["a/file", "a/empty", "a/link", "a/never"];
  await host.fail({ absent, validate: ["false"] });
  expect([host.read("a/link/file"), host.read("a/file"), statSync(lab.path("a/empty")).mode & 0o777]).toEqual([
    "x",
    "x",
    0o710,
  ]);
  expect(await host.apply({ absent })).toContain("3 removed, 1 unchanged");
  expect([treeOf(lab.path("a")), host.has("full/file")]).toEqual([[], true]);
  expect(await host.fail({ absent: ["full"] })).toContain("is a folder that is not empty");
});

scriptTest("purge spares what is excluded or another set's, follows no link, and is undone", async (host, lab) => {
  ["source/page", "www/old", "www/deep/er/old", "www/up/photo.jpg", "outside/file"].forEach((name) =>
    lab.write(name, "x"),
  );
  symlinkSync("../outside", lab.path("www/link"));
  await host.apply({ set: "two", files: { "www/theirs/file": "x" }, directories: { "www/empty": {} } });
  const before = treeOf(lab.path("www"));
  const directories = { www: { source: lab.path("source"), purge: true, exclude: ["*.jpg"] } };
  await host.fail({ directories, validate: ["false"] });
  expect(treeOf(lab.path("www"))).toEqual(before);
  await host.apply({ directories });
  expect(treeOf(lab.path("www"))).toEqual(["empty", "page", "theirs", "theirs/file", "up", "up/photo.jpg"]);
  symlinkSync("outside", lab.path("linked"));
  expect(await host.fail({ directories: { linked: { purge: true } } })).toContain("purge follows no link");
  expect(await host.fail({ set: "three", directories: { ".": { purge: true } } })).toContain("purge is refused");
  expect(host.has("outside/file")).toBe(true);
});

scriptTest("purge reads exclude as the local side does", async (host, lab) => {
  const names = [
    "a.log",
    "é.txt",
    "x+y",
    "keep.log",
    "tmp",
    "a/tmp/f",
    "a/b.log",
    "a/b/c/d",
    "b/c",
    "#x",
    "[a]",
    "q1",
    "a b",
  ];
  const lists = [
    ["*.log", "!keep.log"],
    ["tmp/", "?.txt", "x+y"],
    ["/b", "\\#x", "q[0-9]", "a b "],
    ["a/**/d", "**/tmp"],
    ["a/**", "#x"],
  ];
  for (const [i, exclude] of lists.entries()) {
    names.forEach((name) => lab.write(`www${i}/${name}`, ""));
    await host.apply({ directories: { [`www${i}`]: { purge: true, exclude } } });
    const local = ignore().add(exclude);
    expect(names.filter((name) => existsSync(lab.path(`www${i}/${name}`)))).toEqual(
      names.filter((name) => local.ignores(name)),
    );
  }
});

for (const [name, before, edits, after] of [
  [
    "the first match",
    "#Port 1\nPort 2\n",
    [Edit.line("Port 3", { replacing: "^#?Port [0-9]{1,2}$" })],
    "Port 3\nPort 2\n",
  ],
  ["a line that its pattern does not match", "#a\n#a\n", [Edit.line("a", { replacing: "^#a" })], "a\n#a\n"],
  ["no match and no last newline", "x", [Edit.line("& \\1 $y", { replacing: "^y" })], "x\n& \\1 $y\n"],
  ["a last line without a newline", "x\ny=1", [Edit.line("y=2", { replacing: "^y=" })], "x\ny=2"],
  [
    "CRLF and a BOM",
    "\xef\xbb\xbfa=1\r\n",
    [Edit.line("a=2", { replacing: "^a=1$" }), Edit.line("b")],
    "\xef\xbb\xbfa=2\r\nb\r\n",
  ],
  ["numbers", "1.0\n", [Edit.line("1")], "1.0\n1\n"],
  ["an empty file", "", [block("b", "text")], marked("b", "text")],
  ["a block in CRLF and Latin-1", "\xe9\r\n", [block("b", "1\n2\n")], `\xe9\r\n${marked("b", "1\r\n2", "\r\n")}`],
  ["a block in the middle", `a\n${marked("b", "old")}z`, [block("b", "\ufeffnew\r\n")], `a\n${marked("b", "new")}z`],
  ["another comment", "", [block("b", "x", { comment: ";" })], marked("b", "x").replaceAll("#", ";")],
] as [string, string, Edit[], string][]) {
  scriptTest(`edits ${name}, once`, async (host, lab) => {
    lab.write("real/conf", Buffer.from(before, "latin1"), 0o440);
    symlinkSync("real/conf", lab.path("conf"));
    await host.apply({ edits: { conf: edits } });
    expect([host.read("real/conf"), statSync(lab.path("conf")).mode & 0o777]).toEqual([after, 0o440]);
    expect(await host.apply({ edits: { conf: edits } })).toContain("0 updated, 0 removed, 1 unchanged");
  });
}

scriptTest("sets share a file; a dropped block goes, and a dropped line stays", async (host, lab) => {
  lab.write("hosts", "theirs\n");
  await host.apply({ edits: { hosts: [block("a", "1"), Edit.line("line"), block("moved", "3")] } });
  await host.apply({ set: "two", edits: { hosts: [block("b", "2"), block("moved", "3")] } });
  const before = host.read("hosts");
  await host.fail({ edits: { hosts: [block("a", "bad")] }, validate: ["false"] });
  expect(host.read("hosts")).toBe(before);
  await host.apply({});
  expect(host.read("hosts")).toBe(`theirs\nline\n${marked("moved", "3")}${marked("b", "2")}`);
  rmSync(lab.path("hosts"));
  await host.apply({ set: "two" });
});

scriptTest("an edit names a file that is missing, is not text, or has a mark without its pair", async (host, lab) => {
  lab.write("utf16", Buffer.from("a\n", "utf16le"));
  lab.write("cr", "a\rprecious\r");
  lab.write("half", "# BEGIN cdktf-provision b\nprecious\n");
  const refusal = (name: string, edit = block("b", "x")) => host.fail({ edits: { [name]: [edit] } });
  expect(await refusal("missing")).toContain("missing is to be edited, but there is no such file");
  expect(await refusal("utf16")).toContain("UTF-16");
  expect(await refusal("cr", Edit.line("b", { replacing: "^a" }))).toContain("has CR alone for its line ends");
  expect(await refusal("half")).toContain("are not one pair");
  expect(await refusal("half", Edit.line("x", { replacing: "[" }))).toContain("is not a POSIX extended expression");
});

const checked = (text: string, check = "grep -q good conf") => ({
  files: { conf: text },
  afterFiles: ["cat conf >>log"],
  healthCheck: { inline: [check], timeout: "1s" },
});

scriptTest("a failed health check brings the old files back, and runs the hooks for them", async (host) => {
  await host.apply(checked("good "));
  expect(await host.fail(checked("bad "))).toContain(
    "healthCheck failed with exit status 1. The old files are in place.",
  );
  await host.apply(checked("good "));
  expect([host.read("conf"), host.read("log")]).toEqual(["good ", "good bad good "]);
});

scriptTest("a kill during a health check leaves the hooks owed for the old files", async (host) => {
  await host.apply(checked("good "));
  await host.fail(checked("bad ", KILL));
  expect(await host.apply(checked("good "))).toContain("undoing an interrupted run");
  expect([host.read("conf"), host.read("log")]).toEqual(["good ", "good bad good "]);
});

scriptTest("a survey names what differs for every kind of operation, and changes nothing", async (host, lab) => {
  lab.write("hosts", "");
  const set = {
    files: { 'say "é"': "x", gone: "x", chmod: "x", same: "x" },
    directories: { www: { purge: true, folderMode: "750" } },
    links: { link: "x" },
    absent: ["unwanted"],
    edits: { hosts: [block("b", "x")] },
  };
  await host.apply(set);
  expect(await host.drift()).toBe("");
  ['say "é"', "www/stray", "unwanted", "hosts"].forEach((name) => lab.write(name, "by hand\n"));
  ["gone", "link"].forEach((name) => rmSync(lab.path(name)));
  ["chmod", "www"].forEach((name) => chmodSync(lab.path(name), 0o700));
  const before = treeOf(lab.folder);
  expect((await host.drift()).split("\n").sort()).toEqual([
    "",
    "chmod: mode 0700 -> 0644",
    "gone: removed",
    "hosts: edited",
    "link: removed",
    "report 1",
    'say "é": edited',
    "unwanted: should not be there",
    "www/stray: should not be there",
    "www: mode 0700 -> 0750",
  ]);
  expect(treeOf(lab.folder)).toEqual(before);
  await host.apply(set);
  expect(await host.drift()).toBe("");
});
