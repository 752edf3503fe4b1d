import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DataResource, TerraformIterator } from "cdktf";
import {
  CloudInit,
  Content,
  Delivery,
  Edit,
  LocalCommand,
  Provisioner,
  RemoteCommand,
  RemoteFiles,
  RemotePackages,
  RemoteReboot,
  RemoteService,
  RemoteUser,
  RemoteValue,
  SshHost,
} from "cdktf-provision";
import { GridVm } from "cdktf-provision/grid";
import shapes from "../../lib/props/shapes.json";
import { checkProps } from "../../lib/props/check";
import { labTest } from "../support/needs";
import { attempt } from "../support/process";
import { Project } from "../support/project";
import { jsonOf, newStack, warningsOf } from "../support/synth";
import { ROOT } from "../support/tools";

const x = Content.text("x");
const on =
  (Kind, hostProps = {}) =>
  (props) => {
    const { stack, host } = newStack(hostProps);
    return new Kind(stack, "it", { host, ...props });
  };
const [files, command] = [on(RemoteFiles), on(RemoteCommand)];
const fleet = { count: 2, ssh: { client: "openssh" } };

test.each([
  [() => files({ files: Promise.resolve({}) }), "web/it: files is a Promise. Add await."],
  [() => files({ files: new Map() }), "files is an object. Give a plain object."],
  [() => files({ files: null }), "files is null"],
  [
    () => files({ files: { "/a": { content: x, permissions: "0600" } } }),
    'files["/a"].permissions is not a prop. Write mode.',
  ],
  [() => files({}).addFile("/a", { content: x, onchange: ["a"] }), "Write onChange."],
  [() => files({ validation: ["false"] }), "validation is not a prop. Write validate."],
  [() => files({ dependsOn: command({ inline: ["a"] }) }), "dependsOn is an object. Give a list."],
  [() => files({ healthCheck: ["true"] }), "healthCheck is a list"],
  [() => command({ inline: ["a"], suod: true }), "Write sudo."],
  [() => command({ inline: [() => "a"] }), "inline[0] is a function"],
  [
    () => newStack({ ssh: { bastion: { address: "a", prot: 22 } } }),
    "web/box: ssh.bastion.prot is not a prop. Write port.",
  ],
  [() => on(LocalCommand)({ inline: ["a"], env: {} }), "Write environment."],
  [() => new CloudInit({ packages: "nginx" as never }), "CloudInit: packages is"],
  [() => Provisioner.localExec({ command: "a", quiet: "yes" as never }), "quiet is"],
  [
    () => new GridVm(newStack().stack, "vm", { name: "a", memory: 512, node: 1, disks: {} } as never),
    "web/vm: disks is an object",
  ],
  [() => files({ directories: { "/etc": { purge: true } } }), "one of the system's top folders"],
  [() => files({ directories: { "/a/b": { source: undefined, purge: true } } }), "has no source"],
  [() => files({ links: { "/a": "" } }), "is empty"],
  [() => files({ files: { "/a": x }, absent: ["/a"] }), "is given twice"],
  [() => files({ files: { "/a": x }, edits: { "/a": [Edit.line("a")] } }), "is given twice"],
  [() => files({ edits: { "/a": ["a line"] } }), "Give an Edit.line"],
  [() => files({ edits: { "/a": [Edit.line("a\nb")] } }), "use Edit.block"],
  [() => files({ edits: { "/a": [Edit.line("a", { replacing: "^\\d+" })] } }), "is not a POSIX extended expression"],
  [() => new CloudInit({ edits: { "/a": [Edit.line("a")] } }), "Use RemoteFiles"],
  [() => new CloudInit({ directories: { "/a/b": { purge: true } } }), "Use RemoteFiles"],
  [() => newStack({ ssh: { options: { A: "b" } } }), "Set ssh.client: SshClient.OPENSSH"],
  [() => newStack({ ssh: { client: "openssh", options: { ControlPath: "b" } } }), "is set by the library"],
  [
    () => files({ detectDrift: true }),
    "detectDrift needs your own ssh. On web/box, set ssh.client: SshClient.OPENSSH.",
  ],
  [() => on(RemoteFiles, { count: 2 })({ batchSize: 1 }), "batchSize needs your own ssh"],
  [() => on(RemoteFiles, fleet)({ batchSize: 0 }), "batchSize is 0"],
  [
    () => on(RemoteFiles, { ssh: { client: "openssh", password: "p" } })({ detectDrift: true }),
    "cannot log in with password",
  ],
  [() => on(RemoteValue)({ path: "/a" }), "RemoteValue needs your own ssh"],
  [() => on(RemoteValue, fleet)({ path: "/a", inline: ["a"] }), "Found path and inline"],
  [() => on(RemoteReboot)({}), "RemoteReboot needs your own ssh"],
  [() => on(RemotePackages)({ install: ["nginx curl"] }), 'install[0] "nginx curl"'],
  [() => on(RemotePackages)({ install: ["a=1"], remove: ["a"] }), "in both install and remove"],
  [() => on(RemoteUser)({ name: "a", authorizedKeys: ["~/.ssh/id.pub"] }), "is not a public key"],
  [() => on(RemoteService)({ name: "a", restartOn: [files({})] }), "is not a set on this host"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});

test("every prop of every kind refuses a Promise, and all that it describes a function", () => {
  const props = Object.entries(shapes).flatMap(([shape, keys]) =>
    Object.entries<unknown[]>(keys).map(([key, forms]) => ({ shape, key, forms })),
  );
  expect(props.length).toBeGreaterThan(500);
  for (const { shape, key, forms } of props) {
    const check = (value) => () => checkProps("here", shape as never, { [key]: value });
    expect(check(Promise.resolve())).toThrow(`here: ${key} is a Promise`);
    if (!forms.includes("checked")) expect(check(() => 1)).toThrow(`here: ${key} is a function`);
  }
});

test("two sets may share an equal file, and no other", () => {
  const { stack, host } = newStack({ forEach: TerraformIterator.fromList(["a", "b"]) });
  const set = (id: string, props) => new RemoteFiles(stack, id, { host, ...props });
  set("one", { files: { "/same": x }, onlyOn: "a" });
  set("equal", { files: { "/same": x }, onlyOn: "a" });
  set("elsewhere", { files: { "/same": Content.text("y") }, onlyOn: "b" });
  expect(() => set("content", { files: { "/same": Content.text("z") } })).toThrow(
    'web/one wants something else at "/same"',
  );
  expect(() => set("mode", { files: { "/same": { content: x, mode: "600" } }, onlyOn: "a" })).toThrow(
    "wants something else",
  );
  expect(() => set("absent", { absent: ["/same"] })).toThrow("wants something else");
});

labTest("warns of an unknown key, of a private local file, and of an onDestroy that would not run", async (lab) => {
  const { stack, host } = newStack();
  lab.write("keys/id", "", 0o600);
  new RemoteFiles(stack, "set", {
    host,
    colour: "red",
    directories: { "/a": { source: lab.path("keys") }, "/b": { source: lab.path("keys"), mode: "600" } },
  } as never);
  const join = new RemoteCommand(stack, "join", { host, inline: ["a"], onDestroy: ["b"] });
  new RemoteCommand(stack, "unrelated", { host, inline: ["a"], onDestroy: ["b"] });
  const between = new DataResource(stack, "between", { dependsOn: [join] });
  new DataResource(stack, "record", { input: { id: between.id }, lifecycle: { createBeforeDestroy: true } });
  expect(warningsOf(stack)).toEqual(
    ["colour is not a prop", '"/a/id" is private', "web/record has createBeforeDestroy"].map((part) =>
      expect.stringContaining(part),
    ),
  );
});

labTest("a warning is printed once under plain Node.js, and left to the cdktf command under that", async (lab) => {
  const program = `const { App, TerraformStack } = require("cdktf"), { RemoteCommand, SshHost } = require("cdktf-provision");
    const app = new App({ outdir: ${JSON.stringify(lab.folder)} }), stack = new TerraformStack(app, "web");
    new RemoteCommand(stack, "run", { host: new SshHost(stack, "box", { address: "box" }), inline: ["./server &"] });
    app.synth();`;
  const warnings = async (env) =>
    (await attempt(process.execPath, ["-e", program], { cwd: ROOT, env })).output.match(/web\/run: .*ends in &/g);
  expect([await warnings({}), await warnings({ CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS: "true" })]).toEqual([
    [expect.any(String)],
    null,
  ]);
});

labTest("names a local name that is not UTF-8, and a member whose path is too long", async (lab) => {
  mkdirSync(lab.path("latin"));
  writeFileSync(Buffer.from(lab.path("latin/café"), "latin1"), "");
  expect(() => files({ directories: { "/a": { source: lab.path("latin") } } })).toThrow("is not UTF-8. Rename it");
  lab.write(`deep/${"n".repeat(200)}`, "");
  expect(() => files({ directories: { ["/long".repeat(780)]: { source: lab.path("deep") } } })).toThrow("is too long");
});

labTest("ten times the sets on a host make at most twelve times the output", async (lab) => {
  const bytesFor = (sets: number) => {
    const { folder } = new Project(lab).synth((stack) => {
      const host = new SshHost(stack, "box", { address: "box" });
      for (let set = 0; set < sets; set++) {
        const names = Array.from({ length: 100 }, (_, i) => [`/srv/${set}/${i}`, x]);
        new RemoteFiles(stack, `set${set}`, { host, delivery: Delivery.BUNDLE, files: Object.fromEntries(names) });
      }
    });
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).reduce(
      (sum, name) => sum + statSync(join(folder, name)).size,
      0,
    );
  };
  expect(bytesFor(50) / bytesFor(5)).toBeLessThan(12);
});

test("a fleet's steps are read through one local each, and a large fleet gets a warning", () => {
  const stackOf = (count: number) => {
    const { stack, host } = newStack({ count });
    for (let i = 0; i < 5; i++) new RemoteCommand(stack, `c${i}`, { host, inline: ["true"] });
    return stack;
  };
  expect([warningsOf(stackOf(100)), warningsOf(stackOf(101))]).toEqual([
    [],
    [expect.stringContaining("plan it slowly")],
  ]);
  expect(JSON.stringify(jsonOf(stackOf(2)).resource)).not.toMatch(/(null_resource|terraform_data)\.\w+\[count/);
});
