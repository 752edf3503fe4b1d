import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { hostScript, planner } from "../../lib/shell/scripts";
import { sha256 } from "../../lib/terraform/ids";
import type { Lab } from "../support/lab";
import { testWith } from "../support/needs";
import { attempt } from "../support/process";
import { DEBIAN, tool } from "../support/tools";

// The scripts of host/, run directly: for what would take many applies to reach.

const SHELLS = {
  dash: { needs: "dash", command: ["dash"] },
  "bash and gawk": { needs: "gawk", command: ["bash", "--posix"] },
  // This build runs its own applets in place of those on PATH.
  BusyBox: { needs: "Debian's packages", command: [`${DEBIAN}/usr/bin/busybox`, "sh"] },
};

describe.each(Object.entries(SHELLS))("under %s", (_, { needs, command: [shell, ...options] }) => {
  const scriptTest = testWith(needs);

  function installer(lab: Lab) {
    ["inbox", "locks", "sets/one"].forEach((name) => mkdirSync(lab.path("work", name), { recursive: true }));
    lab.write("work/jobs/job/plan.awk", planner());
    const script = lab.write("install.sh", hostScript("common.sh", "install.sh"));
    if (needs === "gawk") symlinkSync(tool("gawk")!, lab.path("work/awk"));
    const env = { PATH: `${lab.path("work")}:/usr/bin:/bin` };
    const inline = (text: string) => `${sha256(btoa(text))}\t${btoa(text)}`;
    return (files: Record<string, string>, validate?: string) => {
      const entries = Object.entries(files).map(
        ([name, text]) => `entry\t${lab.path(name)}\t\t\ninline\tbase64\t${inline(text)}\nfile\t\t0644\t\t\n`,
      );
      lab.write(
        "work/jobs/job/spec",
        `machine\tabc\tfalse\n${validate ? `validate\t${inline(`'${validate}'`)}\n` : ""}${entries.join("")}`,
      );
      return attempt(shell, [...options, script, lab.path("work"), "job", "one"], { cwd: lab.folder, env });
    };
  }
  const read = (lab: Lab, name: string) => readFileSync(lab.path(name), "utf8");
  const INSTALLER = '"$(basename work/locks/files.* | sed "s/files.//; s/-.*//")"';
  const KILL = `kill -9 ${INSTALLER}`;

  scriptTest("prints a line for each file that it changes, and a summary", async (lab) => {
    const install = installer(lab);
    await install({ kept: "1", edited: "1", dropped: "1" });
    const lines = [
      `updated ${lab.path("edited")}`,
      `created ${lab.path("new/file")}`,
      `removed ${lab.path("dropped")}`,
    ];
    expect(await install({ kept: "1", edited: "2", "new/file": "" })).toMatchObject({
      ok: true,
      output: `${lines.join("\n")}\n1 created, 1 updated, 1 removed, 1 unchanged\n`,
    });
    expect([readdirSync(lab.path("work/sets/one")), readdirSync(lab.path("work/locks"))]).toEqual([["manifest"], []]);
  });

  scriptTest("undoes a killed validate from its journal, but not an edit made since", async (lab) => {
    const install = installer(lab);
    await install({ a: "old", b: "old", dropped: "old" });
    expect((await install({ a: "new", b: "new", "added/file": "new" }, KILL)).ok).toBe(false);
    expect([read(lab, "a"), existsSync(lab.path("dropped"))]).toEqual(["new", false]);
    lab.write("b", "by hand");
    await install({ a: "newer" }, "false");
    expect([read(lab, "a"), read(lab, "b"), read(lab, "dropped"), existsSync(lab.path("added"))]).toEqual([
      "old",
      "by hand",
      "old",
      false,
    ]);
  });

  // Under sudo, a dropped connection sends more than one hangup.
  scriptTest("rolls back however many signals arrive as it ends", async (lab) => {
    const install = installer(lab);
    await install({ file: "old" });
    for (const signal of ["HUP", "INT", "PIPE", "TERM", "HUP", "INT", "PIPE", "TERM"]) {
      const storm = `id=${INSTALLER}; kill -${signal} $id; while kill -${signal} $id; do :; done 2>/dev/null &`;
      const { ok } = await install({ file: "new" }, storm);
      expect([ok, read(lab, "file"), readdirSync(lab.path("work/locks"))]).toEqual([false, "old", []]);
    }
  });

  scriptTest("a rollback brings back a symlink, even a dangling one", async (lab) => {
    symlinkSync("target", lab.path("link"));
    expect((await installer(lab)({ link: "file" }, "false")).ok).toBe(false);
    lab.write("target", "through the link");
    expect(read(lab, "link")).toBe("through the link");
  });

  scriptTest("keeps a file that the set now names through a linked folder", async (lab) => {
    const install = installer(lab);
    await install({ "usr/lib/file": "x" });
    symlinkSync("usr/lib", lab.path("lib"));
    expect((await install({ "lib/file": "x" })).output).toContain("the set has it under another name");
    expect(read(lab, "lib/file")).toBe("x");
  });

  scriptTest("removes nothing while another set's manifest cannot be read, and catches up later", async (lab) => {
    const install = installer(lab);
    await install({ file: "x" });
    lab.write("work/sets/other/manifest", "garbage");
    expect((await install({})).output).toContain("another set may have it");
    lab.write("work/sets/other/manifest", "cdktf-provision manifest\t1\ncount\t0\n");
    await install({});
    expect(existsSync(lab.path("file"))).toBe(false);
  });

  scriptTest("the lock admits one at a time, past a dead holder", async (lab) => {
    lab.write("locks/files.1-0-another-boot", "");
    const script = `${hostScript("common.sh")}\nlock locks/files; mkdir inside || exit; sleep 0.05; rmdir inside; unlock`;
    const runs = await Promise.all(
      Array.from({ length: 8 }, () => attempt(shell, [...options, "-c", script], { cwd: lab.folder })),
    );
    expect([runs.every(({ ok }) => ok), readdirSync(lab.path("locks"))]).toEqual([true, []]);
  });

  scriptTest("hosts that share a login can make its work folder at once", async (lab) => {
    // A slow rm lets the others act between each look and what follows from it.
    const script = `${hostScript("common.sh", "ready.sh")}
      set -eu; delay=$1; rm() { sleep "$delay"; command rm "$@"; }; make_work_folder doors door`;
    const runs = await Promise.all(
      ["0.05", "0.15", "0.25"].map((delay) =>
        attempt(shell, [...options, "-c", script, "sh", delay], { cwd: lab.folder }),
      ),
    );
    expect(runs).toMatchObject([{ ok: true }, { ok: true }, { ok: true }]);
    lab.write(".cdktf-provision/doors/door/upload", "");
    expect(["inbox", "locks"].map((name) => readdirSync(lab.path(".cdktf-provision", name)))).toEqual([["upload"], []]);
  });
});
