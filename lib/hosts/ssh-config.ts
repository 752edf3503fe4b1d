import { Lazy, TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { within } from "../errors";
import { applyTimePath } from "../provisioners/ssh-block";
import { isBuiltIn, type SshOptions } from "../provisioners/ssh-options";
import { replaced, wordIfNeeded } from "../shell/quote";
import { call } from "../terraform/functions";
import { Repetition } from "../terraform/repetition";
import { literal, type Piece, Text, text } from "../terraform/text";
import { type Host, isHost, loginOf, realHost } from "./host";

/**
 * The text of an `ssh_config` for every host with `ssh` in a stack or construct, for a `TerraformOutput`. A host is named
 * by its path in the stack, and a machine of a fleet by that and its key: `web-0`.
 *
 * Save the output to a file, and run `ssh -F FILE web-0`. Like `sshCommand`, it has the user, port, key path, bastion,
 * `configFile` and `options`, but no key that is given as text, certificate, host key or HTTP proxy. Where `address` is
 * an alias of your own, log in by that.
 *
 * @example
 * ```ts
 * new TerraformOutput(stack, "ssh_config", { value: sshConfig(stack) });
 * ```
 */
export function sshConfig(scope: IConstruct): string {
  const produce = (): string => {
    const hosts = scope.node
      .findAll()
      .filter((child) => isHost(child) && child.ssh && realHost(child) === child) as Host[];
    const files = new Set(hosts.flatMap(({ ssh }) => ssh?.configFile ?? []));
    const includes = [...files].map((file) => text`Match all\n  Include ${quoted(keyPath(file))}\n`);
    return Text.join([...hosts.map((host) => within(host, () => sectionsOf(host))), ...includes]).argument;
  };
  return Lazy.stringValue({ produce });
}

export function sshCommandOf(host: Host): Text {
  const ssh = loginOf(host);
  const proxy = proxyCommand(ssh);
  const options = [...(proxy ? [text`ProxyCommand=${proxy}`] : []), ...optionLines(ssh, "=")];
  return commandLine(host.address, ssh, [
    ...configOption(ssh),
    ...options.flatMap((option) => ["-o", wordIfNeeded(option)]),
  ]);
}

function configOption({ configFile }: SshOptions): Piece[] {
  return configFile == null ? [] : ["-F", wordIfNeeded(keyPath(configFile))];
}

function optionLines({ options }: SshOptions, separator: string): Text[] {
  return Object.entries(options ?? {}).map(
    ([keyword, value]) => text`${keyword}${separator}${Text.of(value, keyword)}`,
  );
}

/** With OpenSSH, a user that is not given may come from the configuration. */
function userOf(ssh: SshOptions): string | undefined {
  return ssh.user ?? (isBuiltIn(ssh) ? "root" : undefined);
}

function commandLine(address: string, login: SshOptions, options: Piece[]): Text {
  const { port, privateKeyPath } = login;
  const user = userOf(login);
  const key = privateKeyPath === undefined ? [] : ["-i", wordIfNeeded(keyPath(privateKeyPath))];
  const portOption = port === undefined ? [] : ["-p", Text.of(port, "ssh.port")];
  const target = wordIfNeeded(
    text`${user === undefined ? "" : text`${Text.of(user, "ssh.user")}@`}${Text.of(address, "address")}`,
  );
  return Text.join(["ssh", ...key, ...portOption, ...options, target], " ");
}

/** `-J` would not use the bastion's key. */
function proxyCommand(ssh: SshOptions): Text | undefined {
  if (!ssh.bastion) return undefined;
  const bastion = { client: ssh.client, user: ssh.user, privateKeyPath: ssh.privateKeyPath, ...ssh.bastion };
  return text`${withoutPercentTokens(commandLine(bastion.address, bastion, configOption(ssh)))} -W '[%h]:%p'`;
}

/** People run these from any folder. */
function keyPath(path: string): Text {
  const given = applyTimePath(path);
  const isRelative = literal(path) !== undefined && given.known === undefined;
  return isRelative ? text`${call("abspath", given.expression)}` : given;
}

function sectionsOf(host: Host): Text {
  const ssh = loginOf(host);
  const repetition = Repetition.of(host);
  const path = host.node.path.slice(TerraformStack.of(host).node.path.length + 1).replace(/[^\w.-]+/g, "-");
  const name = repetition.key ? text`${path}-${call("replace", repetition.key, "/[^\\w.-]+/", "-")}` : path;
  const proxy = proxyCommand(ssh);
  const [address, user] = [Text.of(host.address, "address"), userOf(ssh)];
  const port = ssh.port ?? (isBuiltIn(ssh) ? 22 : undefined);
  const lines = [
    text`Host ${name}`,
    text`  HostName ${address}`,
    ...(user === undefined ? [] : [text`  User ${quoted(Text.of(user, "ssh.user"))}`]),
    ...(port === undefined ? [] : [text`  Port ${Text.of(port, "ssh.port")}`]),
    ...(ssh.privateKeyPath === undefined
      ? []
      : [text`  IdentityFile ${quoted(withoutPercentTokens(keyPath(ssh.privateKeyPath)))}`]),
    ...(proxy ? [text`  ProxyCommand ${proxy}`] : []),
    ...optionLines(ssh, " ").map((line) => text`  ${line}`),
  ];
  return text`${call("join", "", repetition.list(text`${Text.join(lines, "\n")}\n\n`.expression))}`;
}

function quoted(value: Text): Text {
  return text`"${replaced(replaced(value, "\\", "\\\\"), '"', '\\"')}"`;
}

function withoutPercentTokens(value: Text): Text {
  return replaced(value, "%", "%%");
}
