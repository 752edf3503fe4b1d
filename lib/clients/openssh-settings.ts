import { applyTimePath, blockOf } from "../provisioners/ssh-block";
import type { SshCredentials, SshOptions } from "../provisioners/ssh-options";
import { word } from "../shell/quote";
import type { Expression } from "../terraform/expression";
import { call, letting, mapEntries } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { Text, text } from "../terraform/text";

// The names are those of a connection block where it has them, so that a state which one client wrote serves the other.

/** What may be shown and stored. What the user has not given is left to their ssh_config. */
export function openSettings(address: string, identity: Text, ssh: SshOptions): Body {
  const { bastion, proxy, configFile, options } = ssh;
  const lines = Object.entries(options ?? {}).map(([keyword, value]) => text`${keyword}=${Text.of(value, keyword)}`);
  return blockOf({
    host: address,
    identity: identity.base64.digest,
    ...openLogin("", ssh),
    agent: ssh.agent,
    agent_identity: ssh.agentIdentity,
    timeout: ssh.timeout,
    config_file: configFile == null ? undefined : applyTimePath(configFile),
    options: lines.length ? Text.join(lines, "\n") : undefined,
    ...(bastion && { bastion_host: bastion.address, ...openLogin("bastion_", bastion) }),
    ...(proxy && { proxy_scheme: proxy.scheme, proxy_host: proxy.address, proxy_port: proxy.port }),
  });
}

/** What only the login needs, and may be sensitive or ephemeral. */
export function secretSettings({ privateKey, password, bastion, proxy }: SshOptions): Body {
  const credentials = (user: string): Text =>
    text`${Text.of(user, "ssh.proxy.user")}:${Text.of(proxy?.password ?? "", "ssh.proxy.password")}`.base64;
  return blockOf({
    private_key: privateKey,
    password,
    bastion_private_key: bastion?.privateKey,
    bastion_password: bastion?.password,
    proxy_credentials: proxy?.user == null ? undefined : credentials(proxy.user),
  });
}

/** Settings as one Terraform map. */
export function mapOf(settings: Body): Body {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [key, value instanceof Text ? value.expression : value]),
  );
}

/** A map of settings as shell, for `use_machine` in `runtime/client/settings.sh`. */
export function assignmentsOf(map: unknown): Text {
  const each = mapEntries(map, (name, value) => text`ssh_${name}=${word(call("tostring", value))}`.expression);
  return text`${call("join", " ", each)}`;
}

/** Open settings as shell, with a name for their connection: steps whose settings are equal share it. */
export function machineOf(map: unknown): Expression {
  const idOf = (settings: Expression): Expression =>
    call("substr", call("sha256", call("jsonencode", settings)), 0, 12);
  return call(
    "nonsensitive",
    letting(map, (all) => text`${assignmentsOf(all)} ssh_id=${idOf(all)}`.expression),
  );
}

function openLogin(prefix: string, login: SshCredentials & { hostKey?: string }): Record<string, unknown> {
  return {
    [`${prefix}user`]: login.user,
    [`${prefix}port`]: login.port,
    [`${prefix}private_key_path`]: login.privateKeyPath == null ? undefined : applyTimePath(login.privateKeyPath),
    [`${prefix}certificate`]: login.certificate,
    [`${prefix}host_key`]: login.hostKey?.trim(),
  };
}
