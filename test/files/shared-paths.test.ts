import { TerraformIterator, TerraformVariable } from "cdktf";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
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

test.each([
  ["lines", (n: number) => ({ edits: { "/a": [Edit.line(`Port ${n}`, { replacing: "^#?Port[[:space:]]" })] } })],
  ["folder modes", (n: number) => ({ directories: { "/a": { folderMode: `75${n}` } } })],
  ["owners", (n: number) => ({ files: { "/a": { content: x, owner: `user${n}` } } })],
])("two sets on one machine, by any login, may not want different %s", (_, wanting) => {
  const { stack, host } = newStack();
  const on = (id: string, props) => new SshHost(stack, id, { address: host.address, ...props });
  new RemoteFiles(stack, "one", { host, ...wanting(1) });
  new RemoteFiles(stack, "equal", { host, ...wanting(1) });
  new RemoteFiles(stack, "elsewhere", { host: on("other", { ssh: { port: 2222 } }), ...wanting(2) });
  expect(() => new RemoteFiles(stack, "two", { host: on("ops", { ssh: { user: "ops" } }), ...wanting(2) })).toThrow(
    'web/two: web/one wants something else at "/a"',
  );
});

opensshTest("two sets that give one block different text with tokens are refused", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("hosts", "");
  const build = (count: number) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const name = new TerraformVariable(stack, "name", { default: "db" }).stringValue;
    for (let i = 0; i < count; i++) {
      new RemoteFiles(stack, `set${i}`, {
        host,
        edits: { [box.path("hosts")]: [Edit.block("peers", Content.text(`${i} ${name}`))] },
      });
    }
  };
  await project.apply(build(1));
  expect(await project.failToApply(build(2))).toContain('another set on this host gives the block "peers"');
  expect(box.read("hosts")).toContain("0 db");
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
