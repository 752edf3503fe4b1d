import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { edit } from "../support/examples";
import { Lab } from "../support/lab";
import { rootTest, testWith } from "../support/needs";
import { attempt, freePort, run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { NODE_22, ROOT } from "../support/tools";
import { zinitHost } from "../support/zinit";

const bin = (name: string) => join(ROOT, "node_modules/.bin", name);
const PEERS = { cdktf: "0.21.0", constructs: "~10.7.0", "@cdktf/provider-null": "11.0.1" };
let shared: Lab;
let packed: { tarball: string; files: string[] };

beforeAll(async () => {
  shared = new Lab();
  // From a copy, since packing builds dist again while other tests are reading it.
  const checkout = await copyCheckout(shared);
  symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
  const [{ filename, files }] = JSON.parse(await run("npm", ["pack", "--json", "--silent"], { cwd: checkout }));
  packed = { tarball: join(checkout, filename), files: files.map(({ path }) => path) };
});
afterAll(() => shared.end());

async function copyCheckout(lab: Lab) {
  const checkout = lab.newFolder("checkout");
  const files = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter(Boolean)) cpSync(join(ROOT, file), join(checkout, file));
  return checkout;
}

/** A user's project, outside the checkout, with the first example in it. */
async function install(lab: Lab, manifest: object) {
  const app = lab.newFolder("app");
  writeFileSync(join(app, "package.json"), JSON.stringify({ private: true, ...manifest }));
  await run("npm", ["install", "--prefer-offline", "--no-audit"], { cwd: app });
  cpSync(join(ROOT, "examples/files"), join(app, "examples/files"), { recursive: true });
  return app;
}

/** Applies it with each client, and returns the JSON of the first. */
async function applyFirstExample(lab: Lab, app: string) {
  const results = [];
  for (const client of ["OPENSSH", "BUILT_IN"]) {
    if (client === "BUILT_IN") {
      edit(
        join(app, "examples/files/main.ts"),
        "ssh: {",
        'ssh: { client: require("cdktf-provision").SshClient.BUILT_IN,',
      );
    }
    const box = await Sshd.start(lab);
    const project = await new Project(lab).synthExample("files", app);
    await project.setVariables({ ...box.variables, folder: box.home }).apply();
    expect([box.read("sites/shop.conf"), box.logins > 1]).toEqual([
      expect.stringContaining("shop.example.com"),
      client === "BUILT_IN",
    ]);
    results.push(project.json);
  }
  return results[0];
}

testWith("npm")("the package holds the library and the host's scripts, and no tests or tools", async () => {
  expect(packed.files).toEqual(
    expect.arrayContaining([
      "runtime/kinds/files/install.sh",
      "runtime/kinds/files/planner/main.awk",
      "dist/grid/index.d.ts",
      "LICENSE",
    ]),
  );
  expect(
    packed.files.filter(
      (path) => !/^(dist|runtime|docs)\/|^(API.md|CHANGELOG.md|README.md|LICENSE|package.json)$/.test(path),
    ),
  ).toEqual([]);
});

/** Writes the README's program, for a throwaway host with the stand-in for zinit as its service manager. */
async function setUpReadme(lab: Lab, app: string) {
  const machine = await zinitHost(lab);
  const { address, ssh } = (await machine.startSshd())("deploy");
  const port = await freePort();
  lab.write(
    ".ssh/config",
    `Host box\nHostName ${address}\nPort ${ssh.port}\nUser deploy\nIdentityFile ${ssh.privateKeyPath}\n`,
  );
  const [, program] = /^```ts\n([^]*?)^```/m.exec(readFileSync(join(ROOT, "README.md"), "utf8"))!;
  mkdirSync(join(app, "examples/web"));
  writeFileSync(join(app, "examples/web/main.ts"), program.replaceAll("8080", `${port}`));
  return { page: () => machine.sh(`curl -s 127.0.0.1:${port}`) };
}

async function applyReadme(lab: Lab, app: string) {
  const { page } = await setUpReadme(lab, app);
  const project = await new Project(lab).synthExample("web", app);
  expect((await project.apply()).output).toContain("web/pages: create /srv/www/index.html");
  expect(await page()).toBe("Hello\n");
  return project.json;
}

