import { assetOf } from "./assets";
import { Expression, hcl } from "./expression";
import { StackFact } from "./facts";
import { call, conditional } from "./functions";
import { Block } from "./resource";
import type { IConstruct } from "constructs";

const RANDOM = "/proc/sys/kernel/random/uuid";
const EMPTY_STATE = JSON.stringify({
  version: 4,
  terraform_version: "1.0.0",
  serial: 0,
  lineage: "empty",
  outputs: {},
});

// A function must give the same value at plan and at apply, but a data source is read once. This one is built in.
const nonce = new StackFact((stack) => {
  // Not with try, which would read it twice, and Terraform would call that inconsistent.
  const random = conditional(call("fileexists", RANDOM), call("trimspace", call("file", RANDOM)), "");
  const source = {
    backend: "local",
    config: { path: assetOf(EMPTY_STATE, "-empty-state.json") },
    defaults: { nonce: random },
  };
  const block = new Block(stack, "cdktf-provision-plan", (name) => ({
    data: { terraform_remote_state: { [name]: source } },
  }));
  return new Expression(() => `data.terraform_remote_state.${block.friendlyUniqueId}.outputs.nonce`);
});

/** Text that is known at plan and differs from one plan to the next: within a second too, where Terraform runs on Linux. */
export function planName(scope: IConstruct): Expression {
  return hcl`join("/", [plantimestamp(), ${nonce.of(scope)}])`;
}
