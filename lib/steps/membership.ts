import type { IConstruct } from "constructs";
import { refuse } from "../errors";
import { asWord, valueOf } from "../terraform/expression";
import { call } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import type { ActionOptions, ConfirmOptions, RollingOptions } from "./step-options";
import type { Terms } from "./terms";

/** These triggers say where a step runs. */
const OF_THE_PLACE = ["machine", "owner", "set", "uploads"];
const DIGEST_LENGTH = 16;

/** The terms of a member's sequence, which are its own. A member can ask for a new login, so that a role can. */
export function joinTerms(
  props: RollingOptions & ConfirmOptions,
  { scope, terms, props: { confirmLogin } }: { scope: IConstruct; terms: Terms; props: ConfirmOptions },
): Terms {
  const key = (["batchSize", "startTogether", "label"] as const).find((each) => props[each] != null);
  if (key) refuse(`${key} covers a whole sequence, and not one member. Move it to ${scope.node.path}.`);
  if (props.confirmLogin && confirmLogin === false) {
    refuse(`confirmLogin is on here, and off in its sequence ${scope.node.path}. Remove one of the two.`);
  }
  if (props.confirmLogin) terms.alwaysConfirm(props.confirmLogin);
  return terms;
}

/** A member's triggers as one word, which is in users' state and on their hosts. */
export function digestOfInputs(triggers: Body): Text {
  const lines = Object.keys(triggers)
    .filter((key) => triggers[key] !== undefined && !OF_THE_PLACE.includes(key))
    .sort()
    .map((key) => {
      const value = triggers[key];
      return text`${key}=${value instanceof Text || typeof value === "string" ? value : call("jsonencode", value)}\n`;
    });
  return shortDigest(Text.join(lines));
}

/** Each stack has keys of its own. */
export function digestOfKey(stack: IConstruct, key: Text): Text {
  return shortDigest(text`${stack.node.path}\n${key}`.base64);
}

/** One value, because the crash guard needs the keys of the triggers at plan, and a user's map may not be known by then. */
export function triggersDigest(triggers: ActionOptions["triggers"] = {}): Text {
  return text`${call("jsonencode", valueOf(triggers, "triggers"))}`.digest;
}

function shortDigest({ digest }: Text): Text {
  return text`${digest.known?.slice(0, DIGEST_LENGTH) ?? asWord(call("substr", digest.expression, 0, DIGEST_LENGTH))}`;
}
