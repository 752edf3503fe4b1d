import { word } from "../shell/quote";
import { AssetText } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, chunks, operator } from "../terraform/functions";
import { type Body, precondition } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";

// local-exec has no standard input, and its arguments are public. So text travels in the environment, as
// shell commands that print it. Assets stay on the disk until then.

/** Linux allows 128 KiB in one variable. */
const LARGEST_VARIABLE = 100_000;
/** macOS allows 1 MiB in all. */
const LARGEST_CARRIED = 800_000;

export function printingCommands(content: Text): Text {
  const commands: Text[] = [];
  let run: Piece[] = [];
  const print = (): void => {
    if (run.length) commands.push(text`printf %s ${word(Text.join(run))}`);
    run = [];
  };
  for (const piece of content.pieces) {
    if (piece instanceof AssetText) {
      print();
      commands.push(text`cat "$assets/${piece.path.name}"`);
    } else run.push(piece);
  }
  print();
  return Text.join(commands, " &&\n");
}

/** The variables that carry it to `take_text` in `runtime/client/exchange.sh`. */
export function carryingVariables(content: Text): Expression {
  // A secret would hide all the output. It is safe to unmark: Terraform never shows the environment.
  return chunks(call("nonsensitive", printingCommands(content).expression), LARGEST_VARIABLE, "CDKTF_SSH_TEXT_");
}

export function carryingLimit(subject: string, carried: readonly Text[]): Body[] {
  const pieces = carried.flatMap((each) => each.pieces).filter((piece) => !(piece instanceof AssetText));
  const computed = pieces.filter((piece) => typeof piece !== "string");
  if (!computed.length) return [];
  const room = LARGEST_CARRIED - pieces.reduce((sum, piece) => sum + (typeof piece === "string" ? piece.length : 0), 0);
  const fits = call("nonsensitive", operator(call("length", call("join", "", computed)), "<=", room));
  const message = text`${subject}: the text with tokens is over 600 kB, which is all that SshClient.OPENSSH can carry in one step. Split it, or use SshClient.BUILT_IN, which carries 8 MiB.`;
  return [precondition(fits, message)];
}
