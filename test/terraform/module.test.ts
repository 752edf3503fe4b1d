import { cpSync } from "node:fs";
import { join } from "node:path";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, LocalBackend, TerraformIterator, TerraformStack, TerraformVariable, Testing } from "cdktf";
import {
  Content,
  ModuleStack,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemoteValue,
  SshHost,
} from "cdktf-provision";
import { GridProvider } from "cdktf-provision/grid";
import { copyExample } from "../support/examples";
import { startFleet } from "../support/fleet";
import type { Lab } from "../support/lab";
import { applyTest, opensshTest } from "../support/needs";
import { Caller } from "../support/project";
import { Sshd } from "../support/sshd";
import { jsonOf } from "../support/synth";

function knowAll(lab: Lab, box: Sshd) {
  lab.write(".ssh/config", `Port ${box.port}\nUser ${box.user}\nIdentityFile ${box.key}\n`);
}

opensshTest.across("engine")(
  "the example's calls share a machine, each with its preview, undo, drift and removal",
  async (lab) => {
    const box = await Sshd.start(lab);
    knowAll(lab, box);
    const app = copyExample(lab, "module");
    const caller = new Caller(lab);
    await caller.synthExample("module", app);
    cpSync(join(app, "examples/module/main.tf"), join(caller.folder, "main.tf"));
    const sites = (given: object) =>
      caller.setVariables({ address: box.address, root: box.path("sites"), sites: given });
    const pages = () =>
      ["blog", "shop"].map((name) => box.has(`sites/${name}/index.html`) && box.read(`sites/${name}/index.html`));

    expect((await sites({ blog: "Hello", shop: "Welcome" }).plan()).match(/page: create \S+index.html/g)).toHaveLength(
      2,
    );
    await caller.apply();
    expect(pages()).toEqual(["<h1>Hello</h1>\n", "<h1>Welcome</h1>\n"]);
    expect(await caller.terraform("plan", "-detailed-exitcode")).toMatchObject({ status: 0 });

    expect(await sites({ blog: "404", shop: "Sale" }).failToApply()).toContain("The old files are in place");
    expect(pages()).toEqual(["<h1>Hello</h1>\n", "<h1>Sale</h1>\n"]);
    await sites({ blog: "Hello", shop: "Sale" }).apply();

    box.write("sites/shop/index.html", "defaced");
    const plan = await caller.plan();
    expect([
      /module.site\["shop"\]\S+ must be replaced/.test(plan),
      /module.site\["blog"\]\S+ must be/.test(plan),
    ]).toEqual([true, false]);
    await caller.apply();

    await sites({ shop: "Sale" }).apply();
    expect(pages()).toEqual([false, "<h1>Sale</h1>\n"]);
    expect(await caller.plan()).toContain("No changes");
    await caller.destroy();
    expect(pages()).toEqual([false, false]);
  },
);

applyTest.across("client")(
  "counted calls and another module keep their own records, for a machine that the caller makes",
  async (lab) => {
    const box = await Sshd.start(lab);
    const caller = new Caller(lab).synthModules(["one", "two"], (stack) => {
      const [name, version, identity] = ["name", "release", "identity"].map(
        (id) => new TerraformVariable(stack, id, {}).stringValue,
      );
      const host = new SshHost(stack, "box", { ...box.props, identity });
      const own = new RemoteResource(stack, "own", {
        host,
        check: [`grep -qs ${version} ${name}`],
        apply: [`echo ${version} >${name}`],
      });
      new RemoteCommand(stack, "after", { host, runOn: [own], inline: [`echo ${name} >>log`] });
    });
    const call = (versions: string[]) =>
      caller.write(`resource "terraform_data" "vm" {}
      module "one" {
        source = "./cdktf.out/stacks/one"
        count = 2
        name = "one\${count.index}"
        release = ${JSON.stringify(versions)}[count.index]
        identity = terraform_data.vm.id
      }
      module "two" {
        source = "./cdktf.out/stacks/two"
        name = "two"
        release = "1"
        identity = terraform_data.vm.id
      }`);
    await call(["1", "1"]).apply();
    expect(box.takeLog().sort()).toEqual(["one0", "one1", "two"]);
    await call(["1", "2"]).apply();
    expect(box.takeLog()).toEqual(["one1"]);
    const { state } = caller;
    expect(await caller.terraform("plan", "-refresh-only", "-detailed-exitcode")).toMatchObject({ status: 0 });
    await caller.apply();
    expect(JSON.parse(caller.state).resources).toEqual(JSON.parse(state).resources);
  },
);

