// A user's programs from release 0.4, with each thing that it added. Like the fixtures made from them, they are never edited.
import { mkdirSync, symlinkSync } from "node:fs";
import { TerraformCount, TerraformIterator, TerraformVariable, Token } from "cdktf";
import {
  Content,
  Delivery,
  Edit,
  RemoteCommand,
  RemoteCompose,
  RemoteFiles,
  RemoteFirewall,
  RemoteGroup,
  RemoteHostname,
  RemoteKind,
  RemoteMount,
  RemotePackages,
  RemoteRelease,
  RemoteRepository,
  RemoteResource,
  RemoteSequence,
  RemoteService,
  RemoteSwap,
  RemoteSysctl,
  RemoteUser,
  RemovalPolicy,
  ServiceState,
  SshHost,
  UndoScope,
} from "cdktf-provision";
import { Construct } from "constructs";
import { Note } from "./kind-0.4";

const ssh = { user: "deploy", port: 22, privateKeyPath: "~/key" };
const KEY = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA\n-----END PGP PUBLIC KEY BLOCK-----\n";

export function localFiles(lab) {
  lab.write("site/index.html", "Hello\n");
  lab.write("site/private", "private\n", 0o600);
  mkdirSync(lab.path("site/links"));
  symlinkSync("../index.html", lab.path("site/links/inside"));
  lab.write("linked/file", "file\n");
  symlinkSync("/etc/passwd", lab.path("linked/outside"));
}