async function deployReadme(lab: Lab, app: string, ...[command, ...first]: string[]) {
  const { page } = await setUpReadme(lab, app);
  const settings = JSON.parse(readFileSync(join(ROOT, "cdktf.json"), "utf8"));
  writeFileSync(join(app, "cdktf.json"), JSON.stringify({ ...settings, app: `${bin("tsx")} examples/web/main.ts` }));
  const env = { ...new Project(lab).env, CI: "true", NO_COLOR: "1" };
  // Locking the providers would ask the public registry.
  const cli = (...args: string[]) => run(command, [...first, ...args, "--skip-provider-lock"], { cwd: app, env });

  await cli("deploy", "--auto-approve");
  expect(await page()).toBe("Hello\n");
  edit(join(app, "examples/web/main.ts"), "Hello", "Goodbye");
  expect(await cli("diff")).toContain("web/pages: overwrite /srv/www/index.html");
  expect(await page()).toBe("Hello\n");
  expect(await cli("destroy", "--auto-approve")).toContain("Destroy complete");
}

rootTest("the README's program goes through cdktf deploy, diff and destroy", async (lab) => {
  const app = await install(lab, { dependencies: { ...PEERS, "cdktf-provision": `file:${packed.tarball}` } });
  await deployReadme(lab, app, bin("cdktf"));
});

rootTest("from the tarball it applies, and without the AWS bindings only the AWS entry objects", async (lab) => {
  const app = await install(lab, { dependencies: { ...PEERS, "cdktf-provision": `file:${packed.tarball}` } });
  await applyFirstExample(lab, app);
  await applyReadme(lab, app);
  expect(await run("node", ["-p", 'require("cdktf-provision/grid").GridVm.name'], { cwd: app })).toBe("GridVm\n");
  expect((await attempt("node", ["-e", 'require("cdktf-provision/aws")'], { cwd: app })).output).toContain(
    "Run: npm install @cdktf/provider-aws",
  );
});

testWith("npm")(
  "all three entries resolve, with types, from CommonJS, ES modules and the tsconfig of cdktf init",
  async (lab) => {
    const app = await install(lab, { dependencies: { ...PEERS, "cdktf-provision": `file:${packed.tarball}` } });
    mkdirSync(join(app, "node_modules/@types"), { recursive: true });
    for (const name of ["@cdktf/provider-aws", "@types/node", "undici-types"]) {
      rmSync(join(app, "node_modules", name), { recursive: true, force: true });
      symlinkSync(join(ROOT, "node_modules", name), join(app, "node_modules", name));
    }
    rmSync(join(app, "examples"), { recursive: true });
    const source = `import { Content } from "cdktf-provision";
    import { AwsAddress, AwsHost } from "cdktf-provision/aws";
    import { GridImage, GridVm } from "cdktf-provision/grid";
    // @ts-expect-error It is not typed any.
    export const wrong: number = GridImage.BASE.flist;
    console.log(Content.name, AwsHost.name, GridVm.name, AwsAddress.IPV6);`;
    const expected = "Content AwsHost GridVm ipv6\n";

    writeFileSync(join(app, "main.ts"), source);
    cpSync(join(ROOT, "node_modules/@cdktf/cli-core/templates/typescript/tsconfig.json"), join(app, "tsconfig.json"));
    await run(bin("tsc"), ["--preserveSymlinks"], { cwd: app });
    expect(await run("node", ["main.js"], { cwd: app })).toBe(expected);

    rmSync(join(app, "tsconfig.json"));
    ["main.cts", "main.mts"].forEach((name) => writeFileSync(join(app, name), source));
    await run(bin("tsc"), ["--strict", "--module", "node16", "--preserveSymlinks", "main.cts", "main.mts"], {
      cwd: app,
    });
    for (const name of ["main.cjs", "main.mjs"]) expect(await run("node", [name], { cwd: app })).toBe(expected);
  },
);

async function gitUrl(lab: Lab) {
  const checkout = await copyCheckout(lab);
  const git = (...args: string[]) =>
    run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: checkout });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Test"],
  ]) {
    await git(...args);
  }
  return `git+file://${checkout}`;
}

rootTest.on({ engine: "opentofu" }).soak("from a git URL it builds itself and applies", async (lab) => {
  await applyReadme(lab, await install(lab, { dependencies: { ...PEERS, "cdktf-provision": await gitUrl(lab) } }));
});

rootTest.soak("from a git URL it applies on CDK Terrain too", async (lab) => {
  const json = await applyReadme(lab, await install(lab, terrainManifest(await gitUrl(lab))));
  expect(json["//"].metadata.version).toBe("0.24.0");
});

