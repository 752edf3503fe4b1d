import { readdirSync } from "node:fs";
import { TerraformIterator, TerraformVariable } from "cdktf";
import { Content } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { textSet } from "../support/sets";

applyTest.quick.onEach("client", "delivery")("addEach follows a list that only Terraform knows", async (lab) => {
  const { box, project } = await setUp(lab);
  const template = lab.write("vhost.tftpl", "server ${name};\n");
  project.synth((stack) => {
    const names = TerraformIterator.fromList(new TerraformVariable(stack, "names", { type: "list(string)" }).listValue);
    textSet(
      box,
      {},
    )(stack)
      .addEach("vhosts", names, {
        path: box.path(`conf/${names.key}.conf`),
        content: Content.template(template, { name: names.key }),
        onChange: [`echo "reload ${names.value}" >>log`],
      })
      .addEach("markers", names, { path: box.path(`markers/${names.key}`), content: Content.text("same") });
  });
  await project.setVariables({ names: ["a", "b c"] }).apply();
  expect([box.read("conf/a.conf"), box.read("conf/b c.conf"), box.read("markers/a")]).toEqual([
    "server a;\n",
    "server b c;\n",
    "same",
  ]);
  expect(box.takeLog()).toEqual(["reload a", "reload b c", "after"]);

  await project.setVariables({ names: ["d", "a"] }).apply();
  expect([readdirSync(box.path("conf")).sort(), box.takeLog()]).toEqual([
    ["a.conf", "d.conf"],
    ["reload d", "after"],
  ]);
  await project.setVariables({ names: [] }).apply();
  expect(box.has("conf")).toBe(false);
});
