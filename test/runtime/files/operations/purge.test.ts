import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import ignore from "ignore";
import { Installer, installerTest, treeOf } from "../../../support/installer";
import { labTest } from "../../../support/needs";
import { readFolder } from "../../../../lib/content/folder";
import { tool } from "../../../support/tools";

installerTest("purge spares what is excluded or another set's, follows no link, and is undone", async (host, lab) => {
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

installerTest("purge reads exclude as the local side does", async (host, lab) => {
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

installerTest("purge spares exactly what the local side excludes, for seeded patterns", async (host, lab) => {
  const names = ["a", "b", "ab", "a.b", "é", "[a]", "!a", "a b", "-", "A"];
  const paths = ["d", "d/d", "e"].flatMap((folder) => names.map((name) => `${folder}/${name}`)).concat(names);
  const pieces = [
    "a",
    "b",
    "d",
    "e",
    "é",
    ".",
    "/",
    "/",
    "*",
    "*",
    "**",
    "?",
    "[ab]",
    "[!a]",
    "[a-d]",
    "\\[",
    "\\!",
    " ",
    "-",
  ];
  const pattern = fc
    .tuple(fc.constantFrom("", "", "!"), fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }))
    .map(([not, parts]) => not + parts.join(""));
  const lists = fc.sample(fc.noBias(fc.array(pattern, { minLength: 1, maxLength: 3 })), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.LISTS ?? 40),
  });
  paths.forEach((path) => lab.write(`source/${path}`, ""));
  const directories = lists.map((exclude, i) => {
    paths.forEach((path) => lab.write(`www/${i}/${path}`, ""));
    return [`www/${i}`, { purge: true, exclude }];
  });
  await host.apply({ directories: Object.fromEntries(directories) });
  const disagreements = lists.flatMap((exclude, i) => {
    const sent = new Set(readFolder(lab.path("source"), exclude).files.map(({ relative }) => relative));
    return paths
      .filter((path) => host.has(`www/${i}/${path}`) === sent.has(path))
      .map((path) => `${JSON.stringify(exclude)} ${path}`)
      .slice(0, 1);
  });
  expect(disagreements).toEqual([]);
});

labTest("purge enters no folder that is excluded, and minds no file that goes meanwhile", async (lab) => {
  const host = new Installer(lab);
  ["www/cache/deep/file", "www/stray", "www/fleeting.tmp"].forEach((name) => lab.write(name, ""));
  const spy = `echo "$*" >>${lab.path("asked")}; rm -f ./fleeting.tmp; exec ${tool("stat")} "$@"`;
  // As with BusyBox, whose find has no -printf.
  writeFileSync(`${host.job}/find`, `#!/bin/sh\ncase $* in *-printf*) exit 1 ;; esac\nexec ${tool("find")} "$@"\n`, {
    mode: 0o755,
  });
  writeFileSync(`${host.job}/stat`, `#!/bin/sh\n${spy}\n`, { mode: 0o755 });
  await host.apply({ directories: { www: { purge: true, exclude: ["cache/", "*.tmp"] } } });
  expect([treeOf(lab.path("www")), host.read("asked").match(/fleeting|deep/g)]).toEqual([
    ["cache", "cache/deep", "cache/deep/file"],
    ["fleeting"],
  ]);
});
