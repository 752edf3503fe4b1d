// A user's programs from release 0.3. Like the fixtures made from them, they are never edited.
import { Fn, TerraformCount, Token } from "cdktf";
import {
  Content,
  RemoteCommand,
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
  SshHost,
} from "cdktf-provision";

const log = (text: string) => `echo ${text} >>log`;
const hold = (name: string) => `while [ -e /run/hold ]; do echo holding ${name}; sleep 0.1; done`;
const removalPolicy = RemovalPolicy.DESTROY;

/** An own kind that keeps a version in a file of the login folder. */
const versionIn = (FILE: string, version: number) => ({
  environment: { FILE, VERSION: `${version}` },
  check: ['test "$(cat $FILE)" = $VERSION'],
  apply: ['cat $FILE >"$UNDO/old" || :', "echo $VERSION >$FILE", log("apply $FILE $VERSION")],
  undo: ['cp "$UNDO/old" $FILE', log("undo $FILE $VERSION")],
  remove: ["rm $FILE", log("remove $FILE $VERSION")],
});

/** Three lone steps, each of which waits half way while /run/hold is there. */
export const loneSteps = (login, version: number) => (stack) => {
  const common = { host: new SshHost(stack, "box", login), sudo: true };
  const own = versionIn("own", version);
  new RemoteResource(stack, "own", { ...common, ...own, apply: [...own.apply, hold("own")] });
  new RemoteFiles(stack, "set", {
    ...common,
    files: { "/home/deploy/conf": Content.text(`${version}\n`) },
    afterFiles: [log("reload $(cat conf)")],
    healthCheck: { inline: [hold("set")], timeout: "5m" },
  });
  new RemoteCommand(stack, "command", {
    ...common,
    inline: [log(`command ${version}`), hold("command")],
    undo: [log(`undo command ${version}`)],
  });
};

/** Steps that are removed when they leave the code: one alone, one as another user, and one in a sequence. */
export const removables = (login, ids: string[]) => (stack) => {
  const host = new SshHost(stack, "box", { ...login, removeOrphans: true });
  const sequence = new RemoteSequence(stack, "all", { host, sudo: true });
  new RemoteCommand(stack, "init", { host: sequence, inline: [log("init")] });
  const places = { lone: { host }, guests: { host, user: "guest" }, member: { host: sequence } };
  for (const id of ids) new RemoteResource(stack, id, { ...places[id], ...versionIn(id, 1), removalPolicy });
};

/** It waits in its hook while /run/hold is there. */
export const confirmed = (login, version: number) => (stack) => {
  const host = new RemoteSequence(stack, "all", {
    ...{ host: new SshHost(stack, "box", login), sudo: true, confirmLogin: { timeout: "5m" } },
    ...{ beforeChange: [log("drain")], afterChange: [log("enable")] },
  });
  new RemoteCommand(stack, "init", { host, inline: [log("init")] });
  new RemoteResource(stack, "own", { host, ...versionIn("own", version) });
  new RemoteFiles(stack, "set", {
    host,
    files: { "/home/deploy/conf": Content.text(`${version}\n`) },
    afterFiles: [hold("set"), log("reload $(cat conf)")],
  });
};

/** Two machines, which are two logins. The second is reached at a port of its own. */
export const lenientFleet =
  (login, version: number, secondPort = login.ssh.port) =>
  (stack) => {
    const count = TerraformCount.of(2);
    const user = Token.asString(Fn.element(["deploy", "guest"], count.index));
    const port = Token.asNumber(Fn.element([login.ssh.port, secondPort], count.index));
    const ssh = { ...login.ssh, user, port, timeout: "2s" };
    const host = new RemoteSequence(stack, "all", {
      ...{
        host: new SshHost(stack, "fleet", { ...login, count, identity: user, ssh }),
        batchSize: 1,
        maxUnreachable: 1,
      },
      ...{ beforeChange: [log("drain")], afterChange: [log("enable")] },
    });
    new RemoteCommand(stack, "init", { host, inline: [log("init")] });
    new RemoteResource(stack, "own", { host, ...versionIn("own", version) });
  };

/** The kinds that need no kernel of their own. Without a key for the repository, they have left the code. */
export const accountsAndPackages = (login, key?: Buffer) => (stack) => {
  const host = new SshHost(stack, "box", { ...login, removeOrphans: true });
  if (!key) return;
  const common = { host, sudo: true, removalPolicy, detectDrift: true };
  const group = new RemoteGroup(stack, "group", { ...common, name: "ops", gid: 2000 });
  new RemoteUser(stack, "user", { ...common, name: "web", uid: 2001, groups: [group.name] });
  new RemoteUser(stack, "found", { ...common, name: "guest", groups: [group.name] });
  const source = { name: "vendor", url: "file:/srv/vendor", key: Content.bytes(key), suite: "./" };
  const repository = new RemoteRepository(stack, "vendor", { ...common, ...source });
  new RemotePackages(stack, "packages", { ...common, dependsOn: [repository], install: ["tool", "found"] });
};

/** The kinds that do, as members. */
export const kernelAndService = (login, areInTheCode: boolean) => (stack) => {
  const box = new SshHost(stack, "box", { ...login, removeOrphans: true });
  const host = new RemoteSequence(stack, "all", { host: box, sudo: true, detectDrift: true });
  new RemoteReboot(stack, "reboot", { host });
  if (!areInTheCode) return;
  const common = { host, removalPolicy };
  new RemoteSysctl(stack, "kernel", { ...common, modules: ["br_netfilter"], settings: { "vm.swappiness": "7" } });
  new RemoteMount(stack, "disk", { ...common, device: "/dev/vdb", path: "/data", type: "ext4", format: true });
  new RemoteService(stack, "service", { ...common, name: "app", program: { command: ["sleep", "infinity"] } });
};
