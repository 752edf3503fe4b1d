import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Content } from "cdktf-provision";
import { type Packed, tarOf, zipOf } from "../../../support/archives";
import { Installer, installerTest, treeOf, UNHEALTHY } from "../../../support/installer";
import { labTest, testWith } from "../../../support/needs";

const into = (data: Buffer, options = {}) => ({ archive: Content.bytes(data), ...options });
const RELEASE: Packed[] = [
  { name: "app-1/bin/tool", text: "#!/bin/sh\n", mode: 0o6777 },
  { name: "app-1/it's é -> x", text: "odd", mode: 0o600 },
  { name: "app-1/empty/", type: "5", mode: 0o555 },
  { name: "app-1/bin/alias", target: "../bin/tool" },
  { name: "app-1/docs/manual", text: "left out" },
];

installerTest(
  "each format is unpacked without its owners and special bits, and keeps the links that stay inside",
  async (host, lab) => {
    const tar = tarOf(...RELEASE, { name: "./app-1/same", type: "1", target: "app-1/bin/tool", mode: 0o6777 });
    const formats = {
      tar,
      zip: zipOf(...RELEASE, { ...RELEASE[0], name: "app-1/same" }),
      ...Object.fromEntries(["gzip", "xz", "bzip2", "zstd"].map((name) => [name, execFileSync(name, { input: tar })])),
    };
    const directories = Object.entries(formats).map(([name, data]) => [
      name,
      into(data, { strip: 1, exclude: ["docs/"] }),
    ]);
    await host.apply({ directories: Object.fromEntries(directories) });
    for (const name of Object.keys(formats)) {
      const [tool, odd] = ["bin/tool", "it's é -> x"].map((file) => statSync(lab.path(name, file)));
      expect([name, treeOf(lab.path(name))]).toEqual([
        name,
        ["bin", "bin/alias", "bin/tool", "empty", "it's é -> x", "same"],
      ]);
      expect([tool.mode & 0o7777, tool.uid, odd.mode & 0o7777]).toEqual([0o755, process.getuid!(), 0o600]);
      expect([host.read(`${name}/same`), readlinkSync(lab.path(name, "bin/alias"))]).toEqual([
        "#!/bin/sh\n",
        "../bin/tool",
      ]);
    }
  },
  testWith("unzip", "xz", "bzip2", "zstd"),
);

installerTest(
  "a bad archive is refused with its cause, and changes nothing",
  async (host, lab) => {
    const outside = lab.newFolder("outside");
    const secret = lab.write("secret", "secret", 0o400);
    const through = [{ name: "door", target: outside }, { name: "./door//planted" }];
    const whole = gzipSync(tarOf({ name: "a", text: readFileSync(__filename, "utf8") }));
    const cases: [Buffer, string, object?][] = [
      ...[tarOf, zipOf].flatMap((pack): [Buffer, string][] => [
        [pack({ name: `a/${"../".repeat(7)}planted` }), "which is outside its folder"],
        [pack({ name: `${outside}/planted` }), "which is outside its folder"],
        [pack(...through), "has door/planted, which goes through a link"],
        [pack({ name: "a", target: "/etc" }), "has the link a, which leads out"],
        [pack({ name: "a", size: 2 ** 31 + 1 }), "unpacks to more than the limit of 2 GiB"],
      ]),
      [tarOf({ name: "a", type: "1", target: secret }), "which is outside its folder"],
      [tarOf({ name: "top/a", target: "../b" }), "has the link a, which leads out", { strip: 1 }],
      [tarOf({ name: "a", target: "." }, { name: "b", target: "a/.." }), "has the link b, which leads out"],
      [tarOf({ name: "null", type: "3" }), "has a device"],
      [
        gzipSync(tarOf(...Array.from({ length: 20_001 }, (_, i) => ({ name: `${i}` })))),
        "has more than the limit of 20,000 files",
      ],
      [tarOf({ name: "a" }), "is empty once 1 folders are stripped", { strip: 1 }],
      [whole.subarray(0, -200), "is damaged"],
      [Buffer.concat([whole.subarray(0, -8), Buffer.alloc(8)]), "is damaged"],
      [zipOf({ name: "a" }).subarray(0, -30), "is a damaged zip"],
      [Buffer.from("<html>Not found</html>"), "is no tar or zip"],
    ];
    const directories = Object.fromEntries(cases.map(([data, , options], i) => [`bad/${i}`, into(data, options)]));
    const output = await host.fail({ files: { other: "" }, directories });
    const said = cases.map((_, i) => new RegExp(`the archive for bad/${i} .*`).exec(output)?.[0]);
    expect(said).toEqual(cases.map(([, message]) => expect.stringContaining(message)));
    expect([host.has("bad"), host.has("other"), treeOf(outside), statSync(secret).nlink]).toEqual([
      false,
      false,
      [],
      1,
    ]);
    expect(treeOf(lab.folder).filter((name) => name.includes("planted"))).toEqual([]);
  },
  testWith("unzip").quick,
);

