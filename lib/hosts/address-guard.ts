import type { Construct } from "constructs";
import { word } from "../shell/quote";
import { asKnownAs, call, operator, self } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import { precondition, Resource } from "../terraform/resource";
import { type Text, text } from "../terraform/text";
import type { Host } from "./host";

const knownByAddress = new WeakSet<Host>();

/** For a host that was given no identity. */
export function knowByAddress(host: Host): void {
  knownByAddress.add(host);
}

/**
 * Without an identity, a machine that has only moved looks like a new one, and every command would run on it again. By the
 * time that the machine could be asked, Terraform has dropped what it knew. So the plan is refused, and asks the user.
 *
 * An address that the plan does not know is that of a machine which is being made.
 */
export function refuseNewAddress(
  scope: Construct,
  id: string,
  { host, repetition, identity }: { host: Host; repetition: Repetition; identity: Text },
): Resource | undefined {
  if (!knownByAddress.has(host)) return undefined;
  const [old, now] = [self("input"), identity.expression].map((each) => call("nonsensitive", each));
  const guard: Resource = new Resource(scope, id, {
    type: "terraform_data",
    repetition,
    body: () => {
      const message = text`${host.node.path}: the address was ${old}, and is now ${now}. The host has no identity, so nothing says whether this is another machine. If it is the same, keep "${old}" as its identity, and nothing runs again. If it is another, run: terraform apply -replace=${word(guard.instanceAddress)}`;
      const postcondition = [precondition(operator(old, "==", now), message)];
      return { input: now, triggers_replace: asKnownAs(now), lifecycle: { ignore_changes: ["input"], postcondition } };
    },
  });
  return guard;
}
