import { mkdirSync, readdirSync } from "node:fs";
import { scriptSource } from "../../lib/shell/scripts";
import { installerTest } from "../support/installer";
import { attempt } from "../support/process";

installerTest("hosts that share a login can make its work folder at once", async (host, lab) => {
  const cwd = lab.path("home");
  mkdirSync(cwd);
  // A slow rm lets the others act between each look and what follows from it.
  const script = `${scriptSource("ready.sh")}
      set -eu; delay=$1; rm() { sleep "$delay"; command rm "$@"; }; make_work_folder doors door`;
  const runs = await Promise.all(
    ["0.05", "0.1", "0.15"].map((delay) => attempt(`${host.programs}/sh`, ["-c", script, "sh", delay], { cwd })),
  );
  expect(runs).toMatchObject([{ ok: true }, { ok: true }, { ok: true }]);
  lab.write("home/.cdktf-provision/doors/door/upload", "");
  expect(["inbox", "locks"].map((name) => readdirSync(`${cwd}/.cdktf-provision/${name}`))).toEqual([["upload"], []]);
});