opensshTest(
  "two calls with fleets take turns on the same machines, whose identities the plan does not know",
  async (lab) => {
    const boxes = await startFleet(lab, 2);
    const caller = new Caller(lab).synthModules(["pool"], (stack) => {
      const machines = TerraformIterator.fromMap(new TerraformVariable(stack, "machines", {}).value);
      const word = new TerraformVariable(stack, "word", {}).stringValue;
      const props = { forEach: machines, address: machines.key, identity: machines.value, removeOrphans: true };
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "fleet", { ...props, ssh: boxes[0].ssh }),
      });
      new RemoteCommand(stack, "say", { host, inline: [`test ${word} != bad`, `echo ${word} >>log`] });
    });
    const call = (words: string[]) =>
      caller.write(`resource "terraform_data" "vm" { for_each = toset(["127.0.0.1", "127.0.0.2"]) }
      module "pool" {
        source = "./cdktf.out/stacks/pool"
        count = 2
        word = ${JSON.stringify(words)}[count.index]
        machines = { for address, vm in terraform_data.vm : address => vm.id }
      }`);
    const logs = () => boxes.map((box) => box.takeLog().sort().join());
    await call(["a", "b"]).apply();
    expect(logs()).toEqual(["a,b", "a,b"]);
    expect(await call(["bad", "c"]).failToApply()).toContain("failed: 127.0.0.1 waiting, and untouched: 127.0.0.2");
    expect(logs()).toEqual(["c", "c"]);
    await call(["d", "c"]).apply();
    expect(logs()).toEqual(["d", "d"]);
  },
);

opensshTest("a call cannot give another call's file other content, until that call is gone", async (lab) => {
  const box = await Sshd.start(lab);
  const caller = new Caller(lab).synthModules(["site"], (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
    const page = Content.text(new TerraformVariable(stack, "page", {}).stringValue);
    new RemoteFiles(stack, "set", { host, files: { [box.path("page")]: page } });
  });
  const call = (...pages: string[]) =>
    caller.write(`module "site" {
      source = "./cdktf.out/stacks/site"
      for_each = toset(${JSON.stringify(pages)})
      page = each.key
    }`);
  await call("one").apply();
  expect(await call("one", "two").failToApply()).toContain("another set on this host gives");
  expect(box.read("page")).toBe("one");
  await call().apply();
  await call("two").apply();
  expect(box.read("page")).toBe("two");
});

test("a module has no backend and no provider blocks, and says which providers it needs", () => {
  const stack = new ModuleStack(Testing.app(), "web");
  new NullProvider(stack, "far", { alias: "far" });
  new GridProvider(stack, "grid");
  new RemoteCommand(stack, "hello", { host: new SshHost(stack, "box", { address: "box" }), inline: ["true"] });
  const { provider, terraform } = jsonOf(stack);
  expect([provider, terraform.backend, Object.keys(terraform.required_providers)]).toEqual([
    undefined,
    undefined,
    ["grid", "null"],
  ]);
  expect(terraform.required_providers.null.configuration_aliases).toEqual(["null.far"]);
});

test.each<[string, (stack: ModuleStack) => unknown]>([
  ["web/backend is a backend, and a module has none", (stack) => new LocalBackend(stack, {})],
  [
    "web/grid has network, and a module has no provider blocks",
    (stack) => new GridProvider(stack, "grid", { network: "main" }),
  ],
  [
    "it uses a value of web, which is a module",
    (stack) => {
      const host = new SshHost(stack, "box", { address: "box" });
      const { value } = new RemoteValue(stack, "value", { host, path: "/a" });
      new RemoteCommand(new TerraformStack(App.of(stack), "other"), "use", { host, inline: [value] });
    },
  ],
])("refuses: %s", (message, build) => {
  const app = Testing.app();
  build(new ModuleStack(app, "web"));
  expect(() => app.synth()).toThrow(message);
});
