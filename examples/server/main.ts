// A Debian server: nginx in front of an app, which runs as its own user under systemd.
import { readdirSync } from "node:fs";
import { App, TerraformStack, TerraformVariable } from "cdktf";
import {
  Content,
  RemoteFiles,
  RemotePackages,
  RemoteSequence,
  RemoteService,
  RemoteUser,
  SshHost,
} from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "server");

const address = new TerraformVariable(stack, "address", { type: "string" });
const port = new TerraformVariable(stack, "port", { type: "number", default: 22 });
const user = new TerraformVariable(stack, "user", { type: "string" });
const keyPath = new TerraformVariable(stack, "key_path", { type: "string", default: "~/.ssh/id_ed25519" });

const box = new SshHost(stack, "box", {
  address: address.stringValue,
  ssh: {
    user: user.stringValue,
    port: port.numberValue,
    privateKeyPath: keyPath.stringValue,
  },
  removeOrphans: true,
  preview: true,
});

// The machine changes whole or not at all.
const host = new RemoteSequence(stack, "server", {
  host: box,
  sudo: true,
  detectDrift: true,
  // For a moment after a reload, the old workers still answer.
  healthCheck: { inline: ["curl -fsS localhost"], timeout: "15s" },
});

new RemotePackages(stack, "nginx", { host, install: ["nginx", "curl"] });
const account = new RemoteUser(stack, "account", { host, name: "app", system: true, shell: "/usr/sbin/nologin" });

const program = new RemoteFiles(stack, "program", {
  host,
  files: { "/opt/app/server.pl": Content.file(`${__dirname}/server.pl`) },
  directories: { "/var/lib/app": { owner: account.name, folderMode: "0750" } },
});
new RemoteService(stack, "service", {
  host,
  name: "app",
  unit: Content.file(`${__dirname}/app.service`),
  restartOn: [program],
});

const sites = new RemoteFiles(stack, "sites", {
  host,
  absent: ["/etc/nginx/sites-enabled/default"],
  validate: ["nginx -t"],
  afterFiles: ["systemctl reload nginx"],
});
for (const name of readdirSync(`${__dirname}/sites`)) {
  sites.addFile(`/etc/nginx/sites-available/${name}`, Content.file(`${__dirname}/sites/${name}`));
  sites.addLink(`/etc/nginx/sites-enabled/${name}`, `../sites-available/${name}`);
}

app.synth();
