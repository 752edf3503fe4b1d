import type { Construct } from "constructs";
import { word } from "../shell/quote";
import type { Expression } from "../terraform/expression";
import { asKnownAs, call, letting, operator } from "../terraform/functions";
import type { Refusal } from "../terraform/refusals";
import type { Repetition } from "../terraform/repetition";
import { Resource } from "../terraform/resource";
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
export function refusalOfNewAddress(
  scope: Construct,
  id: string,
  { host, repetition, identity }: { host: Host; repetition: Repetition; identity: Text },
): Refusal | undefined {
  if (!knownByAddress.has(host)) return undefined;
  const now = identity.known === undefined ? call("nonsensitive", identity.expression) : identity.expression;
  const guard = new Resource(scope, id, {
    type: "terraform_data",
    repetition,
    body: () => ({ input: now, triggers_replace: asKnownAs(now), lifecycle: { ignore_changes: ["input"] } }),
  });
  // A refresh has no instance that is yet to be made.
  const old = call("try", guard.get("input"), now);
  const message = (was: Expression): Text =>
    text`${host.node.path}: the address was ${was}, and is now ${now}. The host has no identity, so nothing says whether this is another machine. If it is the same, keep "${was}" as its identity, and nothing runs again. If it is another, run this, with one -replace for each machine that is named: terraform apply -replace=${word(guard.instanceAddress)}`;
  return {
    machines: repetition,
    isRefused: operator(old, "!=", now),
    message: text`${letting(old, (was) => message(was).expression)}`,
    about: identity,
  };
}
