import { statSync } from "node:fs";
import { DataResource, TerraformIterator, TerraformLocal, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { watched } from "../support/sets";

applyTest.onEach("client", "delivery")(
  "a file moves between sets untouched, though the set that it leaves runs first",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (owner: string) => (stack) => {
      const host = new SshHost(stack, "box", box.props);
      const names = TerraformIterator.fromList(new TerraformVariable(stack, "names", { default: ["x"] }).listValue);
      const first = new RemoteFiles(stack, "first", { host, delivery: lab.delivery });
      const second = new RemoteFiles(stack, "second", { host, delivery: lab.delivery, dependsOn: [first] });
      (owner === "first" ? first : second)
        .addFile(box.path("moved"), watched("text"))
        .addEach("each", names, { path: box.path(`each-${names.key}`), ...watched("text") });
    };
    await project.apply(build("first"));
    const inodes = () =>
      ["moved", "each-x"]
        .map((name) => statSync(box.path(name), { bigint: true }))
        .map((s) => [s.ino, s.ctimeNs].join());
    const before = inodes();
    box.takeLog();
    await project.apply(build("second"));
    expect([inodes(), box.takeLog()]).toEqual([before, []]);
  },
);

applyTest("a file stays when it moves to a sibling whose list is literal, or a local", async (lab) => {
  const { box, project } = await setUp(lab);
  const names = ["shop.example.com", "in.a.local"];
  const build = (hasMoved: boolean) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const first = new RemoteFiles(stack, "first", { host });
    const second = new RemoteFiles(stack, "second", { host, dependsOn: [first] });
    const lists = [[names[0]], new TerraformLocal(stack, "names", [names[1]]).asList].map((list) =>
      TerraformIterator.fromList(list),
    );
    if (hasMoved) {
      lists.forEach((each, i) => second.addEach(`each${i}`, each, { path: box.path(`${each.key}`), ...watched("x") }));
    } else names.forEach((name) => first.addFile(box.path(name), watched("x")));
    // This path comes from what waits for the first set, so to claim it there would close a cycle.
    const late = new DataResource(stack, "late", { dependsOn: [first] });
    second.addFile(box.path(`${new TerraformLocal(stack, "late_id", late.id).asString}`), Content.text("x"));
  };
  await project.apply(build(false));
  box.takeLog();
  const { output } = await project.apply(build(true));
  expect([output.includes("removed /"), box.takeLog()]).toEqual([false, []]);
});
