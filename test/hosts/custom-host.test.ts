import { readdirSync } from "node:fs";
import { Content, type Host, RemoteFiles } from "cdktf-provision";
import { Construct } from "constructs";
import { applyTest, setUp } from "../support/needs";

applyTest.quick("any construct that implements Host takes steps", async (lab) => {
  const { box, project } = await setUp(lab);
  class Droplet extends Construct implements Host {
    readonly address = box.address;
    readonly identity = "droplet-1";
    readonly ssh = box.ssh;
  }
  await project.apply(
    (stack) =>
      new RemoteFiles(stack, "files", {
        host: new Droplet(stack, "droplet"),
        files: { [box.path("d/file")]: Content.text("x") },
      }),
  );
  expect(readdirSync(box.path("d"))).toEqual(["file"]);
});
