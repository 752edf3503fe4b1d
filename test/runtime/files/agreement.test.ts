import { rmSync } from "node:fs";
import { Edit } from "cdktf-provision";
import { block, installerTest, marked, treeOf } from "../../support/installer";

installerTest("two sets that disagree about a file in one plan are refused, and again in the next", async (host) => {
  await host.apply({ plan: "p", files: { same: "1", shared: "x" } });
  for (const plan of ["p", "q"]) {
    expect(await host.fail({ set: "two", plan, files: { same: "2" } })).toContain("gives same other content");
  }
  await host.apply({ set: "two", plan: "p", files: { shared: "x" } });
  expect(host.read("same")).toBe("1");
});

const CLASHES = {
  "a file": (text: string) => ({ files: { file: text } }),
  "a link": (text: string) => ({ links: { link: text } }),
  "a block": (text: string) => ({ edits: { conf: [block("peers", text)] } }),
  "a line": (text: string) => ({ edits: { conf: [Edit.line(`Port ${text}`, { replacing: "^Port" })] } }),
};

for (const [thing, wanting] of Object.entries(CLASHES)) {
  installerTest(
    `two sets that disagree about ${thing} are refused, in one plan or in two states`,
    async (host, lab) => {
      lab.write("conf", "");
      await host.apply({ plan: "p", ...wanting("1") });
      expect(await host.fail({ set: "two", plan: "p", ...wanting("2") })).toContain("another set on this host gives");
      const other = { set: "three", state: "theirs", ...wanting("2") };
      const [, manifest] = /in another state. If it is gone, remove (.*)/.exec(await host.fail(other))!;
      await host.apply({ set: "four", state: "theirs", ...wanting("1") });
      await host.apply({ set: "four", state: "theirs" });
      rmSync(lab.path(manifest));
      await host.apply(other);
    },
  );

  installerTest(`${thing} can change as its set is renamed, or made again after a destroy`, async (host, lab) => {
    lab.write("conf", "");
    await host.apply(wanting("1"));
    expect(await host.apply({ set: "renamed", ...wanting("2") })).toContain("1 updated");
    for (const text of ["3", "4"]) {
      expect(await host.apply({ set: "again", tag: "renamed", state: "next", ...wanting(text) })).toContain(
        "1 updated",
      );
    }
  });
}

installerTest(
  "what another state installs is not removed or edited, and what it edits is not replaced",
  async (host, lab) => {
    lab.write("edited", "");
    await host.apply({ set: "two", state: "theirs", files: { file: "x\n" }, edits: { edited: [Edit.line("a")] } });
    for (const set of [
      { absent: ["file"] },
      { edits: { file: [Edit.line("y")] } },
      { files: { edited: "" } },
      { absent: ["edited"] },
    ]) {
      expect(await host.fail(set)).toContain("That set is in another state");
    }
    expect([host.read("file"), host.read("edited")]).toEqual(["x\n", "a\n"]);
  },
);

installerTest("a set neither purges nor replaces the keys of a RemoteUser", async (host, lab) => {
  lab.write("home/.ssh/authorized_keys", marked("keys", "ssh-ed25519 AAAA"));
  lab.write("home/stray", "");
  await host.apply({ directories: { home: { purge: true } } });
  expect(await host.fail({ files: { "home/.ssh/authorized_keys": "" } })).toContain("holds the keys of a RemoteUser");
  expect(treeOf(lab.path("home"))).toEqual([".ssh", ".ssh/authorized_keys"]);
});
