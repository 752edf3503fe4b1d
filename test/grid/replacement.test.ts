import { Fn, TerraformCount } from "cdktf";
import { GridDeployment, GridVm } from "cdktf-provision/grid";
import { withStandIns } from "../support/grid";
import { inputsOf, isReplaced, networkIn, oneVm, planTest, standIn } from "../support/grid-stack";

planTest("the edits that the provider cannot make are planned as replacements, and no others", async (lab) => {
  const project = standIn(lab);
  await project.apply(oneVm({}));
  const replacing = [
    { name: "vm2" },
    { node: 2 },
    { memory: 2048 },
    { envVars: { A: "b" } },
    { planetary: true },
    { mycelium: true },
    { entrypoint: "/init" },
  ];
  const inPlace = [
    { cpu: 1, planetary: false },
    { flistChecksum: "abc" },
    { solutionType: "mine" },
    { cpu: 4, lifecycle: { ignoreChanges: ["vms[0].cpu"] } },
  ];
  // The stand-in keeps its arguments one level down, where ignore_changes does not reach.
  project.rewrite = (json) => withStandIns()(JSON.parse(JSON.stringify(json).replace('"vms[0].cpu"', '"input"')));
  for (const props of [...replacing, ...inPlace]) {
    expect([props, isReplaced(await project.plan(oneVm(props)))]).toEqual([props, replacing.includes(props as never)]);
  }
});

planTest("with a disk, a replacement is refused at plan until the user opts in; destroy is not", async (lab) => {
  const project = standIn(lab);
  const disks = [{ size: 10, mountPoint: "/data" }];
  await project.apply(oneVm({ disks }));
  expect(await project.plan()).toContain("No changes");
  const { state } = project;
  for (const props of [{ cpu: 2, disks }, { node: 2, disks }, { disks: [{ size: 20, mountPoint: "/data" }] }]) {
    expect(await project.failToApply(oneVm(props))).toMatch(
      /test\/vm: this change replaces the deployment.*set allowDataLoss: true/,
    );
  }
  expect(await project.failToApply(oneVm({}))).toContain("keep_a_disk_or_set_allowDataLoss");
  expect(JSON.parse(project.state).resources).toEqual(JSON.parse(state).resources);
  expect(isReplaced((await project.apply(oneVm({ cpu: 2, disks, allowDataLoss: true }))).output)).toBe(true);
  await project.apply(oneVm({ cpu: 2, disks }));
  expect(await project.destroy()).toContain("Destroy complete");
});

planTest("a fleet's last disk goes only when the user opts in", async (lab) => {
  const project = standIn(lab);
  const fleet = (props) => {
    const count = TerraformCount.of(2);
    return oneVm({ count, name: `vm${count.index}`, ...props });
  };
  await project.apply(fleet({ disks: [{ size: 10, mountPoint: "/data" }] }));
  expect(await project.failToApply(fleet({}))).toContain("keep_a_disk_or_set_allowDataLoss");
  expect(isReplaced((await project.apply(fleet({ allowDataLoss: true }))).output)).toBe(true);
  expect(await project.plan(fleet({}))).toContain("No changes");
});

planTest(
  "the last VM of a deployment comes and goes in place; a fleet replaces only the member that changed",
  async (lab) => {
    const project = standIn(lab);
    const build = (names: string[], cpus: number[]) => (stack) => {
      const network = networkIn(stack);
      new GridDeployment(stack, "many", { network, node: 1, vms: names.map((name) => ({ name, memory: 256 })) });
      const count = TerraformCount.of(cpus.length);
      new GridVm(stack, "fleet", {
        network,
        node: 1,
        count,
        name: `vm${count.index}`,
        memory: 256,
        cpu: Fn.element(cpus, count.index),
      });
    };
    const replacedBy = async (...args: Parameters<typeof build>) =>
      (await project.apply(build(...args))).output.match(/grid_deployment_\S+(?= will be replaced)/g);
    await replacedBy(["a"], [1, 1]);
    expect(await replacedBy(["a", "b"], [1, 1, 1])).toBeNull();
    expect(await replacedBy(["a"], [1, 2, 1])).toEqual(["grid_deployment_fleet[1]"]);
    expect(await replacedBy(["b", "a"], [1, 2, 1])).toEqual(["grid_deployment_many"]);
    expect(new Set(inputsOf(project, "grid_deployment_fleet").map(({ vms }) => vms[0].ip)).size).toBe(3);
    expect(await project.failToApply(build(["b", "a"], Array(224).fill(1)))).toContain("would get the same private IP");
  },
);
