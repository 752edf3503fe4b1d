import { AssetText } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, conditional, letting, operator } from "../terraform/functions";
import { Text, text } from "../terraform/text";

/** A survey's text is in arguments, of which Linux allows 128 KiB each. */
const LARGEST_COMPUTED = 60_000;

/** Commands for a preview, which Terraform keeps in the state. If they hold a secret, a word of why they are missing. */
export function previewable(commands: Text[]): Text {
  const whole = Text.join(commands);
  const isHarmless = (part: Expression): boolean => part instanceof AssetText || part.isWord;
  const computed = whole.unknowns.filter((part) => !isHarmless(part));
  if (!computed.length) return whole;
  const verdict = letting(call("join", "", computed), (all) => {
    const fits = operator(call("length", all), "<=", LARGEST_COMPUTED);
    const reason = conditional(fits, "", "its text with tokens is too long");
    return call("nonsensitive", conditional(call("issensitive", all), "it has a sensitive value", reason));
  });
  const isPreviewed = operator(verdict, "==", "");
  const shown = whole.map(
    (literal) => literal,
    (part) => (isHarmless(part) ? part : call("nonsensitive", conditional(isPreviewed, part, ""))),
  );
  return text`${shown}not_previewed '${verdict}'\n`;
}
