import type { Construct } from "constructs";
import { type FileContent, LARGEST_SHOWN, readableText } from "../content/payload";
import type { Dependency } from "../terraform/dependencies";
import { call, conditional, letting, operator } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import { Resource } from "../terraform/resource";
import { type Text, text } from "../terraform/text";

/**
 * Adds a resource that does nothing but hold text, so that a plan shows how the text changes. It comes after the step:
 * until that has succeeded, the change is still shown.
 */
export function addDiff(scope: Construct, repetition: Repetition, step: Dependency, shown: () => unknown): void {
  new Resource(scope, "diff", {
    type: "terraform_data",
    repetition,
    dependsOn: () => [step],
    body: () => ({ triggers_replace: shown() }),
  });
}

/** Content as a plan may show it: its text, or a digest if it is sensitive, private, binary, large or fetched. */
export function shownAs(payload: FileContent): Text {
  if (payload.kind === "fetched") return text`sha256 ${payload.digest}`;
  if (payload.kind === "bytes") return text`${readableText(payload) ?? `sha256 ${payload.digest}`}`;
  return text`${letting(payload.text.expression, (whole) => {
    const digest = text`sha256 ${call("sha256", whole)}`.expression;
    if (payload.isPrivate) return call("nonsensitive", digest);
    const unlessLarge = conditional(operator(call("length", whole), "<=", LARGEST_SHOWN), whole, digest);
    return call("nonsensitive", conditional(call("issensitive", whole), digest, unlessLarge));
  })}`;
}
