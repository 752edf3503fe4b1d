import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { edit } from "../support/examples";
import type { Lab } from "../support/lab";
import { blocksOf, knownAs, pageOf, readmeOn, readmeSequence, scriptOf } from "../support/manual";
import { rootTest, testWith } from "../support/needs";
import { bin, CORES, forTerrain, gitUrl, install, packOnce, shellEnvironment } from "../support/package";
import { attempt, freePort, type Result, run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { ThrowawayHost } from "../support/throwaway-host";
import { NODE_22, tool } from "../support/tools";
import { zinitHost } from "../support/zinit";

const packed = packOnce();

interface Way {
  /** The file to write the program to. */
  main: string;
  adapt?: (program: string) => string;
  deploy(): Promise<Result>;
  destroy(): Promise<Result>;
}

/** The README's sequence, on a throwaway host with the stand-in for zinit as its service manager. */
async function live(lab: Lab, { main, adapt = String, deploy, destroy }: Way) {
  const machine = await zinitHost(lab);
  lab.write(".ssh/config", knownAs("box", (await machine.startSshd())("deploy")));
  const port = await freePort();
  const page = () => machine.sh(`curl -s 127.0.0.1:${port}`);
  const saying = (ok: boolean, words: string) => ({ ok, output: expect.stringContaining(words) });
  writeFileSync(main, adapt(readmeSequence().replaceAll("8080", `${port}`)));

  expect(await deploy()).toMatchObject(saying(true, "web/pages: create /srv/www/index.html"));
  expect(await page()).toBe("Hello\n");
  edit(main, "Hello", "Goodbye");
  expect(await deploy()).toMatchObject(saying(true, "web/pages: overwrite /srv/www/index.html"));
  edit(main, "Goodbye", "Broken");
  edit(main, "http.server", "http.sevrer");
  expect(await deploy()).toMatchObject(saying(false, "The machine is healthy again"));
  expect(await page()).toBe("Goodbye\n");
  expect(await destroy()).toMatchObject(saying(true, "Destroy complete"));
}

/** In a project that the command itself has laid out. */
async function byCommand(lab: Lab, command: string, source: string, env: NodeJS.ProcessEnv) {
  const app = lab.newFolder("app");
  const options = { cwd: app, env };
  const settings =
    "--template=typescript --local --project-name=web --project-description=web --enable-crash-reporting=false";
  await run(command, ["init", ...settings.split(" ")], options);
  // The template's ts-node cannot load TypeScript 7.
  await run("npm", ["install", source, "typescript@5"], options);
  // Locking the providers would ask the public registry.
  const cli = (verb: string) => () => attempt(command, [verb, "--auto-approve", "--skip-provider-lock"], options);
  const installed = Object.keys(CORES).filter((core) => existsSync(join(app, "node_modules", core)));
  return { installed, main: join(app, "main.ts"), deploy: cli("deploy"), destroy: cli("destroy") };
}

/** A folder with all the machine's programs but those of Node.js. */
function pathWithoutNode(lab: Lab) {
  const folder = lab.newFolder("bin");
  for (const from of [dirname(tool("ssh")!), "/usr/bin", "/bin"]) {
    const names = readdirSync(from).filter((name) => !/^(node|npm|npx)/.test(name) && existsSync(join(from, name)));
    for (const name of names.filter((each) => !existsSync(join(folder, each)))) {
      symlinkSync(join(from, name), join(folder, name));
    }
  }
  return folder;
}

const terrainTest = testWith("terraform", "sshd", "root", "Debian's packages", "Node.js 22");
const LONG = 600_000;

for (const [from, pace, sourceIn] of [
  ["the tarball", "long", () => packed.tarball],
  ["a git URL", "soak", gitUrl],
] as const) {
  rootTest.soak(
    `from ${from}, the README's sequence lives through the cdktf command`,
    async (lab) => {
      const way = await byCommand(lab, bin("cdktf"), await sourceIn(lab), await shellEnvironment(lab));
      expect(way.installed).toEqual(["cdktf"]);
      await live(lab, way);
    },
    LONG,
  );

  terrainTest.soak(
    `from ${from}, it lives through the cdktn command, with no cdktf`,
    async (lab) => {
      const env = await shellEnvironment(lab);
      env.PATH = [NODE_22, env.PATH].join(delimiter);
      const tools = lab.newFolder("tools");
      await run("npm", ["install", "--prefix", tools, "cdktn-cli@0.24.0"], { env });
      const way = await byCommand(lab, join(tools, "node_modules/.bin/cdktn"), await sourceIn(lab), env);
      expect(way.installed).toEqual(["cdktn"]);
      await live(lab, { ...way, adapt: forTerrain });
    },
    LONG,
  );

  rootTest.on({ engine: "opentofu" })[pace](
    `from ${from}, it lives as a module of plain HCL, with no Node.js`,
    async (lab) => {
      const app = await install(lab, { dependencies: { ...CORES.cdktf, "cdktf-provision": await sourceIn(lab) } });
      const { engine, env } = new Project(lab);
      const options = { cwd: app, env: { ...env, PATH: pathWithoutNode(lab) } };
      expect(await attempt("sh", ["-c", "command -v node"], options)).toMatchObject({ ok: false });
      writeFileSync(join(app, "main.tf"), 'module "web" { source = "./cdktf.out/stacks/web" }\n');
      await live(lab, {
        main: join(app, "main.ts"),
        adapt: (program) =>
          program.replace("new TerraformStack", "new ModuleStack").replace("Content,", "Content, ModuleStack,"),
        deploy: async () => {
          await run(bin("tsx"), ["main.ts"], { cwd: app });
          await run(engine, ["init"], options);
          return attempt(engine, ["apply", "-no-color", "-auto-approve"], options);
        },
        destroy: () => attempt(engine, ["destroy", "-no-color", "-auto-approve"], options),
      });
    },
    LONG,
  );
}

testWith("terraform", "sshd", "npm")(
  "the README's own commands give any SSH host its files",
  async (lab) => {
    const box = await Sshd.start(lab);
    lab.write(".ssh/config", knownAs("box", box));
    const app = lab.newFolder("empty");
    writeFileSync(join(app, "main.ts"), readmeOn("SshHost").replaceAll("/var/tmp/sites", box.path("sites")));
    const commands = blocksOf(pageOf("README.md"), "sh")[0].replace(" cdktf-provision ", ` ${packed.tarball} `);
    const env = { ...(await shellEnvironment(lab)), TF_CLI_ARGS_apply: "-auto-approve -no-color" };
    const output = await run("sh", ["-ec", `${commands}terraform state list`], { cwd: app, env });
    expect(output).toMatch(/: This is api\n.*: This is blog\n/);
    expect([box.read("sites/api"), box.read("sites/blog")]).toEqual(["This is api\n", "This is blog\n"]);
    expect(output.match(/^null_resource\.[^:\s]+$/gm)).toEqual([
      expect.stringContaining("after_files"),
      expect.stringContaining('["api"]'),
      expect.stringContaining('["blog"]'),
    ]);
  },
  LONG,
);

testWith(
  "terraform",
  "sshd",
  "npm",
  "python3",
  "curl",
)("the tutorial's own commands work", async (lab) => {
  const box = await Sshd.start(lab);
  lab.write(".ssh/config", knownAs("box", box));
  lab.atEnd(() => box.has("hello.pid") && attempt("kill", [box.read("hello.pid").trim()]));
  const page = pageOf("docs/start/tutorial.md")
    .replaceAll("8080", `${await freePort()}`)
    .replaceAll("/var/tmp/hello", box.path("hello"));
  const env = {
    ...(await shellEnvironment(lab)),
    TF_CLI_ARGS_apply: "-auto-approve",
    TF_CLI_ARGS_destroy: "-auto-approve",
  };
  const output = await run("sh", ["-ec", scriptOf(page, packed.tarball)], { cwd: lab.newFolder("empty"), env });
  expect(output).toMatch(
    /^Hello$[^]*No changes[^]*^Goodbye$[^]*index.html: edited[^]*^Goodbye$[^]*healthy again[^]*^Goodbye$[^]*^Welcome$[^]*Destroy complete/m,
  );
  expect([box.has("hello"), box.has("hello.pid")]).toEqual([false, false]);
});

testWith(
  "terraform",
  "sshd",
  "root",
  "Debian's packages",
  "npm",
  "jq",
)(
  "the commands of the page for teams work",
  async (lab) => {
    const machines = [await ThrowawayHost.start(lab), await ThrowawayHost.start(lab)];
    const [box, staging] = [(await machines[0].startSshd())("deploy"), (await machines[1].startSshd())("deploy")];
    lab.write(".ssh/config", knownAs("box", box) + knownAs("staging-box", staging));
    const script = scriptOf(pageOf("docs/guides/teams.md"), packed.tarball).replace(
      /^npx cdktf deploy .*/m,
      "$& --skip-provider-lock",
    );
    const env = await shellEnvironment(lab);
    env.PATH += delimiter + dirname(tool("jq")!);
    const { ok, output } = await attempt("sh", ["-ec", script], { cwd: lab.newFolder("empty"), env });
    expect({ ok, output: stripVTControlCharacters(output) }).toEqual({
      ok: true,
      output: expect.stringMatching(
        /Plan: 2 to add[^]*^Preview of machines\/box[^]*pages: overwrite \S+index.html\n[^]*^0$[^]*Apply complete[^]*^drift status: 0$[^]*1 snapshot written/m,
      ),
    });
    expect(machines.map((machine) => machine.read("/var/tmp/site/index.html"))).toEqual([
      expect.stringMatching(/^Hello again from \w+\n$/),
      expect.stringMatching(/^Hello from \w+\n$/),
    ]);
  },
  LONG,
);
