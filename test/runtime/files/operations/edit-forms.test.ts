import { rmSync, statSync, symlinkSync } from "node:fs";
import { Edit } from "cdktf-provision";
import { block, Installer, installerTest, marked, UNHEALTHY } from "../../../support/installer";
import { files } from "../../../support/mistakes";
import { labTest } from "../../../support/needs";

const port = Edit.setting("port", "80", { section: "server" });
const BOM = "\xef\xbb\xbf";

/** By the file's name: its text before, the edits, and its text after. */
const CASES: Record<string, [string, Edit[], string]> = {
  "before the first match": ["a\nz1\nz2\n", [Edit.line("n", { before: "^z" })], "a\nn\nz1\nz2\n"],
  "before nothing": ["a", [Edit.line("n", { before: "^z" })], "a\nn\n"],
  "before itself": ["z1\n", [Edit.line("z0", { before: "^z" })], "z0\nz1\n"],
  "before the first line": [`${BOM}z\r\n`, [Edit.line("n", { before: "^z$" })], `${BOM}n\r\nz\r\n`],
  "before a block": [marked("b", "z"), [Edit.line("n", { before: "^z" })], `n\n${marked("b", "z")}`],
  "after the last line": ["a", [Edit.line("n", { after: "^a" })], "a\nn\n"],
  "after, replacing": ["#k=0\na\nb\nk=1\n", [Edit.line("k=2", { after: "^a", replacing: "k=" })], "#k=0\na\nb\nk=2\n"],
  "a block after": ["a\nb\n", [block("b", "x", { after: "^a" })], `a\n${marked("b", "x")}b\n`],
  "a block that moves": [`z\n${marked("b", "old")}`, [block("b", "x", { before: "^z" })], `${marked("b", "x")}z\n`],
  "blocks that hold the anchor": [
    "z\n",
    [block("a", "z1", { before: "^z" }), block("b", "z2", { before: "^z" })],
    `${marked("b", "z2")}${marked("a", "z1")}z\n`,
  ],
  removal: [`${BOM}x1\r\nkeep\r\nx2`, [Edit.removeLines({ matching: "^x[0-9]$" })], `${BOM}keep\r\n`],
  "removal beside a block": [`# x\n${marked("x", "x")}`, [Edit.removeLines({ matching: "x" })], marked("x", "x")],
  replacement: ["a/b a/b\r\n\xe9 a/b", [Edit.replace({ matching: "a/b", by: "&\\1/" })], "&\\1/ &\\1/\r\n\xe9 &\\1/"],
  "replacement by nothing": [
    `1.0\n${marked("b", ".0")}x\n.0`,
    [Edit.replace({ matching: "\\.0$", by: "" })],
    `1\n${marked("b", ".0")}x\n`,
  ],
  "no match": ["a", [Edit.replace({ matching: "b", by: "bb" }), Edit.removeLines({ matching: "b" })], "a"],
  "two sections": ["[client]\nport=1\n[server]\nport=2\n", [port], "[client]\nport=1\n[server]\nport=80\n"],
  "twice in one": [
    "[server]\nport=1\n[x]\n[server]\n port\t= 1\n",
    [port],
    "[server]\nport=80\n[x]\n[server]\n port\t= 80\n",
  ],
  "commented out": ["[server]\n;port = 1\nports = 2\n", [port], "[server]\n;port = 1\nport = 80\nports = 2\n"],
  "another case": [`${BOM}[ Server ] ; web\r\nPort =\r\n`, [port], `${BOM}[ Server ] ; web\r\nport = 80\r\n`],
  "the end of a section": ["[server]\na=1\n\n# next\n[x]\n", [port], "[server]\na=1\nport=80\n\n# next\n[x]\n"],
  "a new section": ["port = 1", [port], "port = 1\n[server]\nport = 80\n"],
  "above the sections": ["[x]\nj=1\n", [Edit.setting("k", "2")], "k=2\n[x]\nj=1\n"],
  "a continued line": ["[server]\na=1 \\\nport=2\n", [port], "[server]\na=1 \\\nport=2\nport=80\n"],
  "a number": ["k=1.0\n", [Edit.setting("k", "1")], "k=1\n"],
  "a shell's": ["export A=1\na=2\n", [Edit.setting("A", '"$x & y"')], 'export A="$x & y"\na=2\n'],
  "other separators": [
    "a.b\t\t1\naxb 2\n",
    [Edit.setting("a.b", "3", { separator: " " }), Edit.setting("c", "4", { separator: ": " })],
    "a.b\t\t3\naxb 2\nc: 4\n",
  ],
};

installerTest("each form of edit changes what it names, once, and keeps every other byte", async (host, lab) => {
  const each = (value: (row: (typeof CASES)[string], name: string) => unknown) =>
    Object.fromEntries(Object.entries(CASES).map(([name, row]) => [name, value(row, name)]));
  each(([before], name) => lab.write(name, Buffer.from(before, "latin1")));
  await host.apply({ edits: each(([, edits]) => edits) });
  expect(each((_, name) => host.read(name))).toEqual(each(([, , after]) => after));
  expect(await host.drift()).toBe("");
});

