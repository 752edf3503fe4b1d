import { isIPv6 } from "node:net";
import { isAbsolute } from "node:path";
import { refuse } from "../errors";
import { fromSynthFolder } from "../terraform/assets";
import { type Expression, wholeToken } from "../terraform/expression";
import { call, readLocalFile, self } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { literal, Text, text } from "../terraform/text";
import { hasCredentials } from "./ssh-checks";
import type { SshCredentials, SshOptions } from "./ssh-options";

const SECRETS = ["privateKey", "password"] as const;

/** A `connection` block. */
export function sshBlock(address: string, ssh: SshOptions): Body {
  return withKeysRead(settingsOf(address, ssh));
}

/**
 * A connection for a destroy-time provisioner, which may refer only to `self`.
 *
 * @returns what the resource must keep as `input.ssh`, and the block that reads it from there
 */
export function storedSshBlock(address: string, ssh: SshOptions): { stored: Body; block: Body } {
  checkUsableOnDestroy(ssh);
  const stored = settingsOf(address, ssh);
  // Until the next apply, the state may hold the settings of the other client, which leaves defaults out.
  const defaults: Body = { user: "root", port: 22 };
  const read = (key: string): Expression => call("try", self(`input.ssh.${key}`), defaults[key] ?? null);
  return { stored, block: withKeysRead(Object.fromEntries(Object.keys(stored).map((key) => [key, read(key)]))) };
}

export function checkUsableOnDestroy(ssh: SshOptions): void {
  checkStorable(ssh, "a step that runs on destroy");
}

/** For what can log in only with settings that are kept in the state. */
export function checkStorable(ssh: SshOptions, subject: string): void {
  const secret = [ssh, ssh.bastion, ssh.proxy].flatMap((login?: SshCredentials) =>
    SECRETS.filter((name) => login?.[name] != null),
  );
  if (!secret.length) return;
  refuse(
    `${subject} cannot log in with ${secret[0]}, which would have to be stored in the state. Use privateKeyPath or the agent.`,
  );
}

/** Users' values as arguments of a block, without those that are null or undefined. */
export function blockOf(values: Record<string, unknown>): Body {
  const given = Object.entries(values).filter(([, value]) => value != null);
  return Object.fromEntries(
    given.map(([key, value]) => [
      key,
      value instanceof Text ? value : typeof value === "string" ? Text.of(value, key) : (wholeToken(value) ?? value),
    ]),
  );
}

/** A user's path to a file that Terraform reads when it runs. */
export function applyTimePath(path: string): Text {
  const known = literal(path);
  const isRelative = known !== undefined && !isAbsolute(known) && !known.startsWith("~");
  return isRelative ? text`${fromSynthFolder(known)}` : Text.of(path, "a local path");
}

function settingsOf(address: string, ssh: SshOptions): Body {
  const { bastion, proxy } = ssh;
  return blockOf({
    host: address,
    ...loginOf("", ssh),
    user: ssh.user ?? "root",
    agent: ssh.agent ?? (ssh.agentIdentity != null || !hasCredentials(ssh)),
    agent_identity: ssh.agentIdentity,
    host_key: ssh.hostKey?.trim(),
    timeout: ssh.timeout,
    ...(bastion && {
      bastion_host: bastion.address,
      ...loginOf("bastion_", bastion),
      bastion_host_key: bastion.hostKey?.trim(),
    }),
    ...(proxy && {
      proxy_scheme: proxy.scheme ?? "http",
      proxy_host: isIPv6(proxy.address) ? `[${proxy.address}]` : proxy.address,
      proxy_port: proxy.port,
      proxy_user_name: proxy.user,
      proxy_user_password: proxy.password,
    }),
  });
}

function loginOf(prefix: string, login: SshCredentials): Record<string, unknown> {
  return {
    [`${prefix}user`]: login.user,
    // Left out, a bastion's port would be the host's.
    [`${prefix}port`]: login.port ?? 22,
    [`${prefix}password`]: login.password,
    [`${prefix}private_key`]: login.privateKey,
    [`${prefix}private_key_path`]: login.privateKeyPath == null ? undefined : applyTimePath(login.privateKeyPath),
    [`${prefix}certificate`]: login.certificate,
  };
}

function withKeysRead(settings: Body): Body {
  const entries = Object.entries(settings).map(([key, value]) =>
    key.endsWith("_path")
      ? [key.replace(/_path$/, ""), readLocalFile(value instanceof Text ? value.expression : value)]
      : [key, value],
  );
  return { type: "ssh", ...(Object.fromEntries(entries) as Body) };
}
