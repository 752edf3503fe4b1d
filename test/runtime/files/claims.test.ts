import { lstatSync, rmSync, symlinkSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { installerTest } from "../../support/installer";

const watched = (text: string) => ({
  content: Content.text(text),
  onChange: ["test ! -e broken", "echo changed >>log"],
});

installerTest("a folder goes when the last set that lists it does", async (host) => {
  await host.apply({ files: { "spool/file": "x" } });
  await host.apply({ set: "two", directories: { spool: {} } });
  await host.apply({});
  expect([host.has("spool/file"), host.has("spool")]).toEqual([false, true]);
  await host.apply({ set: "two" });
  expect(host.has("spool")).toBe(false);
});

for (const first of ["one", "two"]) {
  installerTest(`what is owed moves with a file, when set ${first} runs first`, async (host, lab) => {
    await host.apply({ set: "two", files: { other: "x" } });
    lab.write("broken", "");
    await host.fail({ files: { moved: watched("x") } });
    rmSync(lab.path("broken"));
    const stack = { one: {}, two: { files: { other: "x", moved: watched("x") } } };
    await host.applyAll(stack, first === "one" ? ["one", "two"] : ["two", "one"]);
    expect(host.read("log")).toBe("changed\n");
    expect(await host.apply({ set: "two" })).toContain("removed moved");
  });

  installerTest(
    `what another set has paid is not owed at the next moves, when set ${first} runs first`,
    async (host, lab) => {
      const moved = { files: { moved: watched("x") } };
      lab.write("broken", "");
      await host.fail(moved);
      rmSync(lab.path("broken"));
      await host.applyAll({ one: {}, two: moved }, first === "one" ? ["one", "two"] : ["two", "one"]);
      await host.applyAll({ one: {}, two: {}, three: moved }, first === "one" ? ["two", "three"] : ["three", "two"]);
      await host.applyAll({ one: {}, two: {}, three: {} }, ["two"]);
      await host.applyAll({ one: {}, two: moved, three: {} }, ["two", "three"]);
      expect(host.read("log")).toBe("changed\n");
    },
  );
}

installerTest(
  "removes nothing while another set's manifest cannot be read, and catches up later",
  async (host, lab) => {
    await host.apply({ files: { file: "x" } });
    lab.write(".cdktf-provision/sets/other/manifest", "garbage");
    expect(await host.apply({})).toContain("another set may have it");
    lab.write(".cdktf-provision/sets/other/manifest", "cdktf-provision manifest\t1\ncount\t0\n");
    await host.apply({});
    expect(host.has("file")).toBe(false);
  },
);

const KINDS = {
  file: { files: { p: "file" } },
  link: { links: { p: "elsewhere" } },
  folder: { files: { "p/deep/file": "deep" } },
};

for (const order of [
  ["old", "new"],
  ["new", "old"],
]) {
  installerTest(
    `a path changes its kind and its set in one apply, when the ${order[0]} set runs first`,
    async (host, lab) => {
      lab.write("elsewhere/deep/file", "deep");
      const names = { old: "one", new: "two" };
      await host.applyAll({ one: KINDS.file, two: {} });
      for (const kind of ["link", "folder", "file", "folder", "link", "file"]) {
        await host.applyAll(
          { [names.old]: {}, [names.new]: KINDS[kind] },
          order.map((each) => names[each]),
        );
        const stats = lstatSync(lab.path("p"));
        expect([
          stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "link",
          host.read("elsewhere/deep/file"),
        ]).toEqual([kind, "deep"]);
        [names.old, names.new] = [names.new, names.old];
      }
      await host.applyAll({ one: {}, two: {} });
      expect(host.has("p")).toBe(false);
    },
  );

  installerTest(
    `a file that leaves a set for another's edits stays, when the ${order[0]} set runs first`,
    async (host) => {
      await host.applyAll({ old: { files: { conf: "line\n" } }, new: {} });
      const output = await host.applyAll({ old: {}, new: { edits: { conf: [Edit.line("line")] } } }, order);
      expect([host.read("conf"), output.includes("kept conf: a set edits it")]).toEqual(["line\n", true]);
    },
  );
}

installerTest("a file that goes from a set's files to its edits is neither removed nor created", async (host) => {
  await host.apply({ files: { conf: "old\n" } });
  expect(await host.apply({ edits: { conf: [Edit.line("new")] } })).toContain("0 created, 1 updated, 0 removed");
  expect(host.read("conf")).toBe("old\nnew\n");
});

installerTest(
  "purge and drift spare a file in which another state keeps a line, also by way of a link",
  async (host, lab) => {
    ["d/conf", "d/linked"].forEach((name) => lab.write(name, ""));
    symlinkSync("d/linked", lab.path("link"));
    await host.apply({ set: "editor", state: "theirs", edits: { "d/conf": [Edit.line("a")], link: [Edit.line("b")] } });
    await host.apply({ directories: { d: { purge: true } } });
    expect([host.read("d/conf"), host.read("link"), await host.drift()]).toEqual(["a\n", "b\n", ""]);
  },
);
