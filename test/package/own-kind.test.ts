import { readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Lab } from "../support/lab";
import { testWith } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";
import { ROOT } from "../support/tools";

const PROGRAM = `const { App, Fn, LocalBackend, TerraformCount, TerraformStack } = require("cdktf");
  const { SshHost } = require("cdktf-provision"), { Timezone } = require("timezone");
  const { outdir, logins, props } = JSON.parse(process.argv[1]);
  const app = new App({ outdir }), stack = new TerraformStack(app, "test"), count = TerraformCount.of(logins.length);
  new LocalBackend(stack, { path: "terraform.tfstate" });
  const own = (key) => Fn.element(logins.map((ssh) => ssh[key]), count.index);
  const ssh = { ...logins[0], port: own("port"), privateKeyPath: own("privateKeyPath") };
  const identity = \`\${count.index}\`;
  const host = new SshHost(stack, "fleet", { address: "127.0.0.1", identity, count, ssh, preview: true, removeOrphans: true });
  if (props) new Timezone(stack, "zone", { host, sudo: true, ...props });
  app.synth();`;

/** The manual's kind, compiled in a package that can reach only the library's entry points. */
async function buildPackage(lab: Lab) {
  const [, source] = /```ts\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/guides/own-kinds.md"), "utf8"))!;
  const index = lab.write("app/node_modules/timezone/index.ts", source);
  symlinkSync(ROOT, lab.path("app/node_modules/cdktf-provision"));
  for (const name of ["cdktf", "constructs"]) {
    symlinkSync(join(ROOT, "node_modules", name), lab.path("app/node_modules", name));
  }
  const options = ["--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022"];
  await run(join(ROOT, "node_modules/.bin/tsc"), [...options, "index.ts"], { cwd: dirname(index) });
}

testWith("terraform", "sshd", "root", "Debian's packages", "the external provider").on({ client: "openssh" })(
  "the manual's kind gets preview, turns, undo, drift and removal from a package of its own",
  async (lab) => {
    await buildPackage(lab);
    const machines = [await ThrowawayHost.start(lab), await ThrowawayHost.start(lab)];
    const logins = [];
    for (const machine of machines) {
      logins.push((await machine.startSshd())("deploy").ssh);
      await machine.sh(
        "mkdir -p /usr/share/zoneinfo; cd /usr/share/zoneinfo; touch Old Good Bad; ln -sf $PWD/Old /etc/localtime",
      );
    }
    const project = new Project(lab);
    const healthCheck = {
      stableFor: "0s",
      inline: ["readlink /etc/localtime | tee -a /tmp/checked | grep -v Bad"],
      timeout: "1ms",
    };
    const synth = async (zone?: string) => {
      const props = zone && { zone, healthCheck, batchSize: 1, detectDrift: true, removalPolicy: "destroy" };
      await run("node", ["-e", PROGRAM, JSON.stringify({ outdir: project.outdir, logins, props })], {
        cwd: lab.path("app"),
      });
      return project;
    };
    const zones = async () =>
      (await Promise.all(machines.map((each) => each.sh("basename $(readlink /etc/localtime)")))).join("");

    expect(await (await synth("Good")).plan()).toMatch(
      /fleet \[0, 1\].*\n +test\/zone: apply, because the zone is not \S+Good/,
    );
    expect(await zones()).toBe("Old\nOld\n");
    await project.apply();

    expect(await (await synth("Bad")).failToApply()).toMatch(
      /The change is undone.*failed: 0 waiting, and untouched: 1/,
    );
    expect([await zones(), machines.map((each) => each.read("/tmp/checked").includes("Bad"))]).toEqual([
      "Good\nGood\n",
      [true, false],
    ]);
    await (await synth("Good")).apply();

    await machines[1].sh("ln -sf /usr/share/zoneinfo/Old /etc/localtime");
    expect((await project.apply()).output).toMatch(/\+ the zone is not \S+Good/);
    expect([await zones(), await project.plan()]).toEqual(["Good\nGood\n", expect.not.stringMatching(/Warning|Plan:/)]);

    await (await synth()).apply();
    expect(await zones()).toBe("Old\nOld\n");
  },
);
