import { DataResource, TerraformVariable } from "cdktf";
import { RemoteCommand, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { run } from "../support/process";

applyTest(
  "the crash guard allows a refresh and an import block at any time, and the import command once applied",
  async (lab) => {
    const { box, project } = await setUp(lab);
    project.synth((stack) => {
      new DataResource(stack, "imported");
      stack.addOverride("import", [{ to: "terraform_data.imported", id: "id" }]);
      for (const [id, count] of Object.entries({ one: undefined, fleet: 2 })) {
        new RemoteCommand(stack, `on_${id}`, {
          host: new SshHost(stack, id, { ...box.props, count }),
          inline: ["true"],
        });
      }
    });
    const succeeded = { ok: true, output: expect.not.stringContaining("Error") };
    expect(await project.terraform("plan", "-refresh-only")).toMatchObject(succeeded);
    expect((await project.apply()).output).toContain("1 imported");
    await run(project.engine, ["state", "rm", "terraform_data.imported"], { cwd: project.folder, env: project.env });
    expect(await project.terraform("import", "terraform_data.imported", "id")).toMatchObject(succeeded);
  },
);

applyTest(
  "a machine without an address fails no plan, and terraform import works before any step has run",
  async (lab) => {
    const { box, project } = await setUp(lab);
    project.setVariables({ address: box.address }).synth((stack) => {
      const address = new TerraformVariable(stack, "address", {}).stringValue;
      new RemoteCommand(stack, "hello", {
        host: new SshHost(stack, "box", { ...box.props, address, identity: "i-1", preview: true }),
        inline: ["true"],
      });
      const fleet = new SshHost(stack, "fleet", { ...box.props, count: 2, identity: new DataResource(stack, "vm").id });
      new RemoteCommand(stack, "each", { host: fleet, inline: ["true"] });
      new DataResource(stack, "old");
    });
    expect(await project.terraform("import", "terraform_data.old", "id")).toMatchObject({ ok: true });
    await project.apply();
    expect(await project.setVariables({ address: "" }).plan()).toContain("No changes");
  },
);
