import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { edit } from "../support/examples";
import type { Lab } from "../support/lab";
import { deadLinks, readmeSequence } from "../support/manual";
import { testWith } from "../support/needs";
import { bin, CORES, forTerrain, install, packOnce } from "../support/package";
import { attempt, run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { ROOT } from "../support/tools";

const packed = packOnce();
const npmTest = testWith("npm");

const installBeside = (lab: Lab, others: object, more = {}) =>
  install(lab, { dependencies: { ...others, "cdktf-provision": `file:${packed.tarball}` }, ...more });

const errorOf = async (app: string, program: string) => (await attempt("node", ["-e", program], { cwd: app })).output;

function borrow(app: string, ...names: string[]) {
  for (const name of names) {
    rmSync(join(app, "node_modules", name), { recursive: true, force: true });
    mkdirSync(join(app, "node_modules", name, ".."), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(app, "node_modules", name));
  }
}

npmTest("the package holds the library and the host's scripts, and no tests or tools", async () => {
  expect(packed.files).toEqual(
    expect.arrayContaining([
      "runtime/kinds/files/install.sh",
      "runtime/kinds/files/planner/main.awk",
      "dist/grid/index.d.ts",
      "dist-cdktn/grid/index.d.ts",
      "LICENSE",
    ]),
  );
  expect(
    packed.files.filter(
      (path) =>
        !/^(dist|dist-cdktn|runtime|docs|examples)\/|^(API.md|CHANGELOG.md|README.md|LICENSE|package.json)$/.test(path),
    ),
  ).toEqual([]);
});

npmTest("every link in the package's pages leads to a file or a heading in it", async () => {
  expect(deadLinks(packed.files)).toEqual([]);
  expect(deadLinks(packed.files.filter((path) => path !== "LICENSE"))).toEqual(["README.md: LICENSE"]);
});

testWith("terraform", "sshd", "npm").across("client")(
  "a program moves from CDKTF to CDK Terrain, with or without the alias, and plans no change",
  async (lab) => {
    const box = await Sshd.start(lab);
    const project = new Project(lab).setVariables({ ...box.variables, folder: box.home });
    const synthIn = async (app: string, adapt: (program: string) => string = String) => {
      const main = join(app, "examples/files/main.ts");
      cpSync(join(ROOT, "examples/files"), join(app, "examples/files"), { recursive: true });
      edit(main, "ssh: {", `ssh: { client: "${lab.client}",`);
      writeFileSync(main, adapt(readFileSync(main, "utf8")));
      const { "//": about, ...json } = (await project.synthExample("files", app)).json;
      return [about.metadata.version, json];
    };
    const [version, json] = await synthIn(await installBeside(lab, CORES.cdktf));
    await project.apply();
    expect([version, box.read("sites/shop.conf")]).toEqual(["0.21.0", expect.stringContaining("shop.example.com")]);

    expect(await synthIn(await installBeside(lab, CORES.cdktn), forTerrain)).toEqual(["0.24.0", json]);
    expect(await project.plan()).toContain("No changes");
    const alias = { cdktf: "npm:cdktn@0.24.0" };
    expect(await synthIn(await installBeside(lab, { ...CORES.cdktn, ...alias }, { overrides: alias }))).toEqual([
      "0.24.0",
      json,
    ]);
  },
);

for (const [core, other] of [
  ["cdktf", "cdktn"],
  ["cdktn", "cdktf"],
]) {
  const entryOf = (name: string) => (name === "cdktf" ? "cdktf-provision" : "cdktf-provision/cdktn");
  const advice = `With ${core}, import from "${entryOf(core)}", and not from "${entryOf(other)}".`;

  npmTest(`with ${core}, each entry for ${other} names the right one, and the AWS entry its bindings`, async (lab) => {
    const app = await installBeside(lab, CORES[core]);
    for (const entry of ["", "/aws", "/grid", "/testing"]) {
      expect(await errorOf(app, `require("${entryOf(other)}${entry}")`)).toContain(
        `${other} is not installed. ${advice}`,
      );
    }
    expect(await errorOf(app, `require("${entryOf(core)}/aws")`)).toContain(`Run: npm install @${core}/provider-aws`);

    const program = `const { App, TerraformStack } = require("${core}");
      new (require("${entryOf(other)}").SshHost)(new TerraformStack(new App(), "web"), "box", { address: "box" });`;
    const withBoth = await installBeside(lab, { ...CORES.cdktf, ...CORES.cdktn });
    expect(await errorOf(withBoth, program)).toContain(`web/box: the stack comes from ${core}. ${advice}`);
  });

  npmTest[core === "cdktf" ? "long" : "soak"](
    `with ${core}, all entries resolve, with types, from CommonJS and ES modules`,
    async (lab) => {
      const app = await installBeside(lab, {
        ...CORES[core],
        ...(core === "cdktn" && { "@cdktn/provider-aws": "25.7.0" }),
      });
      borrow(app, "@types/node", "undici-types", ...(core === "cdktf" ? ["@cdktf/provider-aws"] : []));
      const program = `import { AwsProvider } from "@${core}/provider-aws/lib/provider/index.js";
      import { App, type TerraformResource } from "cdktf";
      import { ModuleStack, RemoteFiles } from "cdktf-provision";
      import { AwsHost } from "cdktf-provision/aws";
      import { GridImage } from "cdktf-provision/grid";
      import { inspect } from "cdktf-provision/testing";
      // @ts-expect-error It is not typed any.
      export const wrong: number = GridImage.BASE.flist;
      const stack = new ModuleStack(new App(), "web");
      new AwsProvider(stack, "aws");
      const host = new AwsHost(stack, "vm", { ami: "ami-1", instanceType: "t3.micro", ssh: { user: "ubuntu" } });
      const instance: TerraformResource = host.instance;
      new RemoteFiles(stack, "set", { host });
      console.log(instance.terraformResourceType, inspect(stack)[0].kind, Object.keys(stack.toTerraform().resource.aws_instance)[0]);`;
      const source = core === "cdktn" ? forTerrain(program) : program;
      const expected = "aws_instance RemoteFiles vm\n";

      writeFileSync(join(app, "main.ts"), source);
      cpSync(join(ROOT, "node_modules/@cdktf/cli-core/templates/typescript/tsconfig.json"), join(app, "tsconfig.json"));
      await run(bin("tsc"), ["--preserveSymlinks"], { cwd: app });
      expect(await run("node", ["--preserve-symlinks", "main.js"], { cwd: app })).toBe(expected);

      rmSync(join(app, "tsconfig.json"));
      ["main.cts", "main.mts"].forEach((name) => writeFileSync(join(app, name), source));
      await run(bin("tsc"), ["--strict", "--module", "node16", "--preserveSymlinks", "main.cts", "main.mts"], {
        cwd: app,
      });
      for (const name of ["main.cjs", "main.mjs"]) {
        expect(await run("node", ["--preserve-symlinks", name], { cwd: app })).toBe(expected);
      }
    },
  );

  npmTest(`with ${core}, the README's sequence compiles and runs under what tsc --init writes`, async (lab) => {
    const app = await installBeside(
      lab,
      { ...CORES[core], typescript: core === "cdktf" ? "5" : "7" },
      { type: "module" },
    );
    writeFileSync(join(app, "main.ts"), (core === "cdktn" ? forTerrain : String)(readmeSequence()));
    await run("sh", ["-ec", "npx tsc --init && npx tsc && node main.js"], { cwd: app });
    expect(readFileSync(join(app, "tsconfig.json"), "utf8")).toContain('"exactOptionalPropertyTypes": true');
    expect(readFileSync(join(app, "cdktf.out/stacks/web/cdk.tf.json"), "utf8")).toContain("/srv/www/index.html");
  });
}
