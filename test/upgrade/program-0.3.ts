// A user's programs from release 0.3, with each thing that it added. Like the fixtures made from them, they are never edited.
import { DataResource, Fn, TerraformCount, TerraformVariable, Token } from "cdktf";
import {
  CloudInit,
  Content,
  Delivery,
  Edit,
  RemoteCommand,
  RemoteFacts,
  RemoteFiles,
  RemoteGroup,
  RemoteMount,
  RemotePackages,
  RemoteReboot,
  RemoteRepository,
  RemoteResource,
  RemoteSequence,
  RemoteService,
  RemoteSysctl,
  RemoteUser,
  RemovalPolicy,
  ServiceState,
  SshClient,
  SshHost,
} from "cdktf-provision";
import { Construct } from "constructs";

const ssh = { client: SshClient.OPENSSH, user: "deploy", port: 22, privateKeyPath: "~/key" };
const download = Content.url("https://example.com/tool", { sha256: "a".repeat(64) });
const KEY = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA\n-----END PGP PUBLIC KEY BLOCK-----\n";

/** Only its triggers are recorded. Each step is there twice: alone, and as a member. */
export function everything(stack) {
  const word = new TerraformVariable(stack, "word", { default: "word" }).stringValue;
  const machines = new SshHost(stack, "fleet", { address: "127.0.0.1", ssh, count: 2, removeOrphans: true });
  const sequence = new RemoteSequence(stack, "sequence", {
    ...{
      host: machines,
      sudo: true,
      batchSize: 1,
      startTogether: true,
      maxUnreachable: 1,
      confirmLogin: { timeout: "2m" },
    },
    ...{ beforeChange: ["drain"], afterChange: ["enable"], healthCheck: { inline: ["well"] } },
  });
  new RemoteFacts(stack, "facts", { host: sequence, triggers: { word } });
  const files = { "/opt/tool": download, "/var/seed": { content: Content.text(word), ifMissing: true } };
  const cloudInit = new CloudInit({
    files,
    permissions: { "/etc/shadow": { mode: "0640" } },
    absent: [{ path: "/opt/old", recursive: true }],
  });
  new DataResource(stack, "user_data", { triggersReplace: { bytes: cloudInit.userDataBase64() } });

  for (const [id, host] of Object.entries({ lone: machines, members: sequence })) {
    const scope = new Construct(stack, id);
    const common = { host, sudo: true };
    const removable = { ...common, removalPolicy: RemovalPolicy.DESTROY, onlyIf: ["true"] };
    const group = new RemoteGroup(scope, "group", { ...removable, name: "ops", gid: 2000, system: true });
    const user = new RemoteUser(scope, "user", {
      ...{ ...common, name: "web", uid: 2001, primaryGroup: group.name, comment: "Wéb", passwordHash: "*" },
      ...{ authorizedKeys: ["ssh-ed25519 AAAA"], exclusiveKeys: true },
    });
    new RemoteUser(scope, "former", { ...common, name: "former", absent: true });
    const set = new RemoteFiles(scope, "set", {
      ...{ ...common, delivery: Delivery.BUNDLE, confirmLogin: id === "lone", files },
      directories: { "/opt/app": { archive: download, strip: 1, purge: true } },
      permissions: { "/srv/data": { owner: user.name, recursive: true } },
      absent: [{ path: "/opt/old", recursive: true }],
      edits: {
        "/etc/a": [Edit.line("a", { before: "^b" }), Edit.block("b", Content.text(word), { after: "^c" })],
        "/etc/b": [Edit.removeLines({ matching: "^d" }), Edit.replace({ matching: "e+", by: "f" })],
        "/etc/c": { create: true, edits: [Edit.setting("port", word, { section: "server" })] },
      },
    });
    new RemoteRepository(scope, "vendor", {
      ...removable,
      name: "vendor",
      url: "https://example.com",
      key: Content.text(KEY),
      suite: "stable",
    });
    new RemotePackages(scope, "packages", {
      ...{ ...common, install: ["tool", "/opt/local.deb"], remove: ["old"], recommends: false, hold: true },
      ...{ startServices: false, answers: ["tool tool/mode select fast"], purgeConfig: true },
    });
    new RemotePackages(scope, "patch", { ...common, upgrade: true, triggers: { word } });
    const program = {
      command: ["/opt/app/run", word],
      user: user.name,
      environment: { A: "b" },
      workingDirectory: "/opt",
    };
    new RemoteService(scope, "app", { ...removable, name: "app", program, restartOn: [user], reloadOn: [set] });
    new RemoteService(scope, "cups", { ...common, name: "cups", state: ServiceState.STOPPED, enabled: true });
    new RemoteSysctl(scope, "kernel", { ...common, modules: ["loop"], settings: { "vm.swappiness": "1" } });
    new RemoteMount(scope, "disk", {
      ...common,
      device: "/dev/vdb",
      path: "/data",
      type: "ext4",
      format: true,
      options: ["noatime"],
    });
    new RemoteResource(scope, "own", {
      ...{ ...removable, check: ["a"], apply: ["b"], undo: ["c"], remove: ["d"], user: "web", lock: "own" },
      ...{ environment: { WORD: word }, files: { note: Content.text("note") }, healthCheck: { inline: ["e"] } },
    });
    new RemoteCommand(scope, "command", { ...common, inline: ["a"], undo: ["b"], runOn: [set], onlyOn: 0 });
    new RemoteReboot(scope, "reboot", { ...common, triggers: { set: set.digest } });
  }
}

/** A sequence on two machines, which are two logins. It waits in its last member while /run/hold is there. */
export const deploy = (login, version: number) => (stack) => {
  const count = TerraformCount.of(2);
  const user = Token.asString(Fn.element(["deploy", "guest"], count.index));
  const machines = new SshHost(stack, "fleet", { ...login, count, identity: user, ssh: { ...login.ssh, user } });
  const log = (text: string) => `echo ${text} >>log`;
  const host = new RemoteSequence(stack, "all", {
    ...{ host: machines, batchSize: 1, beforeChange: [log("drain")], afterChange: [log("enable")] },
    healthCheck: { inline: [log("healthy")] },
  });
  new RemoteCommand(stack, "init", { host, inline: [log("init")] });
  const home = `/home/${user}`;
  new RemoteFiles(stack, "set", {
    host,
    files: { [`${home}/conf/main`]: Content.text(`${version}`), [`${home}/conf/only-in-${version}`]: Content.text("") },
    afterFiles: [log("reload $(cat conf/main)")],
  });
  new RemoteResource(stack, "own", {
    host,
    environment: { VERSION: `${version}` },
    check: ['test "$(cat own)" = $VERSION'],
    apply: ['cat own >"$UNDO/own" || :', "echo $VERSION >own"],
    undo: ['cp "$UNDO/own" own', log("undo $VERSION")],
  });
  new RemoteCommand(stack, "last", {
    host,
    inline: [`: ${version}`, "while [ -e /run/hold ]; do echo holding; sleep 0.1; done"],
  });
};
