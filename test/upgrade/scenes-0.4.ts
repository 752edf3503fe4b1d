// A user's programs from release 0.4. Like the fixtures made from them, they are never edited.
import { Fn, TerraformCount, TerraformVariable, Token } from "cdktf";
import {
  Content,
  Edit,
  RemoteCommand,
  RemoteCompose,
  RemoteFiles,
  RemoteFirewall,
  RemoteHostname,
  RemoteRelease,
  RemoteSequence,
  RemoteService,
  RemoteSwap,
  RemovalPolicy,
  ServiceState,
  SshHost,
} from "cdktf-provision";
import { Note } from "./kind-0.4";

const log = (text: string) => `echo ${text} >>log`;

/**
 * A sequence on two machines, which are two logins, and a command that waits for it. Version 2 adds a migration. A machine
 * waits in its hook while it has the file `hold`, and is unwell on the version that its file `bad` names.
 */
export const rollout =
  (login, version: number, props = {}) =>
  (stack) => {
    const count = TerraformCount.of(2);
    const user = Token.asString(Fn.element(["deploy", "guest"], count.index));
    const machines = new SshHost(stack, "fleet", { ...login, count, identity: user, ssh: { ...login.ssh, user } });
    const host = new RemoteSequence(stack, "web", {
      ...{ host: machines, label: `v${version}`, beforeChange: [log("drain")], afterChange: [log("enable")] },
      healthCheck: { inline: ["! cmp -s conf bad"], timeout: "1ms", stableFor: "0s" },
      ...props,
    });
    for (const key of ["first", "second"].slice(0, version)) {
      new RemoteCommand(stack, key, { host, once: key, inline: [log(`migrate ${key}`)] });
    }
    new Note(stack, "note", { host, file: `/home/${user}/note`, text: `${version}` });
    new RemoteFiles(stack, "set", {
      host,
      files: { [`/home/${user}/conf`]: Content.text(`${version}\n`) },
      afterFiles: [log("reload $(cat conf)"), "while [ -e hold ]; do echo holding; sleep 0.1; done"],
    });
    new RemoteCommand(stack, "after", { host: machines, dependsOn: [host], inline: [log(`after ${version}`)] });
  };

export const DOWNLOADS = { "install.sh": "#!/bin/sh\necho install >>log\n", tool: "tool\n" };
export const TOKEN = "not a real token";

function serverIn(stack, login) {
  const box = new SshHost(stack, "box", { ...login, removeOrphans: true });
  const healthCheck = { inline: ["test ! -e /srv/note || ! grep -qx 3 /srv/note"], timeout: "1ms", stableFor: "0s" };
  return new RemoteSequence(stack, "all", { host: box, sudo: true, detectDrift: true, healthCheck });
}

/** Each kind that is one script. Version 3 is unwell, and in version 0 they have left the code. */
export const scriptedKinds = (login, registry, version: number) => (stack) => {
  const host = serverIn(stack, login);
  new RemoteCommand(stack, "init", { host, inline: [log("init")] });
  if (!version) return;
  const common = { host, removalPolicy: RemovalPolicy.DESTROY };
  new RemoteHostname(stack, "name", { ...common, name: `web-${version}` });
  new RemoteSwap(stack, "swap", { ...common, path: "/srv/swap", sizeMb: version });
  new RemoteFirewall(stack, "firewall", { ...common, allow: [{ port: 8000 + version }] });
  new RemoteRelease(stack, "release", {
    ...{ ...common, root: "/srv/app", version: `${version}`, source: `${__dirname}/app-0.4`, shared: ["data"] },
    build: [`echo ${version} >built`, `echo ${version} >>data/builds`],
  });
  const file = Content.json({ services: { web: { image: `${registry.server}/web:${version}` } } });
  new RemoteCompose(stack, "compose", { ...common, name: "shop", file, registries: [registry] });
  new Note(stack, "note", { ...common, file: "/srv/note", text: `${version}` });
};

/** Version 2 has another secret, and no edits. */
export const filesAndDownloads = (lab, login, download, version: number) => (stack) => {
  const host = serverIn(stack, login);
  const variable = (name: string, value: string) =>
    new TerraformVariable(stack, name, { default: value, sensitive: true }).stringValue;
  const headers = { Authorization: `Bearer ${variable("token", TOKEN)}` };
  const edits = [Edit.line("mode = ours", { replacing: "^mode" }), Edit.line("added"), Edit.setting("port", "80")];
  new RemoteFiles(stack, "set", {
    host,
    files: {
      "/srv/secret": Content.text(variable("secret", `secret ${version}\n`)),
      "/srv/tool": download("tool", headers),
    },
    directories: {
      "/srv/site": { source: lab.path("site") },
      "/srv/linked": { source: lab.path("linked"), keepLinks: true },
    },
    edits: version === 1 ? { "/srv/settings": edits } : {},
    afterFiles: [log("reload")],
  });
  new RemoteCommand(stack, "installer", { host, script: download("install.sh", headers) });
};

/** A job on a schedule, and one that something else starts. */
export const jobs = (login, areInTheCode: boolean) => (stack) => {
  const host = new SshHost(stack, "box", { ...login, removeOrphans: true });
  if (!areInTheCode) return;
  const common = { host, sudo: true, detectDrift: true, removalPolicy: RemovalPolicy.DESTROY };
  const program = { command: ["true"] };
  new RemoteService(stack, "backup", { ...common, name: "backup", program, schedule: "yearly" });
  new RemoteService(stack, "job", { ...common, name: "job", program, state: ServiceState.UNMANAGED });
};
