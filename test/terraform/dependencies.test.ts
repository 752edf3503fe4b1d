import { DataResource } from "cdktf";
import { Content, Provisioner, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";

applyTest("dependsOn, node.addDependency and a set's digest all order steps, in both directions", async (lab) => {
  const { box, project } = await setUp(lab);
  const slowly = (word: string) => `sleep 0.3; echo ${word} >>${box.path("log")}`;
  const quickly = (word: string) => `echo ${word} >>${box.path("log")}`;
  const build = (text: string) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const plain = (id: string, command: string, dependsOn?) =>
      new DataResource(stack, id, { provisioners: [Provisioner.localExec({ command })], dependsOn });
    const first = plain("first", `sleep 1; ${quickly("first")}`);
    const files = new RemoteFiles(stack, "files", {
      host,
      files: { [box.path("file")]: Content.text(text) },
      afterFiles: [slowly("files")],
    });
    files.node.addDependency(first);
    const triggered = new RemoteCommand(stack, "triggered", {
      host,
      inline: [slowly("triggered")],
      triggers: { files: files.digest },
    });
    const middle = plain("middle", slowly("middle"), [triggered]);
    const ordered = new RemoteCommand(stack, "ordered", {
      host,
      inline: [quickly("ordered")],
      dependsOn: [middle, files],
    });
    plain("last", quickly("last")).node.addDependency(ordered);
  };
  await project.apply(build("one"));
  expect(box.takeLog()).toEqual(["first", "files", "triggered", "middle", "ordered", "last"]);
  await project.apply(build("two"));
  expect(box.takeLog()).toEqual(["files", "triggered"]);
});
