import { readdirSync } from "node:fs";
import { scriptSource } from "../../lib/shell/scripts";
import { installerTest } from "../support/installer";
import { run } from "../support/process";

installerTest("a time limit ends with its command, however quick that is", async (host, lab) => {
  const folder = lab.newFolder("expired");
  const script = `${scriptSource("supervise.sh")}
    detach=yes time_limit=2
    for each in $(seq 40); do expired=$$-$each; supervise true; done
    expired=slow; supervise sleep 30 || :`;
  // Several at once, since a time limit was left behind only on a busy machine.
  await Promise.all([1, 2, 3, 4].map(() => run(`${host.programs}/sh`, ["-c", script], { cwd: folder })));
  expect(readdirSync(folder)).toEqual(["slow"]);
});
