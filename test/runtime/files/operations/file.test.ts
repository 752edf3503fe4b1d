import { chmodSync, statSync } from "node:fs";
import { Content } from "cdktf-provision";
import { installerTest } from "../../../support/installer";

installerTest("a private file that it finds stays private, unless the set gives a mode", async (host, lab) => {
  const mode = () => statSync(lab.path("key")).mode & 0o777;
  lab.write("key", "old", 0o600);
  expect(await host.apply({ files: { key: "new" } })).toContain("it stays private");
  chmodSync(lab.path("key"), 0o666);
  await host.apply({ files: { key: "newer" } });
  expect(mode()).toBe(0o600);
  await host.apply({ files: { key: { content: Content.text("newer"), mode: "0640" } } });
  expect(mode()).toBe(0o640);
});
