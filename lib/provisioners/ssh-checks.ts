import { isIP } from "node:net";
import { Token } from "cdktf";
import type { IConstruct } from "constructs";
import { refuse, show, warn } from "../errors";
import { literal, Text } from "../terraform/text";
import { isBuiltIn, type SshCredentials, type SshOptions } from "./ssh-options";

const KEY_TYPE = /^(ssh-|ecdsa-|sk-)\S+ +\S/;

export function checkAddress(name: string, address: string): void {
  const known = Text.of(address, name).known;
  if (known === undefined || isIP(known) || /^[\w.-]+$/.test(known)) return;
  refuse(`${name} ${show(known)} is not an IP address or a host name. Leave out any user, port, mask and brackets.`);
}

export function checkPort(name: string, port: number | undefined): void {
  if (port == null || Token.isUnresolved(port) || (Number.isInteger(port) && port > 0 && port < 65536)) return;
  refuse(`${name} is ${show(port)}. Give a whole number from 1 to 65535.`);
}

/** Terraform takes a duration that it cannot read for five minutes. */
export function checkDuration(name: string, duration: string | undefined): void {
  if (duration == null || Token.isUnresolved(duration) || /^(\d+(\.\d+)?(ms|s|m|h))+$/.test(duration)) return;
  refuse(`${name} ${show(duration)} is not a duration. Write it with a unit, like "30s" or "2m".`);
}

/** Refuses what cannot work, and returns warnings of what may not. */
export function checkSsh(ssh: SshOptions): string[] {
  const { bastion, proxy } = ssh;
  checkCredentials("ssh", ssh);
  checkDuration("ssh.timeout", ssh.timeout);
  if (ssh.agent === false && !hasCredentials(ssh)) {
    refuse("ssh.agent is false and there is no other way to log in. Give privateKeyPath, privateKey or password.");
  }
  if (proxy) {
    checkAddress("ssh.proxy.address", proxy.address);
    checkPort("ssh.proxy.port", proxy.port ?? NaN);
  }
  if (bastion) {
    checkAddress("ssh.bastion.address", bastion.address);
    checkCredentials("ssh.bastion", bastion);
  }
  if (isBuiltIn(ssh)) checkForBuiltIn(ssh);
  else checkOptions(ssh);
  const hostKey = checkHostKey("ssh.hostKey", ssh.hostKey);
  checkHostKey("ssh.bastion.hostKey", bastion?.hostKey);
  const warnings = [ssh, bastion ?? {}]
    .flatMap((login: SshCredentials) => (["privateKey", "password"] as const).filter((name) => literal(login[name])))
    .map((name) => `A literal ${name} is written into cdk.tf.json. Use privateKeyPath or a sensitive variable.`);
  if (literal(ssh.sudoPassword)) {
    warnings.push("A literal sudoPassword is written beside cdk.tf.json. Use a sensitive variable.");
  }
  if (isBuiltIn(ssh) && bastion?.hostKey != null) {
    warnings.push(
      "Before 1.16, Terraform checks both hops against ssh.hostKey and ignores the bastion's own. On an earlier release, or on OpenTofu, use client: SshClient.OPENSSH.",
    );
  }
  if (isBuiltIn(ssh) && hostKey?.trim().startsWith("ssh-")) {
    warnings.push(
      'ssh.hostKey is not an ECDSA key. Terraform asks for ECDSA first, then RSA, and fails with "key mismatch" if the host ' +
        "has a type that comes before this one. Pin the key that ssh-keyscan -t ecdsa prints, if there is one.",
    );
  }
  return warnings;
}

function checkHostKey(name: string, key: string | undefined): string | undefined {
  const known = literal(key);
  if (known === undefined || KEY_TYPE.test(known.trim())) return known;
  return refuse(
    `${name} ${show(known)} is not a public key. Give its type and text, like "ecdsa-sha2-nistp256 AAAA...".`,
  );
}

function checkForBuiltIn({ configFile, options, hostKey, bastion }: SshOptions): void {
  if (configFile != null || options != null) {
    refuse(
      `ssh.${configFile == null ? "options" : "configFile"} is for your own ssh. Remove client: SshClient.BUILT_IN.`,
    );
  }
  // With both pinned, an engine that confuses the two fails, and does not pass a hop unchecked.
  if (bastion && (hostKey == null) !== (bastion.hostKey == null)) {
    refuse(
      "one hostKey cannot be used with a bastion: Terraform would check it against both hops, or neither. Pin both hops, or set ssh.client: SshClient.OPENSSH.",
    );
  }
}

/** The client shares one connection between steps, and that depends on these. */
const RESERVED_OPTIONS =
  /^(Control(Master|Path|Persist)|RemoteCommand|RequestTTY|SessionType|StdinNull|ForkAfterAuthentication|Host|Match|Include)$/i;

function checkOptions({ options, bastion, proxy }: SshOptions): void {
  if (Token.isUnresolved(options)) {
    refuse("ssh.options is a token. Give the keywords themselves; their values may be tokens.");
  }
  for (const [keyword, value] of Object.entries(options ?? {})) {
    if (!/^[A-Za-z][A-Za-z0-9]*$/.test(keyword) || RESERVED_OPTIONS.test(keyword)) {
      refuse(
        `ssh.options has ${show(keyword)}, which is not a keyword of ssh_config or is set by the library. Remove it.`,
      );
    }
    if (/^$|[\r\n\0]/.test(Text.of(value, `ssh.options.${keyword}`).sketch())) {
      refuse(`ssh.options.${keyword} is empty or has a line break. Give one line.`);
    }
    if (/^Proxy(Command|Jump)$/i.test(keyword) && (bastion ?? proxy)) {
      refuse(`ssh.options.${keyword} and ssh.${bastion ? "bastion" : "proxy"} are two ways to the host. Keep one.`);
    }
  }
}

/** The same for a host, which takes the warnings. */
export function checkSshOf(host: IConstruct, ssh: SshOptions): void {
  checkSsh(ssh).forEach((warning) => warn(host, warning));
}

export function hasCredentials({ privateKey, privateKeyPath, password }: SshCredentials): boolean {
  return (privateKey ?? privateKeyPath ?? password) != null;
}

function checkCredentials(name: string, login: SshCredentials): void {
  checkPort(`${name}.port`, login.port);
  if (login.user === "") refuse(`${name}.user is empty. Give a user name.`);
  if (login.privateKey != null && login.privateKeyPath != null) {
    refuse(`${name} has both privateKey and privateKeyPath. Keep one.`);
  }
  // The values stay out of these messages, in case they are keys after all.
  if (literal(login.privateKey)?.includes("PRIVATE KEY-----") === false) {
    refuse(`${name}.privateKey is not the text of a private key. For a file, use privateKeyPath.`);
  }
  if (literal(login.privateKeyPath)?.includes("PRIVATE KEY-----")) {
    refuse(`${name}.privateKeyPath is the text of a key, not a path. Use privateKey.`);
  }
  if (literal(login.privateKeyPath)?.endsWith(".pub")) {
    refuse(`${name}.privateKeyPath ${show(login.privateKeyPath)} is a public key. Leave out ".pub".`);
  }
  if (login.certificate != null && (login.privateKey ?? login.privateKeyPath) == null) {
    refuse(`${name}.certificate needs its key. Give privateKeyPath or privateKey too.`);
  }
  if (KEY_TYPE.test(literal(login.certificate) ?? "ssh-any A") === false) {
    refuse(`${name}.certificate is not the text of a certificate. For a file, use Fn.file.`);
  }
}
