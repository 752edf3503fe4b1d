import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, DataResource, LocalBackend, TerraformProvider, TerraformStack } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, labTest, setUp } from "../support/needs";
import { jsonOf, newStack } from "../support/synth";

labTest("refuses to be synthesized as HCL", async (lab) => {
  const app = new App({ outdir: lab.newFolder("out"), hclOutput: true });
  const stack = new TerraformStack(app, "web");
  new RemoteCommand(stack, "run", { host: new SshHost(stack, "box", { address: "box" }), inline: ["true"] });
  expect(() => app.synth()).toThrow("Run cdktf synth without --hcl");
});

test.each(["absent", "before", "after"])("there is one null provider when the user's own is %s", (order) => {
  const { stack, host } = newStack();
  if (order === "before") new NullProvider(stack, "null");
  ["a", "b"].forEach((id) => new RemoteCommand(stack, id, { host, inline: ["true"] }));
  if (order === "after") new NullProvider(stack, "null");
  expect(jsonOf(stack).provider).toEqual({ null: [{}] });
});

test.each(["before", "after"])("an external provider that the user declares %s keeps its version", (order) => {
  const { stack, host } = newStack({ preview: true, ssh: { client: "openssh" } });
  const declare = () =>
    new (class extends TerraformProvider {})(stack, "external", {
      terraformResourceType: "external",
      terraformProviderSource: "hashicorp/external",
      terraformGeneratorMetadata: { providerName: "external", providerVersion: "2.3.5" },
    });
  if (order === "before") declare();
  new RemoteCommand(stack, "run", { host, inline: ["true"] });
  if (order === "after") declare();
  const { data, terraform } = jsonOf(stack);
  expect(["external" in data, terraform.required_providers.external.version]).toEqual([true, "2.3.5"]);
});

test("the resources' addresses, which users have in their state, do not change", () => {
  const { stack, host } = newStack();
  new RemoteFiles(stack, "site", {
    host,
    files: { "/etc/a.conf": Content.text("a"), "/etc/aconf": Content.text("a") },
  });
  new RemoteCommand(stack, "migrate", { host, inline: ["true"] });
  const addresses = Object.entries(jsonOf(stack).resource).flatMap(([type, named]) =>
    Object.keys(named!).map((name) => `${type}.${name}`),
  );
  expect(addresses).toMatchInlineSnapshot(`
   [
     "null_resource.migrate_run_02EDB807",
     "null_resource.site_after_files_B61509B1",
     "null_resource.site_file_etc_a_conf_d3a3fa99_8619B235",
     "null_resource.site_file_etc_aconf_6919bafc_605E99E3",
     "terraform_data.box_ready_D96A7844",
     "terraform_data.box_ready_address_FAE7F90E",
     "terraform_data.box_ready_check_E71C1432",
     "terraform_data.box_ready_repair_F99C9E30",
     "terraform_data.box_ready_seen_DF093EBE",
     "terraform_data.cdktf-provision-first",
     "terraform_data.cdktf-provision-refusal",
     "terraform_data.migrate_run_check_91F6FEE1",
     "terraform_data.migrate_run_repair_F59B6F83",
     "terraform_data.migrate_run_seen_A10DB719",
     "terraform_data.site_after_files_check_051C532F",
     "terraform_data.site_after_files_repair_B32A1FDC",
     "terraform_data.site_after_files_seen_1BD67509",
     "terraform_data.site_owner_3657CFA7",
   ]
  `);
});

applyTest("steps can be in another stack than their host", async (lab) => {
  const { box, project } = await setUp(lab);
  const app = new App({ outdir: project.outdir });
  const [machines, software] = ["machines", "software"].map((id) => new TerraformStack(app, id));
  [machines, software].forEach((stack) => new LocalBackend(stack, { path: lab.path(`${stack.node.id}.tfstate`) }));
  const server = new DataResource(machines, "server");
  const host = new SshHost(machines, "box", { ...box.props, identity: server.id });
  new RemoteFiles(software, "files", {
    host,
    files: { [box.path("id")]: Content.text(`id ${server.id}`) },
    dependsOn: [server],
  });
  app.synth();
  for (const id of ["machines", "software"]) {
    project.folder = `${project.outdir}/stacks/${id}`;
    await project.apply();
  }
  expect(box.read("id")).toMatch(/^id [\da-f-]{36}$/);
});
