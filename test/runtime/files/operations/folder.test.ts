import { lstatSync } from "node:fs";
import { installerTest } from "../../../support/installer";

installerTest("a folder's new mode is reported with the old one, and undone", async (host, lab) => {
  await host.apply({ directories: { data: { folderMode: "2750" } } });
  await host.fail({ directories: { data: { folderMode: "0700" } }, validate: ["false"] });
  expect(lstatSync(lab.path("data")).mode & 0o7777).toBe(0o2750);
  expect(await host.apply({ directories: { data: { folderMode: "0700" } } })).toBe(
    "updated data (mode 2750 -> 0700)\n0 created, 1 updated, 0 removed, 0 unchanged\n",
  );
  expect(lstatSync(lab.path("data")).mode & 0o7777).toBe(0o700);
});
