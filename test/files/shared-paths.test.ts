import { TerraformIterator, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { x } from "../support/mistakes";
import { opensshTest, setUp } from "../support/needs";
import { newStack } from "../support/synth";

test("two sets may share an equal file, and no other", () => {
  const { stack, host } = newStack({ forEach: TerraformIterator.fromList(["a", "b"]) });
  const set = (id: string, props) => new RemoteFiles(stack, id, { host, ...props });
  set("one", { files: { "/same": x }, onlyOn: "a" });
  set("equal", { files: { "/same": x }, onlyOn: "a" });
  set("elsewhere", { files: { "/same": Content.text("y") }, onlyOn: "b" });
  expect(() => set("content", { files: { "/same": Content.text("z") } })).toThrow(
    'web/one wants something else at "/same"',
  );
  expect(() => set("mode", { files: { "/same": { content: x, mode: "600" } }, onlyOn: "a" })).toThrow(
    "wants something else",
  );
  expect(() => set("absent", { absent: ["/same"] })).toThrow("wants something else");
});

opensshTest("two sets that disagree about a path which only Terraform knows are refused", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (second: string) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const path = new TerraformVariable(stack, "path", { default: box.path("same") }).stringValue;
    ["1", second].forEach(
      (text, i) => new RemoteFiles(stack, `set${i}`, { host, files: { [path]: Content.text(text) } }),
    );
  };
  expect(await project.failToApply(build("2"))).toContain("another set on this host gives");
  await project.apply(build("1"));
  expect(box.read("same")).toBe("1");
});
