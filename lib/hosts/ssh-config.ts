import { resolve } from "node:path";
import { Lazy, TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { within } from "../errors";
import type { BastionOptions, SshCredentials, SshOptions } from "../provisioners/ssh-options";
import { replaced, wordIfNeeded } from "../shell/quote";
import { call } from "../terraform/functions";
import { Repetition } from "../terraform/repetition";
import { literal, type Piece, Text, text } from "../terraform/text";
import { type Host, isHost, loginOf } from "./host";

/**
 * The text of an `ssh_config` for every host with `ssh` in a stack or construct, for a `TerraformOutput`. A host is named
 * by its path in the stack, and a member of a fleet by that and its key: `web-0`.
 */
export function sshConfig(scope: IConstruct): string {
  const produce = (): string => {
    const hosts = scope.node.findAll().filter((child) => isHost(child) && child.ssh) as Host[];
    return Text.join(hosts.map((host) => within(host, () => sectionsOf(host)))).argument;
  };
  return Lazy.stringValue({ produce });
}

export function sshCommandOf(host: Host): Text {
  const ssh = loginOf(host);
  const proxy = proxyCommand(ssh);
  return commandLine(host.address, ssh, proxy ? ["-o", wordIfNeeded(text`ProxyCommand=${proxy}`)] : []);
}

function commandLine(address: string, login: SshCredentials, options: Piece[]): Text {
  const { user = "root", port, privateKeyPath } = login;
  const key = privateKeyPath === undefined ? [] : ["-i", wordIfNeeded(keyPath(privateKeyPath))];
  const portOption = port === undefined ? [] : ["-p", Text.of(port, "ssh.port")];
  const target = wordIfNeeded(text`${Text.of(user, "ssh.user")}@${Text.of(address, "address")}`);
  return Text.join(["ssh", ...key, ...portOption, ...options, target], " ");
}

/** `-J` would not use the bastion's key. */
function proxyCommand(ssh: SshOptions): Text | undefined {
  if (!ssh.bastion) return undefined;
  const bastion: BastionOptions = { user: ssh.user, privateKeyPath: ssh.privateKeyPath, ...ssh.bastion };
  return text`${withoutPercentTokens(commandLine(bastion.address, bastion, []))} -W '[%h]:%p'`;
}

/** People run these from any folder. */
function keyPath(path: string): Text {
  const known = literal(path);
  return Text.of(known === undefined || known.startsWith("~") ? path : resolve(known), "privateKeyPath");
}

function sectionsOf(host: Host): Text {
  const ssh = loginOf(host);
  const repetition = Repetition.of(host);
  const path = host.node.path.slice(TerraformStack.of(host).node.path.length + 1).replace(/[^\w.-]+/g, "-");
  const name = repetition.key ? text`${path}-${call("replace", repetition.key, "/[^\\w.-]+/", "-")}` : path;
  const proxy = proxyCommand(ssh);
  const lines = [
    text`Host ${name}`,
    text`  HostName ${Text.of(host.address, "address")}`,
    text`  User ${quoted(Text.of(ssh.user ?? "root", "ssh.user"))}`,
    text`  Port ${Text.of(ssh.port ?? 22, "ssh.port")}`,
    ...(ssh.privateKeyPath === undefined
      ? []
      : [text`  IdentityFile ${quoted(withoutPercentTokens(keyPath(ssh.privateKeyPath)))}`]),
    ...(proxy ? [text`  ProxyCommand ${proxy}`] : []),
  ];
  return text`${call("join", "", repetition.list(text`${Text.join(lines, "\n")}\n\n`.expression))}`;
}

function quoted(value: Text): Text {
  return text`"${replaced(replaced(value, "\\", "\\\\"), '"', '\\"')}"`;
}

function withoutPercentTokens(value: Text): Text {
  return replaced(value, "%", "%%");
}
