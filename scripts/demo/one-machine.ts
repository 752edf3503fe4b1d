// Applies examples/site to a throwaway sshd on loopback, with the real cdktf and terraform.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyExample, edit } from "../../test/support/examples";
import type { Lab } from "../../test/support/lab";
import { run } from "../../test/support/process";
import { Project } from "../../test/support/project";
import { Sshd } from "../../test/support/sshd";
import { ROOT } from "../../test/support/tools";
import { heading, linesOf, printerFor } from "./print";

export async function showOneMachine(lab: Lab) {
  const box = await Sshd.start(lab);
  heading(`Started an unprivileged sshd on ${box.address}:${box.port}`);

  // A copy, because its files are about to be edited.
  const app = copyExample(lab, "site");
  const source = (name: string) => join(app, "examples/site", name);
  const project = new Project(lab);
  project.folder = join(app, "cdktf.out/stacks/site");
  project.setVariables({ ...box.variables, folder: box.path("www") });

  const print = printerFor(box);
  const deploy = async (title: string, shouldSucceed: boolean) => {
    heading(`${title}: cdktf synth, terraform plan, terraform apply`);
    await run(join(ROOT, "node_modules/.bin/cdktf"), ["synth"], { cwd: app, env: project.env });
    const plan = await project.terraform("plan");
    const preview = /^Preview of.*\n( {2}.*\n)+/m.exec(plan.output);
    if (!preview) throw new Error(plan.output);
    print([preview[0]]);

    const { ok, output } = await project.terraform("apply", "-auto-approve");
    if (ok !== shouldSucceed) throw new Error(output);
    print(linesOf("run", output));
    print([
      "",
      ...["settings", "pages/index.html"].map((name) => `~/www/${name} has: ${box.read(`www/${name}`).trim()}`),
    ]);
  };

  await deploy("The first apply", true);

  writeFileSync(source("pages/index.html"), "Goodbye\n");
  edit(source("settings"), "index.html", "inedx.html");
  await deploy("A new page, and a bad setting", false);

  edit(source("settings"), "inedx.html", "index.html");
  await deploy("The new page alone", true);
}
