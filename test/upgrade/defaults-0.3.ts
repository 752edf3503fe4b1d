// A user's program from release 0.3, which relies on its defaults. Like the fixture made from it, it is never edited.
import { mkdirSync, symlinkSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { Content, Edit, RemoteCommand, RemoteFiles, RemoteSequence, RemoteUser, SshHost } from "cdktf-provision";

const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

export function localFiles(lab) {
  lab.write("site/private", "private", 0o600);
  mkdirSync(lab.path("site/bin"));
  symlinkSync("../private", lab.path("site/bin/link"));
}

/** Version 2 has another secret, and neither the line nor the user. */
export const withDefaults = (lab, login, version: number) => (stack) => {
  const box = new SshHost(stack, "box", { ...login, ssh: { ...login.ssh, client: undefined } });
  const host = new RemoteSequence(stack, "all", { host: box, sudo: true });
  const secret = new TerraformVariable(stack, "secret", { default: `secret ${version}`, sensitive: true });
  const set = new RemoteFiles(stack, "set", {
    host,
    files: { "/srv/app/secret": Content.text(secret.stringValue) },
    directories: { "/srv/app/site": { source: lab.path("site") } },
    edits: version === 1 ? { "/srv/rules": [Edit.line("a line")] } : {},
    afterFiles: ["echo reload >>/run/log"],
  });
  new RemoteCommand(stack, "init", { host, inline: ["echo init >>/run/log"] });
  new RemoteCommand(stack, "deploy", { host, triggers: { set: set.digest }, inline: ["echo deploy >>/run/log"] });
  if (version === 1) new RemoteUser(stack, "alice", { host, name: "alice", groups: ["guest"], authorizedKeys: [KEY] });
};
