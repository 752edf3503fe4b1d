import { chmodSync, readFileSync } from "node:fs";
import { TerraformIterator, TerraformResource, TerraformVariable } from "cdktf";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { opensshTest, setUp } from "../support/needs";

opensshTest("text that Terraform builds is previewed by its digest, and a secret edit not at all", async (lab) => {
  const { box, project } = await setUp(lab);
  for (const name of ["same", "other", "conf", "secret.conf", "private.conf", "www/stray", "www/later"]) {
    box.write(name, "plain");
    chmodSync(box.path(name), 0o644);
  }
  lab.write("template", "${word}");
  chmodSync(lab.path("template"), 0o600);
  project.setVariables({ secret: "hunter2" });
  const build = (stack) => {
    const plain = new TerraformVariable(stack, "plain", { default: "plain" }).stringValue;
    const secret = new TerraformVariable(stack, "secret", { sensitive: true }).stringValue;
    const id = new TerraformResource(stack, "later", { terraformResourceType: "terraform_data" }).getStringAttribute(
      "id",
    );
    const items = TerraformIterator.fromList(["x", "y"]);
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", { ...box.props, preview: true }),
      files: {
        [box.path("same")]: Content.text(plain),
        [box.path("other")]: Content.text(secret),
        [box.path("www/later")]: Content.text(id),
      },
      directories: { [box.path("www")]: { purge: true } },
      edits: {
        [box.path("conf")]: [Edit.line(`is ${plain}`)],
        [box.path("secret.conf")]: [Edit.line(secret)],
        [box.path("private.conf")]: [Edit.block("name", Content.template(lab.path("template"), { word: plain }))],
      },
      afterFiles: [`true ${secret}`],
    }).addEach("each", items, { path: box.path(`each-${items.key}`), content: Content.text(items.key) });
  };
  const lines = (await project.plan(build)).match(/(?<=\/set: ).*/g)!;
  expect(lines.map((line) => line.replace(box.path("").replace(/\/?$/, "/"), "")).sort()).toEqual([
    "create each-x",
    "create each-y",
    "edit conf (not made by the library)",
    expect.stringMatching(/^overwrite other \(not made by the library, mode 0644 -> 0600, it is private/),
    "private.conf is not previewed, because its edit is private, and has tokens",
    "purge www/stray (not made by the library)",
    "run afterFiles",
    "secret.conf is not previewed, because its edit is sensitive",
  ]);

  await project.apply();
  expect(box.read("other")).toBe("hunter2");
  const state = readFileSync(project.stateFile, "utf8");
  for (const form of ["hunter2", btoa("hunter2")]) expect(state).not.toContain(form);
  expect(await project.plan()).not.toContain("Preview of");
});
