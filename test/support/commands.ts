import { relative } from "node:path";
import { LocalCommand, RemoteCommand, SshHost } from "cdktf-provision";
import { applyTest } from "./needs";
import type { Sshd } from "./sshd";

export const remote =
  (box: Sshd, props, host = {}) =>
  (stack) =>
    new RemoteCommand(stack, "command", { host: new SshHost(stack, "box", { ...box.props, ...host }), ...props });

export const local = (box: Sshd, props) => (stack) =>
  new LocalCommand(stack, "command", { workingDirectory: relative(".", box.home), ...props });

export const hello =
  (box, ssh = {}, command = "echo hello >>log", more = {}) =>
  (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, ...ssh }, ...more });
    new RemoteCommand(stack, "hello", { host, inline: [command] });
    return host;
  };

/** For `describe.each`. Only a remote command has a client. */
export const COMMANDS = [
  ["RemoteCommand", remote, applyTest.onEach("client")],
  ["LocalCommand", local, applyTest],
] as const;