labTest(
  "an archive's members are previewed, watched, upgraded, rolled back and removed like any files",
  async (lab) => {
    const host = new Installer(lab);
    const version = (...members: Packed[]) => ({
      directories: { "opt/app": into(tarOf(...members), { purge: true, exclude: ["data"] }) },
      afterFiles: ["echo ran >>log"],
    });
    const one = version({ name: "tool", text: "1" }, { name: "old/file" }, { name: "lib", target: "old" });
    const two = version({ name: "tool", text: "2" }, { name: "lib/file" });
    ["stray", "data"].forEach((name) => lab.write(`opt/app/${name}`, ""));
    await host.apply(one);
    expect(await host.preview(one)).toEqual([]);
    expect(await host.preview(two)).toEqual([
      expect.stringMatching(/^unpack an archive into opt\/app\/ .*what it lacks is purged/),
      "run afterFiles",
      "(changed)",
    ]);

    await host.fail({ ...two, healthCheck: UNHEALTHY });
    expect([host.read("opt/app/tool"), readlinkSync(lab.path("opt/app/lib")), await host.drift()]).toEqual([
      "1",
      "old",
      "",
    ]);
    lab.write("opt/app/tool", "edited");
    rmSync(lab.path("opt/app/old/file"));
    expect(await host.drift()).toMatch(/old\/file: removed[^]*tool: edited|tool: edited[^]*old\/file: removed/);
    expect(await host.preview(one)).toContain("overwrite opt/app/tool (edited on the host)");

    await host.apply(two);
    expect([treeOf(lab.path("opt/app")), host.read("opt/app/tool")]).toEqual([
      ["data", "lib", "lib/file", "tool"],
      "2",
    ]);
    await host.apply({});
    expect(treeOf(lab.path("opt/app"))).toEqual(["data"]);
  },
);

labTest("a set that joins later can neither overwrite nor purge another's members", async (lab) => {
  const host = new Installer(lab);
  const one = { directories: { "opt/app": into(tarOf({ name: "conf", text: "packed" })) } };
  await host.applyAll({ one });
  const two = { files: { "opt/app/conf": "other" } };
  expect(await host.fail({ set: "two", stack: { one, two }, ...two })).toContain("gives opt/app/conf other content");
  await host.applyAll({ one, two: { directories: { opt: { purge: true } } } }, ["two"]);
  expect(host.read("opt/app/conf")).toBe("packed");
});

installerTest(
  "what real archivers write arrives exactly, and a zip with a password is refused",
  async (host, lab) => {
    const names = [`${"long/".repeat(30)}name`, "-rf", "a [1]*", "ü 日本", ".hidden"];
    names.forEach((name) => lab.write(`tree/${name}`, name.repeat(100)));
    const script = `tar -czf ../gnu .; tar --format=pax --pax-option=comment=v1 -cf ../pax .
      zip -qr ../plain.zip .; zip -qr -P secret ../locked.zip .`;
    execFileSync("sh", ["-ec", script], { cwd: lab.path("tree"), env: { ...process.env, LC_ALL: "C.UTF-8" } });
    const set = (...files: string[]) => ({
      directories: Object.fromEntries(files.map((file) => [`out/${file}`, { archive: Content.file(lab.path(file)) }])),
    });
    await host.apply(set("gnu", "pax", "plain.zip"));
    for (const file of ["gnu", "pax", "plain.zip"]) {
      expect(treeOf(lab.path("out", file))).toEqual(treeOf(lab.path("tree")));
      expect(names.map((name) => readFileSync(lab.path("out", file, name), "utf8"))).toEqual(
        names.map((name) => name.repeat(100)),
      );
    }
    expect(await host.fail(set("locked.zip"))).toMatch(/locked.zip .*(password|encryption)/);
  },
  testWith("zip", "unzip"),
);

testWith("root").quick("a host that lacks the program for an archive says which", async (lab) => {
  const host = new Installer(lab);
  host.mounts.push("{ [ ! -e /usr/bin/unzip ] || mount --bind /dev/null /usr/bin/unzip; }");
  expect(await host.fail({ directories: { app: into(zipOf({ name: "a" })) } })).toContain(
    "needs unzip, which the host lacks",
  );
});

installerTest("the files of one run get one time, so that make finds none newer than another", async (host, lab) => {
  const members = Array.from({ length: 300 }, (_, i) => ({ name: `${i % 7}/${i}`, text: `${i}` }));
  await host.apply({ directories: { sources: into(tarOf(...members)) } });
  expect(new Set(members.map(({ name }) => statSync(lab.path("sources", name)).mtimeMs)).size).toBe(1);
});

testWith("unzip")("a zip's names arrive exactly, or it is refused", async (lab) => {
  const host = new Installer(lab);
  /** As Java and Windows write it: made on FAT. */
  const fromFat = (name: string) => {
    const zip = zipOf({ name, text: "x" });
    zip[zip.indexOf("PK\x01\x02", 0, "latin1") + 5] = 0;
    return zip;
  };
  await host.apply({ directories: { windows: into(fromFat("a\\b")), versioned: into(zipOf({ name: "a;1" })) } });
  expect([treeOf(lab.path("windows")), treeOf(lab.path("versioned"))]).toEqual([["a", "a/b"], ["a;1"]]);
  for (const [name, zip] of [
    ["é.txt", fromFat("é.txt")],
    ["a\tb", zipOf({ name: "a\tb" })],
  ] as const) {
    const { ok, output } = await host.install({ directories: { odd: into(zip, { purge: true }) } });
    expect(
      ok ? treeOf(lab.path("odd")) : /unzip would change|control character/.test(output) ? [name] : output,
    ).toEqual([name]);
  }
});

installerTest("under purge, a folder with a stray file in it becomes a link", async (host, lab) => {
  await host.apply({ directories: { app: into(tarOf({ name: "lib/a" }), { purge: true }) } });
  lab.write("app/lib/stray", "");
  await host.apply({
    directories: { app: into(tarOf({ name: "lib64/a" }, { name: "lib", target: "lib64" }), { purge: true }) },
  });
  expect([readlinkSync(lab.path("app/lib")), treeOf(lab.path("app/lib64"))]).toEqual(["lib64", ["a"]]);
});
