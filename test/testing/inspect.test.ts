import { appendFileSync, cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { TerraformIterator, TerraformVariable } from "cdktf";
import * as library from "cdktf-provision";
import { inspect } from "cdktf-provision/testing";
import { Construct } from "constructs";
import { labTest } from "../support/needs";
import { run } from "../support/process";
import { jsonOf, newStack } from "../support/synth";
import { ROOT } from "../support/tools";

const { Content, Edit, RemoteFiles, RemoteResource, RemoteSequence, RemoteService, RemoteUser } = library;
const SHA256 = "a".repeat(64);

test("it gives each step in the order written, with its sequence, props, commands and files", () => {
  const { stack, host: box } = newStack();
  const port = new TerraformVariable(stack, "port", { type: "number" }).numberValue;
  const host = new RemoteSequence(stack, "deploy", {
    host: box,
    sudo: true,
    healthCheck: { inline: [`nc -z ::1 ${port}`] },
  });
  const role = new Construct(stack, "role");
  const user = new RemoteUser(stack, "account", { host, name: "web" });
  const pages = new RemoteFiles(role, "pages", {
    host,
    files: { "/srv/a": { content: Content.text("Hello\n"), owner: user.name } },
  });
  const program = { command: ["serve", "a b", `--port=${port}`], user: user.name };
  new RemoteService(stack, "service", { host, name: "web", program, restartOn: [pages] });
  const member = { sequence: "web/deploy", commands: [], files: {} };
  const common = { host: "web/deploy", sudo: true };
  expect(inspect(stack)).toStrictEqual([
    {
      ...{ path: "web/deploy", kind: "RemoteSequence", commands: ["nc -z ::1 ${var.port}"], files: {} },
      props: { host: "web/box", sudo: true, healthCheck: { inline: ["nc -z ::1 ${var.port}"] } },
    },
    { ...member, path: "web/account", kind: "RemoteUser", props: { ...common, name: "web" } },
    {
      ...member,
      path: "web/role/pages",
      kind: "RemoteFiles",
      props: common,
      files: { "/srv/a": { kind: "file", text: "Hello\n", owner: "web" } },
    },
    {
      ...{ ...member, path: "web/service", kind: "RemoteService", commands: ["serve 'a b' --port=${var.port}"] },
      props: {
        ...common,
        name: "web",
        program: { command: ["serve", "a b", "--port=${var.port}"], user: "web" },
        restartOn: ["web/role/pages"],
      },
    },
  ]);
  expect(inspect(role).map(({ path }) => path)).toEqual(["web/role/pages"]);
});

labTest("it shows every entry of a set and every sort of content, and nothing of a private file", async (lab) => {
  const { stack, host } = newStack();
  const names = new TerraformVariable(stack, "names", { type: "list(string)" }).listValue;
  const name = TerraformIterator.fromList(names);
  lab.write("site/bin/run", "run", 0o755);
  symlinkSync("bin/run", lab.path("site/start"));
  const local = (path: string) => expect.stringMatching(new RegExp(`^\\.\\./.*/${path}$`));
  const set = new RemoteFiles(stack, "set", {
    host,
    files: {
      "/key": Content.file(lab.write("key", "hunter2", 0o600)),
      "/bytes": Content.bytes(Uint8Array.of(0)),
      "/made": Content.template(lab.write("made", "${names}"), { names }),
      "/far": Content.url("https://me:hunter2@example.com/a", { sha256: SHA256 }),
    },
    directories: { "/srv/site": { source: lab.path("site"), purge: true } },
    links: { "/link": "site" },
    absent: ["/old"],
    edits: { "/conf": [Edit.setting("a", "1"), Edit.block("b", Content.text("x"))] },
    permissions: { "/data": { mode: "0700" } },
  }).addEach("each", name, { path: `/each/${name.key}`, content: Content.text(name.key), onChange: ["reload"] });
  const [{ files, commands }] = inspect(set);
  expect(commands).toEqual(["reload"]);
  expect(files).toStrictEqual({
    "/key": { kind: "file", private: true },
    "/bytes": { kind: "file", sha256: "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d" },
    "/made": { kind: "file", template: local("made"), variables: { names: "${var.names}" } },
    "/far": { kind: "file", url: "https://example.com/a", sha256: SHA256 },
    "/srv/site": { kind: "folder", source: local("site"), purge: true },
    "/srv/site/bin": { kind: "folder" },
    "/srv/site/bin/run": { kind: "file", text: "run", executable: true },
    "/srv/site/start": { kind: "link", target: "bin/run" },
    "/link": { kind: "link", target: "site" },
    "/old": { kind: "absent" },
    "/conf": {
      kind: "edits",
      edits: [
        { kind: "setting", key: "a", value: "1" },
        { kind: "block", name: "b", content: { text: "x" } },
      ],
    },
    "/data": { kind: "permissions", mode: "0700" },
    "/each/${each.key}": { kind: "each", text: "${each.key}", onChange: ["reload"] },
  });
});

test("it covers every kind of the public API, and a user's own, and leaves the JSON as it was", () => {
  class Zone extends RemoteResource {}
  const inline = ["true"];
  const propsByKind = {
    LocalCommand: { inline },
    RemoteCommand: { inline },
    RemoteFacts: {},
    RemoteFiles: {},
    RemoteCompose: { name: "a", file: Content.text("services: {}") },
    RemoteFirewall: { allow: [{ port: 443 }] },
    RemoteHostname: { name: "a" },
    RemoteRelease: { root: "/srv/a", version: "1", archive: Content.text("a") },
    RemoteSwap: { sizeMb: 1 },
    RemoteGroup: { name: "a" },
    RemoteMount: { device: "/dev/vdb", path: "/data", type: "ext4" },
    RemotePackages: { install: ["a"] },
    RemoteReboot: {},
    RemoteRepository: {
      name: "a",
      url: "https://example.com",
      key: Content.text("-----BEGIN PGP PUBLIC KEY BLOCK-----\n"),
    },
    RemoteResource: { check: inline, apply: inline },
    RemoteSequence: {},
    RemoteService: { name: "a" },
    RemoteSysctl: { settings: { "vm.swappiness": "1" } },
    RemoteUser: { name: "a" },
    RemoteValue: { path: "/a" },
  };
  const kinds = Object.keys(library)
    .filter((name) => /^(Remote|Local)/.test(name) && !["RemoteStep", "RemoteKind"].includes(name))
    .sort();
  const build = () => {
    const { stack, host } = newStack();
    for (const kind of kinds) new library[kind](stack, kind, { host, ...propsByKind[kind] });
    new Zone(stack, "zone", {
      host,
      check: ["look"],
      apply: Content.text("fix"),
      files: { zone: Content.text("UTC") },
    });
    return stack;
  };
  const stack = build();
  const steps = inspect(stack);
  expect(steps.map(({ kind }) => kind)).toEqual([...kinds, "Zone"]);
  expect(steps.at(-1)).toMatchObject({ commands: ["look", "fix"], files: { zone: { text: "UTC" } } });
  expect(JSON.parse(JSON.stringify(steps))).toEqual(steps);
  expect(jsonOf(stack)).toEqual(jsonOf(build()));
});

test("it refuses what is no construct", () => {
  expect(() => inspect("web" as never)).toThrow('inspect: it was given "web". Give an app');
});

const PROGRAM = `const { Testing, TerraformOutput, TerraformStack } = require("cdktf");
const { Content, RemoteCommand, RemoteFiles, SshHost } = require("./library/dist");
const stack = new TerraformStack(Testing.app(), "web");
const host = new SshHost(stack, "box", { address: "box", ssh: { privateKeyPath: "keys/id" }, preview: true });
const files = { "/a": Content.template(__dirname + "/site/a", { a: 1 }) };
const set = new RemoteFiles(stack, "set", { host, files, directories: { "/site": { source: __dirname + "/site" } } });
const script = __dirname + "/site/a";
new RemoteCommand(stack, "run", { host, script, healthCheck: { script }, triggers: { set: set.digest } });
new TerraformOutput(stack, "login", { value: host.sshCommand });
console.log(JSON.stringify([require("./library/dist/testing").inspect(stack), Testing.synth(stack)]));`;

labTest("a snapshot is the same in another checkout, and that of inspect with other scripts too", async (lab) => {
  const snapshotIn = async (checkout: string, addedToScripts = "") => {
    lab.write(`${checkout}/site/a`, "echo ${a}");
    mkdirSync(lab.path(checkout, "library"));
    for (const name of ["dist", "runtime"]) {
      cpSync(join(ROOT, name), lab.path(checkout, "library", name), { recursive: true });
    }
    symlinkSync(join(ROOT, "node_modules"), lab.path(checkout, "node_modules"));
    appendFileSync(lab.path(checkout, "library/runtime/common.sh"), addedToScripts);
    const env = { ...process.env, TMPDIR: lab.folder };
    return JSON.parse(await run("node", [lab.write(`${checkout}/main.js`, PROGRAM)], { cwd: lab.path(checkout), env }));
  };
  const [first, second, patched] = [
    await snapshotIn("a"),
    await snapshotIn("deep/er/b"),
    await snapshotIn("c", "true\n"),
  ];
  expect(second).toEqual(first);
  expect([patched[0], patched[1] === first[1]]).toEqual([first[0], false]);
});

test("the library's own tokens show by name, and not as they are computed", () => {
  const { stack, host } = newStack();
  const facts = new library.RemoteFacts(stack, "facts", { host });
  const { value } = new library.RemoteValue(stack, "token", { host, path: "/token" });
  const set = new RemoteFiles(stack, "set", { host, files: { "/a": Content.text(value) } });
  const inline = [facts.family, value, set.digest, facts.choose("family", { debian: "apt" })];
  expect(inspect(new library.RemoteCommand(stack, "use", { host, inline }))[0].commands).toEqual([
    "${web/facts.family}",
    "${web/token.value}",
    "${web/set.digest}",
    '${{debian = "apt"}[web/facts.family]}',
  ]);
});
