import { TerraformCount, TerraformOutput } from "cdktf";
import { GridScheduler, GridVm } from "cdktf-provision/grid";
import { isReplaced, networkIn, planTest, standIn } from "../support/grid-stack";

planTest("a new request can be planned while the scheduler still shows its old nodes", async (lab) => {
  const project = standIn(lab, { nodes: { a: 11 } });
  const build = (names: string[]) => (stack) => {
    const network = networkIn(stack, { addWgAccess: true });
    const scheduler = new GridScheduler(stack, "scheduler", { requests: names.map((name) => ({ name })) });
    const count = TerraformCount.of(names.length);
    new GridVm(stack, "vm", {
      network,
      count,
      node: scheduler.nodeAt(count.index),
      name: `vm${count.index}`,
      memory: 256,
    });
    new TerraformOutput(stack, "wireguard", { value: network.accessWgConfig, sensitive: true });
  };
  await project.apply(build(["a"]));
  const plan = await project.plan(build(["a", "b"]));
  expect([plan.includes("grid_deployment_vm[1] will be created"), isReplaced(plan)]).toEqual([true, false]);
});
