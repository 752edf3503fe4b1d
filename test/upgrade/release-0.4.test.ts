import { copyFileSync } from "node:fs";
import { serve } from "../support/downloads";
import { expectNothingToRun, fixturesOf, recordState, without } from "../support/fixtures";
import { rootTest, testWith } from "../support/needs";
import { Caller, Project } from "../support/project";
import { HOMES, newScene, recordedLogins, restoreRecorded } from "../support/recorded-host";
import { callsOfSite, everything, localFiles, siteModule } from "./program-0.4";
import { DOWNLOADS, filesAndDownloads, TOKEN } from "./scenes-0.4";

// Today's code against what release 0.4 stored.

const { fixture, isToRecord } = fixturesOf("0.4");
const driftTest = testWith("terraform", "sshd", "root", "Debian's packages", "the external provider");

testWith("a Terraform plan").long("no resource of release 0.4 runs again", async (lab) => {
  localFiles(lab);
  const project = new Project(lab);
  if (isToRecord("everything.json")) {
    project.rewrite = without(["provisioner", "postcondition"]);
    await project.apply(everything(lab));
    recordState(project, fixture("everything.json"));
    project.rewrite = undefined;
  }
  copyFileSync(fixture("everything.json"), project.synth(everything(lab)).stateFile);
  expectNothingToRun(await project.plan());
});

driftTest.on({ client: "openssh" })(
  "the files of 0.4 show no drift, its downloads are kept, and its edits are taken back",
  async (lab) => {
    localFiles(lab);
    const server = await serve(lab, DOWNLOADS);
    const program = (login, version: number) =>
      filesAndDownloads(lab, login, (name, headers) => server.content(name, undefined, headers), version);
    const settings = "mode = theirs\nport=1\n";
    const { machine, login, project, read } = await recordedLogins(
      lab,
      "0.4",
      "files",
      async (earlier) => {
        earlier.machine.write("/srv/settings", settings);
        await earlier.project.apply(program(earlier.login, 1));
        expect(server.requests.splice(0).map(({ login }) => login)).toEqual(Array(2).fill(`Bearer ${TOKEN}`));
      },
      `${HOMES} srv/secret srv/tool srv/site srv/linked srv/settings`,
    );
    expect(machine.read("/srv/settings")).toBe("mode = ours\nport=80\nadded\n");
    const plan = await project.plan(program(login, 1));
    expectNothingToRun(plan);
    expect(plan).not.toContain("Warning");

    await machine.sh("rm /srv/tool");
    await project.apply(program(login, 2));
    expect(await read("/srv/secret /srv/tool deploy/log")).toEqual(["secret 2", "tool", "reload"]);
    expect([machine.read("/srv/settings"), server.requests]).toEqual([settings, []]);
    expect(await machine.sh("cd /srv; stat -c %a secret site/private; readlink site/links/inside linked/outside")).toBe(
      "600\n600\n../index.html\n/etc/passwd\n",
    );
  },
);

rootTest.on({ client: "openssh" })("the calls of a module of 0.4 each keep their own records", async (lab) => {
  const start = async () => {
    const { machine, login } = await newScene(lab);
    return { machine, project: new Caller(lab).synthModules(["site"], siteModule(login)) };
  };
  const both = callsOfSite({ blog: "Hello", shop: "Welcome" });
  const scene = await start();
  const record = async () => {
    const earlier = await start();
    await earlier.project.write(both).apply();
    return earlier;
  };
  await restoreRecorded(scene, "module", HOMES, record, "0.4");
  const { machine, project } = scene;
  const found = () => machine.sh("cd /home/deploy; grep '' * | xargs");

  expectNothingToRun((await project.write(both).apply()).output);
  expect(await found()).toBe("blog.html:Hello blog.txt:Hello shop.html:Welcome shop.txt:Welcome\n");
  await project.write(callsOfSite({ shop: "Sale" })).apply();
  expect(await found()).toBe("log:note Sale shop.html:Sale shop.txt:Sale\n");
});
