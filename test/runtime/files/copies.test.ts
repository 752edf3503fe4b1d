import { readdirSync, readFileSync, truncateSync } from "node:fs";
import { Edit } from "cdktf-provision";
import { Installer, installerTest, UNHEALTHY } from "../../support/installer";
import { labTest } from "../../support/needs";

installerTest("an edit made on the host is named and kept, and only the last five are", async (host, lab) => {
  await host.apply({ files: { "a/file": "ours" } });
  for (let i = 0; i < 7; i++) {
    lab.write("a/file", `by hand ${i}`);
    const { output } = await host.install({ files: { "a/file": "ours" } });
    const copy = /edited on the host; that version is in (.*)\)/.exec(output)![1];
    expect([readFileSync(copy, "utf8"), host.read("a/file")]).toEqual([`by hand ${i}`, "ours"]);
  }
  expect(readdirSync(host.inWork("sets/one/edited"))).toHaveLength(5);
});

installerTest("what was there before a set is kept for good, whatever replaces or removes it", async (host, lab) => {
  ["replaced", "www/deep/stray", "unwanted", "edited", "later"].forEach((name) => lab.write(name, `${name}\n`));
  lab.write("equal", "equal");
  const set = {
    files: { replaced: "ours", equal: "equal" },
    directories: { www: { purge: true } },
    absent: ["unwanted"],
    edits: { edited: [Edit.line("ours", { replacing: "^e" })] },
  };
  await host.fail({ ...set, healthCheck: UNHEALTHY });
  const first = (await host.install(set)).output;
  lab.write("www/stray", "");
  const second = (await host.install({ ...set, files: { ...set.files, later: "ours" } })).output;
  for (let i = 0; i < 6; i++) {
    lab.write("replaced", "by hand");
    await host.apply(set);
  }
  expect([host.copiesIn(first).sort(), host.copiesIn(second)]).toEqual([
    ["edited\n", "replaced\n", "unwanted\n", "www/deep/stray\n"],
    ["later\n"],
  ]);
});

labTest("a first purge that cannot keep its copies is refused", async (lab) => {
  const host = new Installer(lab);
  lab.write("www/small", "small");
  truncateSync(lab.write("www/huge", ""), 101 * 2 ** 20);
  expect(await host.fail({ directories: { www: { purge: true } } })).toContain("www/huge is past the limit of 100 MiB");
  expect([host.has("www/huge"), host.has("www/small")]).toEqual([true, true]);
});

labTest("a folder's first purge keeps copies, also if the set had the folder before", async (lab) => {
  const host = new Installer(lab);
  await host.apply({ directories: { www: {} } });
  lab.write("www/theirs", "precious");
  const { output } = await host.install({ directories: { www: { purge: true } } });
  expect([host.has("www/theirs"), host.copiesIn(output)]).toEqual([false, ["precious"]]);
});
