import { chmodSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { block, Installer, installerTest, marked } from "../../../support/installer";
import { labTest } from "../../../support/needs";

for (const [name, before, edits, after] of [
  [
    "the live match",
    "#Port 1\nPort 2\n",
    [Edit.line("Port 3", { replacing: "^#?Port [0-9]{1,2}$" })],
    "#Port 1\nPort 3\n",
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
  installerTest(`edits ${name}, once`, async (host, lab) => {
    lab.write("real/conf", Buffer.from(before, "latin1"), 0o440);
    symlinkSync("real/conf", lab.path("conf"));
    await host.apply({ edits: { conf: edits } });
    expect([host.read("real/conf"), statSync(lab.path("conf")).mode & 0o777]).toEqual([after, 0o440]);
    expect(await host.apply({ edits: { conf: edits } })).toContain("0 updated, 0 removed, 1 unchanged");
  });
}

installerTest("sets share a file; a dropped block goes, and so does a dropped line", async (host, lab) => {
  lab.write("hosts", "theirs\n");
  await host.apply({ edits: { hosts: [block("a", "1"), Edit.line("line"), block("moved", "3")] } });
  await host.apply({ set: "two", edits: { hosts: [block("b", "2"), block("moved", "3")] } });
  const before = host.read("hosts");
  await host.fail({ edits: { hosts: [block("a", "bad")] }, validate: ["false"] });
  expect(host.read("hosts")).toBe(before);
  await host.apply({});
  expect(host.read("hosts")).toBe(`theirs\n${marked("moved", "3")}${marked("b", "2")}`);
  rmSync(lab.path("hosts"));
  await host.apply({ set: "two" });
});

installerTest(
  "an edit names a file that is missing, is not text, or has a mark without its pair",
  async (host, lab) => {
    lab.write("utf16", Buffer.from("a\n", "utf16le"));
    lab.write("cr", "a\rprecious\r");
    lab.write("half", "# BEGIN cdktf-provision b\nprecious\n");
    const refusal = (name: string, edit = block("b", "x")) => host.fail({ edits: { [name]: [edit] } });
    expect(await refusal("missing")).toContain("missing is to be edited, but there is no such file");
    expect(await refusal("utf16")).toContain("UTF-16");
    expect(await refusal("cr", Edit.line("b", { replacing: "^a" }))).toContain("has CR alone for its line ends");
    expect(await refusal("half")).toContain("are not one pair");
    expect(await refusal("half", Edit.line("x", { replacing: "[" }))).toContain("is not a POSIX extended expression");
  },
);

installerTest("a line matches nothing inside a block", async (host, lab) => {
  lab.write("conf", "");
  await host.apply({ set: "two", edits: { conf: [block("b", "Port 1")] } });
  await host.apply({ edits: { conf: [Edit.line("Port 2", { replacing: "^Port" })] } });
  expect(host.read("conf")).toBe(`${marked("b", "Port 1")}Port 2\n`);
});

installerTest("a name that ends in a newline is that file's, also behind a link", async (host, lab) => {
  ["conf", "conf\n", "other", "other\n"].forEach((name) => lab.write(name, ""));
  symlinkSync("other\n", lab.path("link"));
  await host.apply({ edits: { "conf\n": [Edit.line("a")], link: [Edit.line("b")] } });
  expect(["conf", "conf\n", "other", "other\n"].map((name) => host.read(name))).toEqual(["", "a\n", "", "b\n"]);
});

installerTest("a line for sshd goes above the first Match", async (host, lab) => {
  const section = "Match User backup\n  ForceCommand true\n";
  lab.write("sshd_config", `Port 22\n${section}`);
  await host.apply({ edits: { sshd_config: [Edit.line("PasswordAuthentication no"), Edit.line("  PermitTTY no")] } });
  expect(host.read("sshd_config")).toBe(`Port 22\nPasswordAuthentication no\n${section}  PermitTTY no\n`);
});

installerTest(
  "a line or a setting that is changed or dropped is taken back, unless someone else has changed it",
  async (host, lab) => {
    lab.write("hosts", "found\n");
    lab.write("conf", "a=0\n#b=0\nc=0\n");
    const conf = [
      Edit.setting("a", "1"),
      Edit.line("b=1", { replacing: "^#?b=" }),
      Edit.setting("c", "1"),
      Edit.setting("d", "1", { section: "new" }),
    ];
    await host.apply({ edits: { hosts: [Edit.line("found"), Edit.line("192.0.2.1 db")], conf } });
    conf[0] = Edit.setting("a", "2");
    await host.apply({ edits: { hosts: [Edit.line("192.0.2.2 db")], conf } });
    const texts = () => [host.read("hosts"), host.read("conf")];
    expect(texts()).toEqual(["found\n192.0.2.2 db\n", "a=2\nb=1\nc=1\n[new]\nd=1\n"]);

    lab.write("conf", host.read("conf").replace("c=1", "c=theirs"));
    const before = texts();
    await host.fail({ files: { other: "" }, validate: ["false"] });
    expect(texts()).toEqual(before);
    await host.apply({});
    expect(texts()).toEqual(["found\n", "a=0\n#b=0\nc=theirs\n"]);
  },
);

installerTest("a line that two sets want goes with the last of them", async (host, lab) => {
  lab.write("conf", "");
  const wanting = { edits: { conf: [Edit.line("shared")] } };
  await host.applyAll({ one: wanting, two: wanting });
  await host.applyAll({ one: {}, two: wanting });
  expect(host.read("conf")).toBe("shared\n");
  await host.applyAll({ one: {}, two: {} });
  expect(host.read("conf")).toBe("");
});

labTest("a file that changes between its reading and the swap is left as it is", async (lab) => {
  const host = new Installer(lab);
  lab.write("conf", "a\n");
  // The installer flushes its next manifest just before the swap.
  const meddle = `case "$*" in *undo/manifest*) ! rm ${lab.write("armed", "")} 2>/dev/null || echo theirs >>${lab.path("conf")}; esac`;
  writeFileSync(`${host.job}/sync`, `#!/bin/sh\n${meddle}\n`, { mode: 0o755 });
  const set = { edits: { conf: [Edit.line("ours")] } };
  expect(await host.fail(set)).toContain("conf was changed by something else");
  await host.apply(set);
  expect(host.read("conf")).toBe("a\ntheirs\nours\n");
});

installerTest(
  "a set that is renamed and changed at once takes its edits back to what was there at first",
  async (host, lab) => {
    lab.write("conf", "allow=none\nmode off\n");
    const set = (value: string) => ({
      edits: { conf: [Edit.setting("allow", value), Edit.line(`mode ${value}`, { replacing: "^mode" })] },
    });
    await host.applyAll({ old: set("all") });
    await host.applyAll({ renamed: set("some"), old: {} });
    expect(host.read("conf")).toBe("allow=some\nmode some\n");
    await host.applyAll({ renamed: {} });
    expect(host.read("conf")).toBe("allow=none\nmode off\n");
  },
);

installerTest("a private edit goes into a file that all can read only if that is given a mode", async (host, lab) => {
  chmodSync(lab.folder, 0o755);
  lab.write("conf", "");
  const edits = { conf: [Edit.block("b", Content.file(lab.write("secret", "hunter2", 0o600)))] };
  expect([await host.fail({ edits }), host.read("conf")]).toEqual([expect.stringContaining("every user can read"), ""]);
  await host.apply({
    edits: { ...edits, made: { create: true, edits: edits.conf } },
    permissions: { conf: { mode: "0640" } },
  });
  expect(["conf", "made"].map((name) => statSync(lab.path(name)).mode & 0o777)).toEqual([0o640, 0o600]);
});
