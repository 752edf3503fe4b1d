import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Testing, TerraformStack } from "cdktf";
import { SshHost } from "cdktf-provision";

/** A stack named "web" with one host, for tests that stop at synth. */
export function newStack(hostProps = {}) {
  const stack = new TerraformStack(Testing.app(), "web");
  return { stack, host: new SshHost(stack, "box", { address: "203.0.113.7", ...hostProps }) };
}

export function jsonOf(stack: TerraformStack) {
  stack.prepareStack();
  return JSON.parse(Testing.synth(stack, true));
}

export function warningsOf(stack: TerraformStack) {
  jsonOf(stack);
  return stack.node
    .findAll()
    .flatMap(({ node }) => node.metadata.filter(({ type }) => type === "@cdktf/warn").map(({ data }) => data));
}

/** The text of each file that synth writes beside the JSON. */
export function assetsOf(stack: TerraformStack) {
  stack.prepareStack();
  const folder = join(Testing.fullSynth(stack), "stacks", stack.node.id, "assets/cdktf-provision");
  return readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
}
