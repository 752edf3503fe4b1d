// Applies examples/fleet to three throwaway sshds on loopback, of which the last cannot run the new version.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyExample } from "../../test/support/examples";
import type { Lab } from "../../test/support/lab";
import { Project } from "../../test/support/project";
import { historyOn } from "../../test/support/rollout";
import { Sshd } from "../../test/support/sshd";
import { heading, linesOf, printerFor } from "./print";

export async function showFleet(lab: Lab) {
  const key = await lab.newKey();
  const [a, b, c] = [await Sshd.start(lab, { key }), await Sshd.start(lab, { key }), await Sshd.start(lab, { key })];
  const boxes = Object.entries({ a, b, c });
  for (const box of [a, b]) box.write("app/database.conf", "database=db.internal\n");
  heading("Started a fleet of three more: a, b and c. Only c has no database.conf");

  const app = copyExample(lab, "fleet");
  const source = join(app, "examples/fleet/app.sh");
  const firstVersion = readFileSync(source, "utf8");
  const machines = boxes.map(([name, box]) => [
    name,
    { address: box.address, port: box.port, folder: box.path("app") },
  ]);
  const project = new Project(lab);
  project.setVariables({ machines: Object.fromEntries(machines), user: a.user, key_path: key });

  const print = printerFor(a, b, c);
  const deploy = async (title: string, shouldSucceed: boolean) => {
    heading(`${title}: terraform apply`);
    await project.synthExample("fleet", app);
    const { ok, output } = await project.terraform("apply", "-auto-approve");
    if (ok !== shouldSucceed) throw new Error(output);
    return linesOf("turns", output);
  };

  print((await deploy("Version 1, one machine at a time", true)).slice(-1));

  writeFileSync(source, '. ./database.conf\necho "version 2, on $database"\n');
  const turns = await deploy("Version 2, which reads database.conf", false);
  print([...turns, ""]);

  for (const [name, box] of boxes) {
    const version = box.read("app/app.sh");
    const history = historyOn(box)
      .map(({ outcome }) => outcome)
      .join(", ");
    print([`${name}: ~/app/app.sh has: ${version.trim()}   (history: ${history})`]);
    const hasPassed = turns.some((line) => line.startsWith(`[${name}] version 2`));
    if (hasPassed !== (box !== c)) throw new Error(`Version 2 has ${hasPassed ? "" : "not "}passed on ${name}`);
    if (version !== firstVersion || history !== "kept, undone") throw new Error(`${name} has not gone back`);
  }
}
