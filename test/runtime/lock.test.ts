import { readdirSync } from "node:fs";
import { scriptSource } from "../../lib/shell/scripts";
import { installerTest } from "../support/installer";
import { attempt } from "../support/process";

installerTest("the lock admits one at a time, past a dead holder", async (host, lab) => {
  lab.write("locks/files.1-0-another-boot", "");
  const script = `${scriptSource("lock.sh")}\nlock locks/files; mkdir inside || exit; sleep 0.05; rmdir inside; unlock`;
  const runs = await Promise.all(
    Array.from({ length: 4 }, () => attempt(`${host.programs}/sh`, ["-c", script], { cwd: lab.folder })),
  );
  expect([runs.every(({ ok }) => ok), readdirSync(lab.path("locks"))]).toEqual([true, []]);
});