/** The lines that the manual gives. */
function terrainManifest(source = `file:${packed.tarball}`) {
  const manifest = JSON.parse(/```json\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs/engines.md"), "utf8"))![1]);
  manifest.dependencies["cdktf-provision"] = source;
  return manifest;
}

rootTest.on({ engine: "opentofu" }).soak("on CDK Terrain it synthesizes the same JSON, and applies", async (lab) => {
  const app = await install(lab, terrainManifest());
  const main = join(app, "examples/files/main.ts");
  writeFileSync(main, readFileSync(main, "utf8").replace('from "cdktf";', 'from "cdktn";'));
  const [theirs, ours] = [await applyFirstExample(lab, app), (await new Project(lab).synthExample("files")).json];
  expect([theirs["//"].metadata.version, ours["//"].metadata.version]).toEqual(["0.24.0", "0.21.0"]);
  expect({ ...theirs, "//": null }).toEqual({ ...ours, "//": null });
  await applyReadme(lab, app);
});

testWith("terraform", "sshd", "root", "Debian's packages", "Node.js 22").soak(
  "the README's program goes through cdktn deploy, diff and destroy",
  async (lab) => {
    const app = await install(lab, { ...terrainManifest(), devDependencies: { "cdktn-cli": "0.24.0" } });
    await deployReadme(lab, app, join(NODE_22!, "node"), "node_modules/.bin/cdktn");
  },
);

testWith("npm")("a CDK Terrain stack without the alias gets an error that names it", async (lab) => {
  const app = await install(lab, {
    dependencies: { ...PEERS, cdktn: "0.24.0", "cdktf-provision": `file:${packed.tarball}` },
  });
  const program = `const { App, TerraformStack } = require("cdktn");
    new (require("cdktf-provision").SshHost)(new TerraformStack(new App(), "web"), "box", { address: "box" });`;
  expect((await attempt("node", ["-e", program], { cwd: app })).output).toMatch(
    /web\/box: the stack comes from cdktn.*"cdktf": "npm:cdktn@0.24.0"/,
  );
});

testWith(
  "terraform",
  "sshd",
  "npm",
  "python3",
  "curl",
)("the tutorial's own commands work", async (lab) => {
  const box = await Sshd.start(lab);
  lab.write(
    ".ssh/config",
    `Host box\nHostName ${box.address}\nPort ${box.port}\nUser ${box.user}\nIdentityFile ${box.key}\n`,
  );
  lab.atEnd(() => box.has("hello.pid") && attempt("kill", [box.read("hello.pid").trim()]));
  const page = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8")
    .replaceAll("8080", `${await freePort()}`)
    .replaceAll("/var/tmp/hello", box.path("hello"))
    .replace("npm install cdktf-provision ", `npm install --prefer-offline --no-audit ${packed.tarball} `);
  const script = [...page.matchAll(/^```(sh|ts)\n([^]*?)^```/gm)]
    .map(([, language, code]) => (language === "sh" ? code : `cat >main.ts <<'END'\n${code}END\n`))
    .join("");
  const env = {
    ...process.env,
    ...new Project(lab).env,
    TF_CLI_ARGS_apply: "-auto-approve",
    TF_CLI_ARGS_destroy: "-auto-approve",
  };
  // npm keeps its own settings and cache, which are not in the lab's home.
  const npm = `npm() { HOME=${process.env.HOME} command npm "$@"; }\n`;
  const output = await run("sh", ["-ec", npm + script], { cwd: lab.newFolder("empty"), env });
  expect(output).toMatch(
    /^Hello$[^]*No changes[^]*^Goodbye$[^]*index.html: edited[^]*^Goodbye$[^]*healthy again[^]*^Goodbye$[^]*^Welcome$[^]*Destroy complete/m,
  );
  expect([box.has("hello"), box.has("hello.pid")]).toEqual([false, false]);
});

testWith("npm").soak("the AWS entry takes CDK Terrain's bindings under the manual's alias", async (lab) => {
  const manifest = terrainManifest();
  const [, alias] = /"@cdktf\/provider-aws": "([^"]+)"/.exec(readFileSync(join(ROOT, "docs/engines.md"), "utf8"))!;
  for (const list of [manifest.dependencies, manifest.overrides]) list["@cdktf/provider-aws"] = alias;
  const program = `const { App, TerraformStack } = require("cdktn"), { AwsHost } = require("cdktf-provision/aws");
    const stack = new TerraformStack(new App(), "web");
    new (require("@cdktf/provider-aws/lib/provider").AwsProvider)(stack, "aws");
    new AwsHost(stack, "web", { ami: "ami-1", instanceType: "t3.micro" });
    stack.toTerraform().resource.aws_instance.web.metadata_options.http_tokens`;
  expect(await run("node", ["-p", program], { cwd: await install(lab, manifest) })).toBe("required\n");
});
