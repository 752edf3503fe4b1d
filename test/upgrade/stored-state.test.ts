import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fixturesOf, runsNothing } from "../support/fixtures";
import { testWith } from "../support/needs";
import { Project } from "../support/project";
import * as program from "./program-0.1";

// Addresses, triggers and user data against release 0.1's state. Nothing here needs root, a server or a cloud's provider.

const planTest = testWith("a Terraform plan");
const { fixture } = fixturesOf("0.1");

async function planOf(project: Project) {
  expect(await project.terraform("plan", "-refresh=false", "-out=plan")).toMatchObject({ ok: true });
  return JSON.parse((await project.terraform("show", "-json", "plan")).stdout);
}

planTest("every resource of files and commands keeps its address and its triggers", async (lab) => {
  lab.write("key", "");
  const host = { address: "127.0.0.1", ssh: { user: "deploy", port: 22, privateKeyPath: "~/key" } };
  const project = new Project(lab).synth(program.ssh(lab, host));
  copyFileSync(fixture("ssh.json"), project.stateFile);
  const stored = JSON.parse(project.state).resources.flatMap(({ type, name, instances }) =>
    instances.map(({ index_key: key }) => `no-op ${type}.${name}${key === undefined ? "" : JSON.stringify([key])}`),
  );
  const planned = (await planOf(project)).resource_changes.flatMap(({ address, change: { actions } }) => {
    if (!runsNothing(`${actions}`, address)) return `${actions} ${address}`;
    return `${actions}` === "update" ? `no-op ${address}` : [];
  });
  expect(planned.sort()).toEqual(stored.sort());
});

planTest("every instance keeps its address and the bytes of its user data", async (lab) => {
  const project = new Project(lab).synth(program.aws(lab));
  const { variable, resource } = project.json;
  const output = Object.entries<{ user_data_base64 }>(resource.aws_instance).map(([name, instance]) => [
    name,
    { value: instance.user_data_base64, sensitive: true },
  ]);
  writeFileSync(join(project.folder, "cdk.tf.json"), JSON.stringify({ variable, output: Object.fromEntries(output) }));
  const stored = JSON.parse(readFileSync(fixture("aws.json"), "utf8"))
    .resources.filter(({ type }) => type === "aws_instance")
    .map(({ name, instances }) => [name, instances[0].attributes.user_data_base64]);
  const { outputs } = (await planOf(project)).planned_values;
  expect(stored).toHaveLength(2);
  expect(Object.keys(outputs).map((name) => [name, outputs[name].value])).toEqual(stored);
});
