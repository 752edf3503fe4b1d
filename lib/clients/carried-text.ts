import { word } from "../shell/quote";
import { Asset, assetOf, AssetText } from "../terraform/assets";
import { type Expression, isPlainObject } from "../terraform/expression";
import { call, chunks, conditional, failing, letting, mapList, operator } from "../terraform/functions";
import { Holes } from "../terraform/holes";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";

// local-exec has no standard input, and its arguments are public. So text travels in the environment, as
// a shell command that prints it. Assets stay on the disk until then.

/** Linux allows 128 KiB in one variable. */
const LARGEST_VARIABLE = 100_000;
/** So many are sure to fit in one variable. */
const MOST_WORDS = 100;
/** macOS allows 1 MiB in all. */
const LARGEST_CARRIED = 800_000;
/** This shares that room with the settings of a whole fleet. */
const LARGEST_COMPRESSED = 400_000;
/** To send to one machine, the client unpacks one line. */
const MACHINES_IN_A_LINE = 32;

/** A command that prints the text: see `fill` in `runtime/client/exchange.sh`. All that is literal is in its asset. */
export function printingCommand(content: Text): Expression {
  return Holes.with((holes) => {
    const parameter = (value: Expression): string => `"\${${holes.numberOf(value)}}"`;
    const commands: [command: string, words: string][] = [];
    const add = (command: string, more: string): void => {
      const last = commands.at(-1);
      if (last?.[0] === command) last[1] += more;
      else commands.push([command, more]);
    };
    for (const piece of content.pieces) {
      if (piece instanceof AssetText) {
        const { path } = piece;
        add("cat", ` "$assets"/${path instanceof Asset ? path.use(holes.context) : parameter(path.name)}`);
      } else add("printf %s ", typeof piece === "string" ? word(piece).known! : parameter(piece));
    }
    const printer = assetOf(commands.map((each) => each.join("")).join(" &&\n"));
    return Text.join(["fill", printer.use(holes.context), ...holes.values.map(word)], " ").expression;
  });
}

/** An environment, with the variables that carry a text to `take_text` in `runtime/client/exchange.sh`. */
export function withText(variables: Body | Expression, content: Text, subject: Piece = "a step"): Body | Expression {
  const command = printingCommand(content);
  if (isPlainObject(variables) && !computedLength([content])) return { ...variables, CDKTF_SSH_TEXT_0: command };
  const message = text`${subject}: the text with tokens is over 600 kB, which is all that SshClient.OPENSSH can carry in one step. Split it, or use SshClient.BUILT_IN, which carries 8 MiB`;
  const ifFitting = (all: Expression): Expression =>
    conditional(operator(call("length", all), "<=", LARGEST_CARRIED), all, failing(message.expression));
  // A secret would hide all the output. It is safe to unmark: Terraform never shows the environment.
  const carried = letting(call("nonsensitive", command), ifFitting);
  return call("merge", variables, chunks(carried, LARGEST_VARIABLE, "CDKTF_SSH_TEXT_"));
}

/** The variables that carry a text for each machine of a fleet, or none if that is too much. Machines differ little. */
export function compressedVariables(texts: Expression): Expression {
  const groups = call("chunklist", texts, MACHINES_IN_A_LINE);
  const lines = call(
    "join",
    "\n",
    mapList(groups, (group) => call("base64gzip", call("join", "", group))),
  );
  const ifFitting = (all: Expression): Expression =>
    conditional(operator(call("length", all), "<=", LARGEST_COMPRESSED), all, "");
  const carried = chunks(letting(call("nonsensitive", lines), ifFitting), LARGEST_VARIABLE, "CDKTF_SSH_WORK_");
  return call("merge", carried, { CDKTF_SSH_MACHINES_IN_A_LINE: String(MACHINES_IN_A_LINE) });
}

/** The length of what Terraform computes of it, unless that is sure to be little. */
export function computedLength(carried: readonly Text[]): Expression | undefined {
  const computed = carried.flatMap((each) => each.unknowns).filter((piece) => !(piece instanceof AssetText));
  const isLittle = computed.length <= MOST_WORDS && computed.every(({ isWord }) => isWord);
  return isLittle ? undefined : call("length", call("join", "", computed));
}
