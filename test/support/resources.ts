import { RemoteResource, SshHost } from "cdktf-provision";
import type { Sshd } from "./sshd";

/** A kind that keeps $VALUE in the file "setting" of the login folder, and logs what it does. */
export const SETTING = {
  check: ['test "$(cat setting)" = "$VALUE" || { echo "the setting is $(cat setting)"; false; }'],
  apply: ['test -e "$UNDO/setting" || cp setting "$UNDO"', 'printf %s "$VALUE" >setting', 'echo "apply $VALUE" >>log'],
  undo: ['cp "$UNDO/setting" setting', 'echo "undo $VALUE" >>log'],
  remove: ["printf removed >setting", 'echo "remove $VALUE" >>log'],
};

export const settingOn = (host, VALUE: string, props = {}, id = "it") =>
  new RemoteResource(host.node.scope, id, { host, ...SETTING, environment: { VALUE }, ...props });

export const setting =
  (box: Sshd, value: string, props = {}, hostProps = {}) =>
  (stack) =>
    settingOn(new SshHost(stack, "box", { ...box.props, ...hostProps }), value, props);
