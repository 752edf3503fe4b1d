import type { TerraformStack } from "cdktf";
import type { Expression } from "./expression";
import { withoutWaiting } from "./functions";
import { inStack } from "./references";
import { Text } from "./text";

/** A user's string for people to read. A step's name shows as itself, though it is a token that waits for the step. */
export function readable(value: string): Text {
  return Text.of(
    value.replace(/\$\{TfToken\[[^\]]+\]\}/g, (token) => withoutWaiting(token)),
    "a prop",
  );
}

/** A token as Terraform will see it, without what the library wraps around it. */
export function shownToken(stack: TerraformStack, token: Expression): string {
  const source = inStack(stack, token.render);
  return `\${${(/^tostring\(\((.*)\)\)$/s.exec(source) ?? /^\(([\w.[\]-]*)\)$/.exec(source))?.[1] ?? source}}`;
}

/** Text with each token as its expression. */
export function shownText(stack: TerraformStack, value: Text, longestToken = Infinity): string {
  const show = (token: Expression): string => {
    const shown = shownToken(stack, token);
    return shown.length > longestToken ? "<token>" : shown;
  };
  return value.map((literal) => literal, show).known!;
}
