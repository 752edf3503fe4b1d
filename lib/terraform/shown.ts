import type { TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { Expression, raw } from "./expression";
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

let isShowing = false;

/** One of the library's own tokens, which people see as `shown`. How it is computed is no part of their snapshots. */
export function shownAs(shown: Expression, value: Expression): Expression {
  return new Expression((context) => (isShowing ? shown : value).render(context), value.isWord);
}

/** The same for a property of a construct, such as `web/facts.family`. */
export function asProperty(scope: IConstruct, name: string, value: Expression): Expression {
  return shownAs(raw(`${scope.node.path}.${name}`), value);
}

function sourceToShow(stack: TerraformStack, token: Expression): string {
  const before = isShowing;
  isShowing = true;
  try {
    return inStack(stack, token.render);
  } finally {
    isShowing = before;
  }
}

/** A token as Terraform will see it, without what the library wraps around it. */
export function shownToken(stack: TerraformStack, token: Expression): string {
  const source = sourceToShow(stack, token);
  return `\${${(/^tostring\(\((.*)\)\)$/s.exec(source) ?? /^\(([\w./[\]-]*)\)$/.exec(source))?.[1] ?? source}}`;
}

/** Text with each token as its expression. */
export function shownText(stack: TerraformStack, value: Text, longestToken = Infinity): string {
  const show = (token: Expression): string => {
    const shown = shownToken(stack, token);
    return shown.length > longestToken ? "<token>" : shown;
  };
  return value.map((literal) => literal, show).known!;
}
