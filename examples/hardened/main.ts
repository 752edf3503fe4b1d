// From a Debian machine's root login to a hardened box: a user of its own, root shut out, a firewall, kernel settings and a disk.
import { App, Fn, TerraformStack, TerraformVariable } from "cdktf";
import {
  Content,
  RemoteFiles,
  RemoteFirewall,
  RemoteMount,
  RemotePackages,
  RemoteSequence,
  RemoteService,
  RemoteSysctl,
  RemoteUser,
  SshHost,
} from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "hardened");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const address = variable("address", "string").stringValue;
const user = variable("user", "string", "deploy").stringValue;
const keyPath = variable("key_path", "string", "~/.ssh/id_ed25519").stringValue;
const ssh = { port: variable("port", "number", 22).numberValue, privateKeyPath: keyPath };

// Root only makes the user. Without drift, preview or removeOrphans, this host never logs in again.
const root = new SshHost(stack, "root", { address, ssh: { ...ssh, user: "root" } });
const bootstrap = new RemoteSequence(stack, "bootstrap", { host: root });
new RemotePackages(stack, "sudo", { host: bootstrap, install: ["sudo"] });
new RemoteUser(stack, "account", {
  host: bootstrap,
  name: user,
  shell: "/bin/bash",
  authorizedKeys: [Fn.file(Fn.pathexpand(`${keyPath}.pub`))],
});
new RemoteFiles(stack, "sudoers", {
  host: bootstrap,
  files: { "/etc/sudoers.d/admin": { content: Content.text(`${user} ALL=(ALL) NOPASSWD: ALL\n`), mode: "0440" } },
  validate: ["visudo -cf /etc/sudoers.d/admin"],
});

// The rest changes the way in, so it stays only if that user can still log in afterwards.
const box = new SshHost(stack, "box", { address, ssh: { ...ssh, user }, dependsOn: [bootstrap] });
const host = new RemoteSequence(stack, "hardening", { host: box, sudo: true, detectDrift: true });

const logins = new RemoteFiles(stack, "logins", {
  host,
  files: {
    "/etc/ssh/sshd_config.d/00-hardening.conf": Content.text("PermitRootLogin no\nPasswordAuthentication no\n"),
  },
  validate: ["sshd -T | grep -ix 'permitrootlogin no'"],
});
new RemoteService(stack, "sshd", { host, name: "ssh", reloadOn: [logins] });

new RemotePackages(stack, "nftables", { host, install: ["nftables"] });
new RemoteFirewall(stack, "firewall", { host, allow: [{ port: 443 }] });

new RemoteSysctl(stack, "kernel", {
  host,
  settings: { "kernel.kptr_restrict": "2", "net.ipv4.conf.all.accept_redirects": "0" },
});
new RemoteMount(stack, "data", {
  host,
  device: variable("disk", "string", "/dev/vdb").stringValue,
  path: "/data",
  type: "ext4",
  format: true,
  options: ["nodev", "nosuid"],
});

app.synth();
