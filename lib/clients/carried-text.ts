import { word } from "../shell/quote";
import { AssetText } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, chunks, conditional, letting, mapList, operator } from "../terraform/functions";
import { type Body, precondition } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";

// local-exec has no standard input, and its arguments are public. So text travels in the environment, as
// shell commands that print it. Assets stay on the disk until then.

/** Linux allows 128 KiB in one variable. */
const LARGEST_VARIABLE = 100_000;
/** macOS allows 1 MiB in all. */
const LARGEST_CARRIED = 800_000;
/** This shares that room with the settings of a whole fleet. */
const LARGEST_COMPRESSED = 400_000;
/** To send to one machine, the client unpacks one line. */
const MACHINES_IN_A_LINE = 32;

export function printingCommands(content: Text): Text {
  const runs: Piece[][] = [];
  for (const piece of content.pieces) {
    const last = runs.at(-1);
    if (last && last[0] instanceof AssetText === piece instanceof AssetText) last.push(piece);
    else runs.push([piece]);
  }
  const paths = (assets: AssetText[]): Text =>
    Text.join(
      assets.map(({ path }) => text`"$assets/${path.name}"`),
      " ",
    );
  const commands = runs.map((run) =>
    run[0] instanceof AssetText ? text`cat ${paths(run as AssetText[])}` : text`printf %s ${word(Text.join(run))}`,
  );
  return Text.join(commands, " &&\n");
}

/** The variables that carry it to `take_text` in `runtime/client/exchange.sh`. */
export function carryingVariables(content: Text): Expression {
  // A secret would hide all the output. It is safe to unmark: Terraform never shows the environment.
  return chunks(call("nonsensitive", printingCommands(content).expression), LARGEST_VARIABLE, "CDKTF_SSH_TEXT_");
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

/** The length of what Terraform computes of it, if that is anything. */
export function computedLength(carried: readonly Text[]): Expression | undefined {
  const computed = carried.flatMap((each) => each.unknowns).filter((piece) => !(piece instanceof AssetText));
  return computed.length ? call("length", call("join", "", computed)) : undefined;
}

export function carryingLimit(subject: Piece, carried: readonly Text[]): Body[] {
  const length = computedLength(carried);
  if (!length) return [];
  const literals = carried.flatMap((each) => each.pieces).filter((piece) => typeof piece === "string");
  const fits = call("nonsensitive", operator(length, "<=", LARGEST_CARRIED - literals.join("").length));
  const message = text`${subject}: the text with tokens is over 600 kB, which is all that SshClient.OPENSSH can carry in one step. Split it, or use SshClient.BUILT_IN, which carries 8 MiB.`;
  return [precondition(fits, message)];
}