/** Only its triggers are recorded. Most steps are there twice: alone, and as a member. */
export const everything = (lab) => (stack) => {
  const word = new TerraformVariable(stack, "word", { default: "word" }).stringValue;
  const secret = new TerraformVariable(stack, "secret", { default: "secret", sensitive: true }).stringValue;
  const canaries = new TerraformVariable(stack, "canaries", { type: "list(string)", default: Token.nullValue() });
  const headers = { Authorization: `Bearer ${secret}` };
  const download = Content.url("https://example.com/tool", { sha256: "a".repeat(64), headers });
  const healthCheck = { inline: ["well"], stableFor: "5s" };

  const machine = TerraformIterator.fromMap({ a: "127.0.0.1", b: "127.0.0.2" });
  const address = Token.asString(machine.value);
  const machines = new SshHost(stack, "fleet", { forEach: machine, address, ssh, removeOrphans: true });
  const sequence = new RemoteSequence(stack, "sequence", {
    ...{ host: machines, sudo: true, healthCheck, beforeChange: ["drain"], afterChange: ["enable"] },
    ...{ undoScope: UndoScope.FLEET, rollOutTo: canaries.listValue, label: word },
  });

  const counted = new SshHost(stack, "counted", { address: "127.0.0.3", ssh, count: TerraformCount.of(1) });
  const asItIs = new RemoteSequence(stack, "as_it_is", { host: counted, undoScope: UndoScope.NOTHING });
  new RemoteCommand(stack, "try", { host: asItIs, inline: ["try"] });
  new RemoteCommand(stack, "once_by_token", {
    host: new SshHost(stack, "box", { address: "127.0.0.4", ssh }),
    once: word,
    inline: ["seed"],
  });

  new RemoteHostname(stack, "lone_name", { host: counted, sudo: true, name: word, triggers: { word } });
  new RemoteHostname(stack, "member_name", { host: sequence, name: `web-${machines.key}` });

  for (const [id, host] of Object.entries({ lone: machines, members: sequence })) {
    const scope = new Construct(stack, id);
    const common = { host, sudo: true };
    const triggered = { ...common, triggers: { word } };
    const removable = { ...triggered, removalPolicy: RemovalPolicy.DESTROY };

    const set = new RemoteFiles(scope, "set", {
      ...{ ...triggered, healthCheck, delivery: id === "lone" ? Delivery.PER_FILE : Delivery.BUNDLE },
      files: {
        "/opt/tool": download,
        "/etc/secret": Content.text(secret),
        "/etc/private": Content.file(lab.path("site/private")),
        "/etc/public": { content: Content.text("public"), mode: "0644" },
      },
      directories: {
        "/srv/site": { source: lab.path("site") },
        "/srv/linked": { source: lab.path("linked"), keepLinks: true },
        "/srv/unpacked": { archive: download, keepLinks: true },
      },
      edits: { "/etc/a": [Edit.line("a", { replacing: "^b" }), Edit.setting("port", word)] },
    });
    new RemoteCommand(scope, "installer", { ...common, script: download });
    new RemoteCommand(scope, "follower", { ...triggered, inline: ["a"], runOn: [set] });
    new RemoteCommand(scope, "migrate", { ...common, once: `migration of ${id}`, inline: ["b"], unless: ["c"] });
    new RemoteResource(scope, "own", { ...triggered, check: ["a"], apply: download });
    new Note(scope, "note", { ...removable, file: `/etc/${id}`, text: word });
    new KindOfAnyInputs(scope, "inputs", common, {
      settings: { TEXT: word, NUMBER: 1, LIST: ["a", word] },
      secrets: { SECRET: secret },
      files: { file: Content.text("file") },
      folders: { site: { source: lab.path("site") } },
      commands: { build: { inline: ["make"] } },
      follows: { restartOn: [set] },
    });

    const release = { ...removable, version: word, user: "app", shared: ["data"], keep: 2, build: ["make"] };
    const git = { url: "https://example.com/app.git", commit: "b".repeat(40) };
    new RemoteRelease(scope, "from_source", { ...release, root: `/srv/${id}/a`, source: lab.path("site") });
    new RemoteRelease(scope, "from_archive", { ...release, root: `/srv/${id}/b`, archive: download, strip: 1 });
    new RemoteRelease(scope, "from_git", { ...release, root: `/srv/${id}/c`, git, environment: { A: secret } });
    new RemoteCompose(scope, "compose", {
      ...{ ...removable, name: id, file: Content.yaml({ services: { web: { image: "web" } } }), restartOn: [set] },
      ...{ environment: { A: secret }, registries: [{ server: "example.com", user: "deploy", password: secret }] },
    });
    new RemoteFirewall(scope, "firewall", {
      ...removable,
      allow: [{ port: 443 }, { port: 8000, toPort: 8009, protocol: "udp", from: ["192.0.2.0/24"] }],
    });
    new RemoteSwap(scope, "swap", { ...removable, sizeMb: 64, path: `/swap-${id}` });

    const program = { command: ["/opt/tool", word] };
    new RemoteService(scope, "backup", { ...triggered, name: "backup", program, schedule: "daily" });
    new RemoteService(scope, "job", { ...common, name: "job", program, state: ServiceState.UNMANAGED });
    new RemoteGroup(scope, "group", { ...triggered, name: "ops" });
    new RemoteUser(scope, "user", { ...triggered, name: "web", confirmLogin: true });
    new RemotePackages(scope, "packages", { ...triggered, install: ["tool"] });
    const source = { name: "vendor", url: "https://example.com", key: Content.text(KEY), suite: "stable" };
    new RemoteRepository(scope, "vendor", { ...triggered, ...source });
    new RemoteSysctl(scope, "kernel", { ...triggered, settings: { "vm.swappiness": "1" } });
    const disk = { device: "/dev/vdb", path: "/data", type: "ext4", format: true, blankSerial: "vol1" };
    new RemoteMount(scope, "disk", { ...triggered, ...disk });
  }
};

class KindOfAnyInputs extends RemoteKind {
  constructor(scope, id, props, inputs) {
    const script = Content.text("check() { :; }\napply() { :; }\n");
    super(scope, id, props, { script, revision: "1", props: {}, inputs: () => inputs });
  }
}

/** The body of a `ModuleStack`, whose calls share a machine. */
export const siteModule = (login) => (stack) => {
  const [name, text] = ["name", "text"].map((id) => new TerraformVariable(stack, id, { type: "string" }).stringValue);
  const box = new SshHost(stack, "box", { ...login, removeOrphans: true });
  const host = new RemoteSequence(stack, "deploy", { host: box });
  new RemoteFiles(stack, "page", { host, files: { [`/home/deploy/${name}.html`]: Content.text(text) } });
  new Note(stack, "note", { host: box, file: `/home/deploy/${name}.txt`, text, removalPolicy: RemovalPolicy.DESTROY });
};

export const callsOfSite = (sites: Record<string, string>) => `module "site" {
  source   = "./cdktf.out/stacks/site"
  for_each = ${JSON.stringify(sites)}
  name     = each.key
  text     = each.value
}`;
