import { copyFileSync } from "node:fs";
import { Edit, RemoteUser, RemovalPolicy, SshClient } from "cdktf-provision";
import { edited, type Edits } from "../support/edited";
import { expectNothingToRun, fixturesOf, whatRunsIn, without } from "../support/fixtures";
import type { Lab } from "../support/lab";
import { rootTest, testWith } from "../support/needs";
import { Project } from "../support/project";
import { newScene, recordedLogins, restoreRecorded } from "../support/recorded-host";
import { localFiles, withDefaults } from "./defaults-0.3";
import { deploy, everything } from "./program-0.3";

// The steps of CHANGELOG.md for an upgrade from 0.3, on the programs of that release.

jest.mock("cdktf-provision", () => jest.requireActual("../support/edited").library);

const upgradeTest = rootTest.on({ client: "openssh" });
const withSsh = (more: object) => (props) => ({ ssh: { ...props.ssh, ...more } });
const unsteady = (props) => ({ healthCheck: { ...props.healthCheck, stableFor: "0s" } });

const applyWithoutRunning = async (project: Project, program) =>
  expectNothingToRun((await project.apply(program)).output);

upgradeTest("a fleet is upgraded, is given the old ways back, and runs nothing until it changes", async (lab) => {
  const { login, project, read } = await recordedLogins(lab, "0.3", "deployed", (earlier) =>
    earlier.project.apply(deploy(earlier.login, 1)),
  );
  const oldWays = {
    fleet: withSsh({ options: { ForwardAgent: "yes" } }),
    all: (props) => ({ ...unsteady(props), batchSize: 2, startTogether: true, confirmLogin: false }),
  };
  for (const edits of [{}, oldWays]) {
    await applyWithoutRunning(project, edited(deploy(login, 1), edits));
    expect(await read("deploy/log guest/log deploy/own guest/own")).toEqual(["1", "1"]);
  }
  expect(await project.plan()).toContain("No changes");

  await project.apply(edited(deploy(login, 2), oldWays));
  for (const user of ["deploy", "guest"]) {
    expect(await read(`${user}/log ${user}/own`)).toEqual(["drain", "reload 2", "healthy", "enable", "2"]);
  }
});

/** The host of `withDefaults`, once the upgrade has been applied with only the first step's edit. */
async function upgradedServer(lab: Lab) {
  localFiles(lab);
  const scene = await newScene(lab);
  const { machine, login, project } = scene;
  await machine.sh("useradd -m -G guest alice; touch /run/log");
  await restoreRecorded(scene, "defaults", "", () => Promise.reject(new Error("defaults-0.3.test.ts records this")));
  const takeLog = () => machine.sh("xargs </run/log; true >/run/log");
  const access = () => machine.sh("id -Gn alice; grep -cs ^ssh- ~alice/.ssh/authorized_keys || :");
  const files = () => machine.sh("cd /srv; find app rules ! -type d -printf '%p %M %u:%g %i\\n' | sort");
  const before = await files();
  const expectUntouched = async () =>
    expect([await takeLog(), await files(), await access()]).toEqual(["\n", before, "alice guest\n1\n"]);
  const version = (number: number, edits: Edits = {}) =>
    edited(withDefaults(lab, login, number), { box: withSsh({ client: SshClient.BUILT_IN }), ...edits });

  await applyWithoutRunning(project, version(1));
  await expectUntouched();
  return { machine, project, takeLog, access, expectUntouched, version };
}

upgradeTest("a server is upgraded, and what 0.3 left open is closed or removed as the changelog says", async (lab) => {
  const { machine, project, takeLog, access, expectUntouched, version } = await upgradedServer(lab);
  const oldWays = { all: { confirmLogin: false } };
  await applyWithoutRunning(project, version(1, oldWays));
  await expectUntouched();

  // The host must hear of this one, so the sequence is sent again. No member is due.
  const { output } = await project.apply(version(1, { ...oldWays, alice: { removalPolicy: RemovalPolicy.RETAIN } }));
  expect(whatRunsIn(output)).toEqual(["replace terraform_data.all_run", "replace terraform_data.all_run_seen[0]"]);
  await expectUntouched();

  const set = ({ files, directories }) => ({
    files: { "/srv/app/secret": { content: files["/srv/app/secret"], mode: "0600" } },
    directories: { "/srv/app/site": { ...directories["/srv/app/site"], group: "app", mode: "0640" } },
    edits: { "/srv/rules": [Edit.removeLines({ matching: "^a line$" })] },
  });
  await project.apply(version(2, { ...oldWays, set }));
  expect(await machine.sh("cd /srv; stat -c '%A %G' app/secret app/site/private; readlink app/site/bin/link")).toBe(
    "-rw------- root\n-rw-r----- app\n../private\n",
  );
  expect([machine.read("/srv/app/secret"), machine.read("/srv/rules")]).toEqual(["secret 2", ""]);
  expect([await takeLog(), await access()]).toEqual(["reload deploy\n", "alice guest\n1\n"]);

  await project.apply((stack) => {
    version(2, { ...oldWays, set })(stack);
    new RemoteUser(stack, "former", { host: stack.node.findChild("all"), name: "alice", absent: true });
  });
  expect([await takeLog(), await machine.sh("getent passwd alice || :; getent group guest")]).toEqual([
    "\n",
    expect.stringMatching(/^guest:x:\d+:\n$/),
  ]);
  expect(await project.plan()).toContain("No changes");
});

testWith("a Terraform plan").long("the edits that bring back the old ways replace no resource of 0.3", async (lab) => {
  const project = new Project(lab);
  project.rewrite = without(["provisioner", "postcondition"]);
  copyFileSync(fixturesOf("0.3").fixture("everything.json"), project.synth(everything).stateFile);
  await applyWithoutRunning(project, everything);

  const oldWays = {
    fleet: ({ address }) => ({ identity: address }),
    sequence: (props) => ({ ...unsteady(props), batchSize: 2 }),
    own: unsteady,
    set: { confirmLogin: false },
    user: { confirmLogin: false },
  };
  // With an identity, a machine's address needs no guard.
  expect(whatRunsIn(await project.plan(edited(everything, oldWays)))).toEqual(
    [0, 1].map((index) => `destroy terraform_data.fleet_ready_address[${index}]`),
  );
});