labTest("an edit that never settles, has no place, or cannot be sure changes nothing", async (lab) => {
  const host = new Installer(lab);
  const text = `a\nk=1 \\\n 2\n${marked("b", "j=1")}`;
  lab.write("conf", text);
  const refusal = (...conf: Edit[]) => host.fail({ files: { other: "" }, edits: { conf } });
  expect(await refusal(Edit.replace({ matching: "^a", by: "aa" }))).toContain("the edits of conf never settle");
  const chain = [Edit.replace({ matching: "^b$", by: "c" }), Edit.replace({ matching: "^a$", by: "b" })];
  expect(await refusal(...chain)).toContain("never settle");
  expect(await refusal(Edit.line("x", { after: "^nothing" }))).toContain("no line of conf matches after");
  expect(await refusal(Edit.replace({ matching: "[", by: "" }))).toContain("is not a POSIX extended expression");
  expect(await refusal(Edit.setting("k", "3"))).toContain("k in conf goes on in the next line");
  expect(await refusal(Edit.setting("j", "3"))).toContain("a block gives j another value");
  expect([host.read("conf"), host.has("other")]).toEqual([text, false]);
});

labTest("create makes a missing file, which is undone, watched, and left when it is dropped", async (lab) => {
  const host = new Installer(lab);
  const set = { edits: { "new/app.ini": { create: true, edits: [port, block("b", "x")] } } };
  expect(await host.preview(set)).toEqual(["create new/", "create new/app.ini", "(changed)"]);
  await host.fail({ ...set, healthCheck: UNHEALTHY });
  expect(host.has("new")).toBe(false);
  await host.apply(set);
  expect(statSync(lab.path("new/app.ini")).mode & 0o777).toBe(0o644);
  rmSync(lab.path("new/app.ini"));
  expect(await host.drift()).toContain("new/app.ini: removed");
  await host.apply(set);
  await host.apply({});
  expect(host.read("new/app.ini")).toBe("[server]\n");
  symlinkSync("nowhere", lab.path("dangling"));
  expect(await host.fail({ edits: { dangling: set.edits["new/app.ini"] } })).toContain("there is no such file");
});

labTest("no edit takes away a line or a setting that another state's set keeps", async (lab) => {
  const host = new Installer(lab);
  lab.write("conf", "");
  await host.apply({ set: "two", state: "theirs", edits: { conf: [Edit.line("kept"), port] } });
  const refusal = (edit: Edit) => host.fail({ edits: { conf: [edit] } });
  expect(await refusal(Edit.removeLines({ matching: "kept" }))).toContain("a line that this one would replace");
  expect(await refusal(Edit.setting("port", "81", { section: "Server" }))).toContain("port in conf another value");
  await host.apply({ edits: { conf: [port, Edit.setting("port", "81", { section: "client" })] } });
  expect(host.read("conf")).toBe("kept\n[server]\nport=80\n[client]\nport=81\n");
});

labTest.long("a file of 40 MB is edited by processes that may each have 30 MB", async (lab) => {
  const host = new Installer(lab);
  const filler = `${"filler ".repeat(14)}\n`.repeat(400_000);
  lab.write("large", `${filler}old\n`);
  lab.write(
    `${host.job.slice(lab.folder.length)}/awk`,
    `#!/bin/sh\nulimit -v 30000\nexec ${host.programs}/awk "$@"\n`,
    0o755,
  );
  await host.apply({ edits: { large: [Edit.line("new", { replacing: "^old" }), block("b", "x")] } });
  expect(host.read("large") === `${filler}new\n${marked("b", "x")}`).toBe(true);
});

labTest("an edit that the program may not read gets a warning, once", async (lab) => {
  const host = new Installer(lab);
  lab.write("cased", "[Server]\n#port=1\n");
  lab.write("below", "end\nport=1\n");
  const below = [Edit.line("port=2", { replacing: "^port=", before: "^end" })];
  const output = await host.apply({ edits: { cased: [port], below } });
  expect(output.match(/^warning: .*/gm)).toEqual([
    expect.stringContaining("cased has the section server only in another case"),
    expect.stringContaining("line 2 of below matches replacing too"),
  ]);
});

installerTest("a setting that the file's program would not read as it is meant is refused", async (host, lab) => {
  for (const [name, text, edit, message] of [
    [
      "jail",
      "[a]\nignoreip = 192.0.2.1\n  192.0.2.2\n",
      Edit.setting("ignoreip", "::1", { section: "a" }),
      "goes on in the next line",
    ],
    ["login.defs", "PASS_MAX_DAYS\t99999\n", Edit.setting("PASS_MAX_DAYS", "90"), 'Give separator: " "'],
    [
      "php.ini",
      "[PHP]\n[Session]\nsession.gc = 1\n",
      Edit.setting("session.gc", "2", { section: "PHP" }),
      'Give section: "Session"',
    ],
    ["sectioned", "[server]\nport=1\n", Edit.setting("port", "2"), 'Give section: "server"'],
    ["many", "extension=curl\nextension=gd\n", Edit.setting("extension", "zip"), "different values, which may add up"],
    [
      "my.cnf",
      "[server]\nbind-address=a\n",
      Edit.setting("bind_address", "b", { section: "server" }),
      "may take for bind_address",
    ],
    ["twice", "a=1\n#a=0\na=2\n", Edit.line("a=3", { replacing: "^#?a=" }), "lines 1 and 3 of twice both match"],
  ] as const) {
    lab.write(name, text);
    expect([await host.fail({ edits: { [name]: [edit] } }), host.read(name)]).toEqual([
      expect.stringContaining(message),
      text,
    ]);
  }
});

test("new text that would stand for a group elsewhere is refused at synth", () => {
  const replace = (by: string) => () => files({ edits: { "/a": [Edit.replace({ matching: "^(a)b", by })] } });
  for (const by of ["\\1c", "$1c", "\\g<1>c"]) expect(replace(by)).toThrow("is literal text");
  expect(replace("\\2")).not.toThrow();
});
