import { inputsOf, isReplaced, oneVm, planTest, standIn } from "../support/grid-stack";
import { Project } from "../support/project";

planTest("Mycelium secrets outlive a replacement, and differ between states", async (lab) => {
  const secretsOf = (project: Project) => [
    inputsOf(project, "grid_network_net")[0].mycelium_keys[1],
    inputsOf(project, "grid_deployment_vm")[0].vms[0].mycelium_ip_seed,
  ];
  const [project, other] = [standIn(lab), standIn(lab)];
  await project.apply(oneVm({ mycelium: true }));
  await other.apply(oneVm({ mycelium: true }));
  const before = secretsOf(project);
  expect(secretsOf(other).filter((secret) => before.includes(secret))).toEqual([]);
  expect(isReplaced((await project.apply(oneVm({ mycelium: true, cpu: 2 }))).output)).toBe(true);
  expect(secretsOf(project)).toEqual(before);
});
