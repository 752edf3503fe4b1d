import { lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { Content } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { textSet } from "../support/sets";

applyTest.onEach("client", "delivery")(
  "the host refuses bad destinations before it touches anything, and replaces a symlink",
  async (lab) => {
    const { box, project } = await setUp(lab);
    mkdirSync(box.path("folder"));
    box.write("file", "");
    const output = await project.failToApply(textSet(box, { good: "x", folder: "x", "file/below": "x" }));
    expect(output).toContain(`destination ${box.path("folder")} is a folder on the host`);
    expect(output).toContain(`${box.path("file")} must be a folder`);

    const fromVariables = (stack) => {
      const [path, mode] = ["path", "mode"].map((name) => new TerraformVariable(stack, name, {}).stringValue);
      textSet(box, { good: "x" })(stack).addFile(path, { content: Content.text("x"), mode });
    };
    const refused = await project.setVariables({ path: "~/relative", mode: "rw" }).failToApply(fromVariables);
    expect(refused).toMatch(/mode "rw" of .* destination "~\/relative" is not an absolute path/);
    expect(await project.setVariables({ path: box.path("good"), mode: "600" }).failToApply()).toContain(
      "is given twice",
    );
    expect(box.has("good")).toBe(false);

    box.write("target", "the user's");
    symlinkSync("target", box.path("link"));
    await project.setVariables({ path: box.path("link") }).apply();
    expect([box.read("target"), lstatSync(box.path("link")).isFile(), box.mode("link")]).toEqual([
      "the user's",
      true,
      "600",
    ]);
  },
);
