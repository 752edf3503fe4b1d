import { readdirSync, renameSync, rmSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { installerTest, KILL, UNHEALTHY } from "../../support/installer";

installerTest("a set whose validate reads its files can be emptied", async (host) => {
  const validate = ["test -e file"];
  await host.apply({ files: { file: "x" }, validate });
  await host.apply({ validate });
  expect(host.has("file")).toBe(false);
});

installerTest("names the position of the command that failed", async (host) => {
  const afterFiles = ["true", "if true; then", "false", "fi", "true"];
  expect(await host.fail({ files: { a: "x" }, afterFiles })).toContain(
    "afterFiles failed with exit status 1 at element 2 of 5.",
  );
});

const checked = (text: string, check = "grep -q good conf") => ({
  files: { conf: text },
  afterFiles: ["cat conf >>log"],
  healthCheck: { stableFor: "0s", inline: [check], timeout: "1s" },
});

installerTest("a failed health check brings the old files back, and runs the hooks for them", async (host) => {
  await host.apply(checked("good "));
  expect(await host.fail(checked("bad "))).toContain(
    "healthCheck failed with exit status 1. The old files are in place.",
  );
  await host.apply(checked("good "));
  expect([host.read("conf"), host.read("log")]).toEqual(["good ", "good bad good "]);
});

installerTest("a kill during a health check leaves the hooks owed for the old files", async (host) => {
  await host.apply(checked("good "));
  await host.fail(checked("bad ", KILL));
  expect(await host.apply(checked("good "))).toContain("undoing an interrupted run");
  expect([host.read("conf"), host.read("log")]).toEqual(["good ", "good bad good "]);
});

const service = (text: string, hook = "cp conf live") => ({
  files: { conf: text },
  afterFiles: [`echo ${hook.split(" ")[0]} >>log; ${hook}`],
  healthCheck: {
    stableFor: "0s",
    inline: ["echo check >>log; grep -q good live && test ! -e crashed"],
    timeout: "1ms",
  },
});

for (const text of ["good", "good too"]) {
  installerTest(
    `a changed hook that fails is not run again, and a revert runs the old one: ${text}`,
    async (host, lab) => {
      await host.apply(service("good"));
      lab.write("log", "");
      await host.fail(service(text, "echo broken >live"));
      expect([host.read("live"), host.read("log")]).toEqual(["good", "echo\ncheck\ncp\ncheck\n"]);
      lab.write("log", "");
      await host.apply(service("good"));
      await host.apply(service("good"));
      expect(host.read("log")).toBe("cp\ncheck\n");
    },
  );
}

installerTest("a hook that a failed change had dropped runs for the old files", async (host, lab) => {
  await host.apply(service("good"));
  await host.fail({
    ...service("new"),
    afterFiles: undefined,
    healthCheck: { ...UNHEALTHY, inline: ["cp conf live; false"] },
  });
  expect(host.read("live")).toBe("good");
  await host.apply({});
  expect(readdirSync(lab.path(".cdktf-provision/sets/one")).sort()).toEqual(["manifest", "wanted"]);
});

installerTest("a health check stays owed until it has passed", async (host, lab) => {
  const crashing = (text: string) => service(text, "cp conf live; ! grep -q bad conf || touch crashed");
  await host.apply(crashing("good"));
  expect(await host.fail(crashing("bad"))).toContain("Even so, healthCheck failed");
  expect(await host.fail(crashing("good"))).toContain("healthCheck failed");
  rmSync(lab.path("crashed"));
  await host.apply(crashing("good"));
  lab.write("crashed", "");
  await host.apply(crashing("good"));
});

installerTest("a health check that was killed is owed too, in a set without hooks", async (host, lab) => {
  const set = (text: string) => ({
    files: { conf: text },
    healthCheck: { stableFor: "0s", inline: [`test ! -e kill || ${KILL}`, "test ! -e ill"], timeout: "1ms" },
  });
  await host.apply(set("old"));
  lab.write("kill", "");
  await host.fail(set("new"));
  renameSync(lab.path("kill"), lab.path("ill"));
  expect(await host.fail(set("old"))).toMatch(/undoing an interrupted run[^]*healthCheck failed/);
});

installerTest(
  "a revert puts back the hand-made files that a change took over before its hook failed",
  async (host, lab) => {
    lab.write("hand", "by hand", 0o664);
    lab.write("ports", "Port 22\n");
    const good = { files: { a: "" }, afterFiles: ["cat hand ports >live", "! grep -q bad live"] };
    await host.apply(good);
    const edits = { ports: [Edit.line("Port bad", { replacing: "^Port" })] };
    for (const hand of ["bad", "still bad"]) await host.fail({ ...good, files: { a: "", hand }, edits });
    await host.apply(good);
    expect(host.read("live")).toBe("by handPort 22\n");

    await host.apply({ ...good, files: { a: "", hand: "ours" } });
    expect([await host.apply(good), host.read("hand")]).toEqual([expect.stringContaining("kept hand"), "ours"]);
  },
);

installerTest("commands that a dropped file still owes run if another path has them", async (host) => {
  const file = (text: string) => ({ content: Content.text(text), onChange: ["cat d/* >live", "! grep -q bad live"] });
  await host.apply({ files: { "d/a": file("ok") } });
  await host.fail({ files: { "d/a": file("ok"), "d/b": file("bad") } });
  await host.apply({ files: { "d/a": file("ok") } });
  expect(host.read("live")).toBe("ok");
});

installerTest(
  "a set that comes back to a login checks the health, and one that drops a failed check says so",
  async (host, lab) => {
    await host.apply(service("good"));
    lab.write("crashed", "");
    expect(await host.fail({ ...service("good"), state: "another ready" })).toContain("healthCheck failed");
    expect(await host.apply({ ...service("good"), healthCheck: undefined })).toContain("has not passed");
  },
);
