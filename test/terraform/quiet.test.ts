import { DataResource, Fn, Op, TerraformCount, TerraformVariable } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { opensshTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { jsonOf, newStack } from "../support/synth";

const refreshStatus = async (project: Project) =>
  (await project.terraform("plan", "-refresh-only", "-detailed-exitcode")).status;

/** Terraform lists checks in no fixed order, and raises the serial if that has changed. */
const checksIn = (state: string) =>
  JSON.parse(state).check_results.flatMap(({ config_addr, objects }) => (objects ?? [0]).map(() => config_addr));
const stored = (state: string) => (checksIn(state).length > 1 ? JSON.parse(state).resources : state);

async function expectIdle(project: Project) {
  const { state } = project;
  expect((await project.apply()).created).toEqual([]);
  expect(stored(project.state)).toEqual(stored(state));
}

opensshTest.across("engine")("an idle plan or apply changes nothing in the state", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const project = new Project(lab);
  const program = (version: string) => (stack) => {
    const count = TerraformCount.of(2);
    const address = `127.0.0.${Op.add(count.index, 1)}`;
    const identity = `${new DataResource(stack, "vm").id}-${count.index}`;
    const fleet = new SshHost(stack, "fleet", { ssh: boxes[0].ssh, count, address, identity });
    const host = new RemoteSequence(stack, "all", { host: fleet });
    new RemoteFiles(stack, "member", {
      host,
      files: { [`${fleet.pick(boxes.map(({ home }) => home))}/a`]: Content.text(version) },
    });
    const box = new SshHost(stack, "box", boxes[0].props);
    new RemoteFiles(stack, "lone", { host: box, files: { [boxes[0].path("b")]: Content.text(version) } });
    new RemoteCommand(stack, "command", { host: box, inline: [`echo ${version}`] });
    const other = new SshHost(stack, "other", {
      ...boxes[1].props,
      address: new TerraformVariable(stack, "address", { default: "127.0.0.2" }).stringValue,
    });
    new RemoteCommand(stack, "computed", { host: other, inline: [`echo ${Fn.join(" ", fleet.ids)}`] });
  };
  for (const version of ["1", "2"]) {
    await project.apply(program(version));
    expect([await refreshStatus(project), checksIn(project.state).length]).toEqual([0, 1]);
    await expectIdle(project);
  }

  await project.synth(program("3")).terraform("plan", "-out=saved");
  await project.apply(program("2"));
  expect(await project.synth(program("3")).terraform("apply", "saved")).toMatchObject({ ok: true });
  expect([boxes[1].read("a"), boxes[0].read("b")]).toEqual(["3", "3"]);
});

opensshTest.across("engine")("nor with detectDrift, after a first apply or a repair", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply((stack) => {
    const host = new SshHost(stack, "box", { ...box.props, identity: new DataResource(stack, "vm").id });
    const sequence = new RemoteSequence(stack, "all", { host, detectDrift: true });
    new RemoteFiles(stack, "lone", { host, detectDrift: true, files: { [box.path("a")]: Content.text("a") } });
    new RemoteFiles(stack, "member", { host: sequence, files: { [box.path("b")]: Content.text("b") } });
  });
  await expectIdle(project);
  box.write("a", "edited");
  await project.apply();
  expect(box.read("a")).toBe("a");
  await expectIdle(project);
});

opensshTest(
  "what a plan has read for a preview, or of a machine that was there, is dropped by the next apply",
  async (lab) => {
    const { box, project } = await setUp(lab);
    await project.apply((stack) => new DataResource(stack, "vm"));
    await project.apply((stack) => {
      const host = new SshHost(stack, "box", {
        ...box.props,
        identity: new DataResource(stack, "vm").id,
        preview: true,
      });
      new RemoteCommand(stack, "hello", { host, inline: ["true"] });
    });
    const read = () => JSON.parse(project.state).resources.flatMap(({ mode, type }) => (mode === "data" ? type : []));
    expect(read()).toEqual(["external", "terraform_remote_state"]);
    await project.apply();
    expect([read(), await refreshStatus(project)]).toEqual([[], 0]);
    await expectIdle(project);
  },
);

test("the stack says which Terraform it needs, unless the user does", () => {
  const [{ stack }, { stack: own }] = [newStack(), newStack()];
  own.addOverride("terraform.required_version", "~> 1.11");
  expect([stack, own].map((each) => jsonOf(each).terraform.required_version)).toEqual([">= 1.9", "~> 1.11"]);
});
