import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { scriptSource } from "../../lib/shell/scripts";
import { installerTest } from "../support/installer";
import { until } from "../support/process";

installerTest("a driver that still waits from the last confirmed run leaves the next one alone", async (host, lab) => {
  const place = ".cdktf-provision/steps/sweep/detached";
  const locks = ".cdktf-provision/locks";
  const sh = (script: string) => lab.start(`${host.programs}/sh`, ["-c", script], { cwd: lab.folder });
  lab.write("detached.sh", scriptSource("engine/detached.sh"));
  lab.write(`${locks}/.keep`, "");
  const holder = sh(`${scriptSource("lock.sh")}\nlock ${locks}/sweep-run; echo held; sleep 600`);
  await holder.printed(/held/);
  const drive = () => sh(`exec ${host.programs}/sh detached.sh "$PWD/${place}" >>${place}/log 2>&1`);

  lab.write(`${place}/log`, "");
  const spare = drive();
  await until(() => readFileSync(`/proc/${spare.child.pid}/cmdline`, "utf8").includes("detached.sh\0"), "the driver");
  rmSync(lab.path(place), { recursive: true });
  lab.write(`${place}/log`, "");
  await holder.stop();
  await spare.done;
  expect(readdirSync(lab.path(place))).toEqual(["log"]);

  // The folder's own driver does end its run, which here has nothing to go on with.
  await drive().done;
  expect(existsSync(lab.path(`${place}/status`))).toBe(true);
});
