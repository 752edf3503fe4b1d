import { writeFileSync } from "node:fs";
import { installerTest, treeOf } from "../../support/installer";

installerTest("a rollback moves files in batches, and still keeps the one that was written to", async (host, lab) => {
  const names = [...Array.from({ length: 25 }, (_, i) => `f ${i}`), "*", "-n", "a\\b", "  it's é"];
  names.forEach((name) => ["updated", "removed"].forEach((folder) => lab.write(`${folder}/${name}`, `old ${name}`)));
  writeFileSync(`${host.job}/mv`, `#!/bin/sh\necho >>${lab.write("moves", "")}\nexec /bin/mv "$@"\n`, { mode: 0o755 });
  const { output } = await host.install({
    files: Object.fromEntries(names.flatMap((name) => ["updated", "created"].map((to) => [`${to}/${name}`, "new"]))),
    absent: [{ path: "removed", recursive: true }],
    validate: ["echo hook >'updated/f 1'; : >moves; exit 7"],
  });
  expect(output).toContain("exit status 7. The old files are in place");
  for (const folder of ["updated", "removed"]) {
    expect(treeOf(lab.path(folder))).toEqual([...names].sort());
    expect(names.map((name) => Buffer.from(host.read(`${folder}/${name}`), "latin1").toString())).toEqual(
      names.map((name) => `old ${name}`),
    );
  }
  expect([host.has("created"), host.copiesIn(output)]).toEqual([false, ["hook\n"]]);
  // BusyBox runs its own mv.
  if (lab.shell !== "busybox") expect(host.read("moves")).toMatch(/^\n{1,12}$/);
});
