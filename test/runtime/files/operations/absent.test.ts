import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { installerTest, treeOf } from "../../../support/installer";

installerTest(
  "absent removes a file, a link and an empty folder, and a rollback brings them back",
  async (host, lab) => {
    lab.write("a/file", "x");
    lab.write("full/file", "x");
    mkdirSync(lab.path("a/empty"), 0o710);
    symlinkSync("../full", lab.path("a/link"));
    const absent = ["a/file", "a/empty", "a/link", "a/never"];
    await host.fail({ absent, validate: ["false"] });
    expect([host.read("a/link/file"), host.read("a/file"), statSync(lab.path("a/empty")).mode & 0o777]).toEqual([
      "x",
      "x",
      0o710,
    ]);
    expect(await host.apply({ absent })).toContain("3 removed, 1 unchanged");
    expect([treeOf(lab.path("a")), host.has("full/file")]).toEqual([[], true]);
    expect(await host.fail({ absent: ["full"] })).toContain("is a folder that is not empty");
  },
);
