import { copyFileSync, mkdirSync } from "node:fs";
import { expectNothingToRun, fixturesOf } from "../support/fixtures";
import { rootTest, testWith } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";
import * as program from "./program-0.2";

// Today's code against what release 0.2 stored.

const { fixture, isToRecord } = fixturesOf("0.2");

testWith("a Terraform plan")("every resource of release 0.2 plans no change", async (lab) => {
  const project = new Project(lab);
  if (isToRecord("services.json")) {
    project.rewrite = (json) =>
      JSON.parse(
        JSON.stringify(json, (key, value) => (["provisioner", "postcondition"].includes(key) ? undefined : value)),
      );
    await project.apply(program.services);
    project.rewrite = undefined;
    mkdirSync(fixture(""), { recursive: true });
    copyFileSync(project.stateFile, fixture("services.json"));
  }
  // No value was fetched for this state.
  project.rewrite = (json) =>
    JSON.parse(JSON.stringify(json, (key, value) => (key === "postcondition" ? undefined : value)));
  copyFileSync(fixture("services.json"), project.synth(program.services).stateFile);
  expectNothingToRun(await project.plan());
});

rootTest("sets that release 0.2 installed are pruned from what the host stored", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const { ssh } = (await machine.startSshd())("deploy");
  copyFileSync(ssh.privateKeyPath, lab.path("key"));
  await machine.sh("echo theirs >/home/deploy/.profile");
  const project = new Project(lab);
  // The port is in the state, so it is the same in every run, and only the provisioners get the real one.
  project.rewrite = (json) => {
    const locals = JSON.stringify(json.locals);
    expect(locals).toContain("port = 22,");
    return { ...json, locals: JSON.parse(locals.replaceAll("port = 22,", `port = ${ssh.port},`)) };
  };
  project.synth(program.server());
  if (isToRecord("ssh.json")) {
    await project.apply();
    mkdirSync(fixture(""), { recursive: true });
    copyFileSync(project.stateFile, fixture("ssh.json"));
    await run("tar", [
      "-C",
      machine.path("/home/deploy"),
      "--exclude=./.bash*",
      "--owner=0",
      "--group=0",
      "-czf",
      fixture("home.tar.gz"),
      ".",
    ]);
  }
  copyFileSync(fixture("ssh.json"), project.stateFile);
  copyFileSync(fixture("home.tar.gz"), machine.path("/run/home.tar.gz"));
  await machine.sh("cd /home/deploy; tar -xzf /run/home.tar.gz; chown -hR deploy: .");
  expectNothingToRun(await project.plan());
  await project.apply(program.server({ emptied: true }));
  expect(await machine.sh("cd /home/deploy; ls; cat .profile")).toBe("theirs\n: é\n");
});
