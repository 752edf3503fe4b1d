// A Python application from git, in a virtualenv behind nginx, with a migration, a nightly job and a firewall.
// Push the folder app/ to a repository of your own. To deploy, give its next `commit`.
import { App, TerraformStack, TerraformVariable } from "cdktf";
import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemoteFirewall,
  RemotePackages,
  RemoteRelease,
  RemoteSequence,
  RemoteService,
  RemoteUser,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "python-app");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const commit = variable("commit", "string").stringValue;

const box = new SshHost(stack, "box", {
  address: variable("address", "string").stringValue,
  ssh: {
    user: variable("user", "string").stringValue,
    port: variable("port", "number", 22).numberValue,
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
  removeOrphans: true,
});
const host = new RemoteSequence(stack, "deploy", {
  host: box,
  sudo: true,
  detectDrift: true,
  healthCheck: { inline: ["curl -fsS localhost/"] },
});
const removable = { host, removalPolicy: RemovalPolicy.DESTROY };

new RemotePackages(stack, "packages", { ...removable, install: ["curl", "git", "nftables", "nginx", "python3-venv"] });
new RemoteFirewall(stack, "firewall", { ...removable, allow: [{ port: 80 }] });
const { name: user } = new RemoteUser(stack, "account", { ...removable, name: "notes", system: true });

const release = new RemoteRelease(stack, "release", {
  ...removable,
  root: "/srv/notes",
  version: commit,
  git: { url: variable("repository_url", "string").stringValue, commit },
  user,
  shared: ["data"],
  build: ["python3 -m venv .venv", ".venv/bin/pip install --no-cache-dir -r requirements.txt"],
});
const inRelease = { user, workingDirectory: release.current };
const python = `${release.current}/.venv/bin/python`;

new RemoteCommand(stack, "migrate", { host, ...inRelease, inline: [".venv/bin/python migrate.py"], runOn: [release] });
new RemoteService(stack, "web", {
  ...removable,
  name: "notes",
  program: { ...inRelease, command: [python, "serve.py"] },
  restartOn: [release],
});
new RemoteService(stack, "backup", {
  ...removable,
  name: "notes-backup",
  program: { ...inRelease, command: [python, "backup.py"] },
  schedule: "03:00",
});

const site = new RemoteFiles(stack, "site", {
  host,
  files: { "/etc/nginx/conf.d/notes.conf": Content.file(`${__dirname}/nginx.conf`) },
  absent: ["/etc/nginx/sites-enabled/default"],
});
new RemoteService(stack, "nginx", { ...removable, name: "nginx", reloadOn: [site] });

app.synth();
