import { GridNetwork, GridProvider, GridVm } from "cdktf-provision/grid";
import { type Answers, withStandIns } from "./grid";
import type { Lab } from "./lab";
import { testWith } from "./needs";
import { Project } from "./project";

// The provider and a live grid cannot run here. Real Terraform evaluates the expressions, with stand-ins for both.

export const planTest = testWith("terraform");

export function standIn(lab: Lab, answers?: Answers) {
  const project = new Project(lab);
  project.rewrite = withStandIns(answers);
  if (answers?.port) lab.write(".ssh/config", `Port ${answers.port}\n`);
  return project;
}

export function networkIn(stack, props = {}) {
  new GridProvider(stack, "grid");
  return new GridNetwork(stack, "net", { name: "net", ipRange: "10.1.0.0/16", ...props });
}

export const oneVm = (props) => (stack) =>
  new GridVm(stack, "vm", { network: networkIn(stack), node: 1, name: "vm1", memory: 1024, ...props });

export const inputsOf = (project: Project, name: string) =>
  JSON.parse(project.state)
    .resources.find((each) => each.name === name)
    .instances.map(({ attributes }) => attributes.input.value);

export const isReplaced = (plan: string) => /# terraform_data.grid_deployment_\S+ will be replaced/.test(plan);
