import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { installerTest } from "../../support/installer";

installerTest("a set that has left the code is named, with the way to release its files", async (host, lab) => {
  await host.apply({ set: "old", files: { a: "1", b: "1", c: "1" } });
  const taking = await host.apply({ set: "new", files: { a: "2", b: "1" } });
  expect(taking.match(/^note: .*/gm)).toEqual([
    expect.stringMatching(/a is on record for the set old\. .*its other files stay too.*movedFrom/),
  ]);
  expect(await host.apply({ set: "new", files: { a: "3", b: "1" } })).not.toContain("note:");

  const leaving = await host.apply({ set: "new", files: { a: "3" } });
  expect(leaving).toContain("kept b: another set has it (old)");
  rmSync(lab.path(/To release them now, remove (.*)/.exec(leaving)![1]));
  await host.apply({ set: "new" });
  expect(["a", "b", "c"].map((name) => host.has(name))).toEqual([false, true, true]);
});

installerTest("a set that is in use is named, and nobody is told to remove its record", async (host) => {
  const [moved, stays] = [{ files: { a: "1" } }, {}];
  await host.applyAll({ one: moved, two: stays });
  const output = await host.applyAll({ one: stays, two: moved });
  expect(output).toContain("kept a: another set has it (two)");
  expect(output + (await host.applyAll({ one: moved, two: stays }))).not.toContain("note:");
});

installerTest("a record without a name is pointed to all the same", async (host) => {
  await host.apply({ set: "old", files: { a: "1" } });
  const manifest = host.inWork("sets/old/manifest");
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace(/^(name|tag|state)\t.*\n/gm, ""));
  expect(await host.apply({ files: { a: "1" } })).toMatch(/for a set of an earlier release.*sets\/old\/manifest/);
});
