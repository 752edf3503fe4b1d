import { Content, RemoteCommand, RemoteFiles } from "cdktf-provision";
import { newStack } from "./synth";

export const x = Content.text("x");

/** Makes a construct with these props, named "it", in a stack of its own. */
export const on =
  (Kind, hostProps = {}) =>
  (props) => {
    const { stack, host } = newStack(hostProps);
    return new Kind(stack, "it", { host, ...props });
  };

export const files = on(RemoteFiles);

export const command = (props, hostProps?) => on(RemoteCommand, hostProps)(props);

export const fleet = { count: 2, ssh: { client: "openssh" } };

export const builtIn = { ssh: { client: "built-in" } };
