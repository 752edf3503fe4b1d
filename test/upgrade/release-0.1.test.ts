import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { SshClient } from "cdktf-provision";
import { expectNothingToRun, fixturesOf } from "../support/fixtures";
import { withStandIns } from "../support/grid";
import { AWS_NEEDS, Moto } from "../support/moto";
import { rootTest, testWith } from "../support/needs";
import { run } from "../support/process";
import { type Build, Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";
import * as program from "./program-0.1";

// Today's code against what release 0.1 stored.

const { fixture, isToRecord } = fixturesOf("0.1");

async function planAgainst(name: string, project: Project, build: Build) {
  project.synth(build);
  if (isToRecord(name)) {
    await project.apply();
    mkdirSync(dirname(fixture(name)), { recursive: true });
    copyFileSync(project.stateFile, fixture(name));
  }
  copyFileSync(fixture(name), project.stateFile);
  return (await project.terraform("plan", "-refresh=false")).output;
}

rootTest("files and commands are repaired, pruned and destroyed from what the host stored", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  // The port and the key are in the state for onDestroy, so they are the same in every run.
  const host = (await machine.startSshd())("deploy");
  const project = new Project(lab);
  const stored = { ...host, ssh: { client: SshClient.BUILT_IN, user: "deploy", port: 22, privateKeyPath: "~/key" } };
  copyFileSync(host.ssh.privateKeyPath, lab.path("key"));
  project.rewrite = (json) =>
    JSON.parse(
      JSON.stringify(json).replace(/"port":(22|"(?:[^"\\]|\\.)*")(?=,"private_key")/g, `"port":${host.ssh.port}`),
    );
  expectNothingToRun(await planAgainst("ssh.json", project, program.ssh(lab, stored)));

  if (isToRecord("home.tar.gz")) {
    await run("tar", [
      "-C",
      machine.path("/home/deploy"),
      "--exclude=./.bash*",
      "--exclude=./.profile",
      "--owner=0",
      "--group=0",
      "-czf",
      fixture("home.tar.gz"),
      ".",
    ]);
  }
  copyFileSync(fixture("home.tar.gz"), machine.path("/run/home.tar.gz"));
  await machine.sh(
    "cd /home/deploy; tar -xzf /run/home.tar.gz; echo edited >bundle/text; true >log; chown -hR deploy: .",
  );

  // Sent again from the stored cache, with nothing new to run.
  const installer = Object.keys(project.json.resource.null_resource).find((name) =>
    name.startsWith("per-file_after_files"),
  );
  await machine.sh("rm -r /home/deploy/per-file/site/sub/page /home/deploy/per-file/computed");
  expect((await project.applyWith(`-replace=null_resource.${installer}`)).output).toContain(
    "2 created, 0 updated, 0 removed, 8 unchanged",
  );

  await project.apply(program.ssh(lab, stored, { emptied: true }));
  expect([machine.has("/home/deploy/per-file"), readdirSync(machine.path("/home/deploy/bundle"))]).toEqual([
    false,
    ["text"],
  ]);
  await project.destroy();
  expect(machine.read("/home/deploy/log")).toBe("after\nafter\nafter\ndestroyed\n");
});

testWith(...AWS_NEEDS)("instances and their user data plan no change", async (lab) => {
  expectNothingToRun(await planAgainst("aws.json", (await Moto.start(lab)).project(), program.aws(lab)));
});

testWith("terraform")("the grid's resources, on stand-ins, plan no change", async (lab) => {
  const project = new Project(lab);
  project.rewrite = withStandIns({ nodes: { a: 11 } });
  expectNothingToRun(await planAgainst("grid.json", project, program.grid()));
});
