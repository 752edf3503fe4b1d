// Applies examples/files to a throwaway sshd on loopback, with the real cdktf and terraform.
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { copyExample } from "../test/support/examples";
import { Lab } from "../test/support/lab";
import { run } from "../test/support/process";
import { Project } from "../test/support/project";
import { Sshd } from "../test/support/sshd";
import { ROOT } from "../test/support/tools";

const heading = (text: string) => console.log(`\n== ${text}`);

async function demo(lab: Lab) {
  const box = await Sshd.start(lab);
  heading(`Started an unprivileged sshd on ${box.address}:${box.port}`);

  // A copy, because one of its files is about to be edited.
  const app = copyExample(lab, "files");
  const project = new Project(lab);
  project.folder = join(app, "cdktf.out/stacks/files");
  project.setVariables({ ...box.variables, folder: box.path("www") });

  const deploy = async () => {
    heading("cdktf synth");
    await run(join(ROOT, "node_modules/.bin/cdktf"), ["synth"], { cwd: app, env: project.env });
    heading("terraform apply");
    const before = box.logins;
    const { output } = await project.apply();
    const isNews = (line: string) =>
      /^null_resource.*Creation complete|^Apply complete|\(local-exec\): (?!local-exec)/.test(line);
    console.log(output.split("\n").filter(isNews).join("\n").replaceAll(box.home, "~"));
    console.log(`SSH logins: ${box.logins - before}`);
  };
  const show = (name: string) => console.log(`--- ~/${name}\n${box.read(name).trimEnd()}`);

  await deploy();
  heading("What arrived");
  ["motd", ...readdirSync(box.path("www/sites")).map((name) => `sites/${name}`)].forEach((name) => show(`www/${name}`));

  heading("Editing motd.txt: only that file and after_files run again");
  appendFileSync(join(app, "examples/files/motd.txt"), "One more line.\n");
  await deploy();
  show("www/motd");
}

const lab = new Lab();
process.once("SIGINT", () => void lab.end().finally(() => process.exit(130)));
demo(lab)
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(() => lab.end());
