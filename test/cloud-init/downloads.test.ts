import { TerraformOutput, TerraformVariable } from "cdktf";
import { CloudInit, Content } from "cdktf-provision";
import { sha256 } from "../../lib/terraform/ids";
import { boot } from "../support/boot";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";

const BUSYBOX_SERVER = `mkdir -p /srv/www /srv/old/deep; cd /srv; printf tool >www/tool; printf theirs | tee found secret >old/deep/file
  ln -s /srv/www old/link; busybox ip link set lo up; busybox httpd -p 127.0.0.1:8080 -h www >/dev/null 2>&1`;

rootTest(
  "real cloud-init downloads, seeds, removes trees and sets permissions, and stops at a wrong digest",
  async (lab) => {
    const project = new Project(lab);
    await project.apply((stack) => {
      const digest = new TerraformVariable(stack, "digest", { default: sha256("tool") }).stringValue;
      const download = (expected: string) => Content.url("http://127.0.0.1:8080/tool", { sha256: expected });
      const seed = { content: Content.text("it's é"), ifMissing: true };
      const cloudInit = new CloudInit({
        config: { users: [{ name: "newcomer" }] },
        files: {
          "/srv/bin/tool": { content: download(digest), mode: "4750", owner: "newcomer" },
          "/srv/found": seed,
          "/srv/seed": seed,
        },
        absent: ["/srv/old", "/srv/never"].map((path) => ({ path, recursive: true })),
        permissions: { "/srv/secret": { mode: "0640", group: "newcomer" } },
        commands: ["touch /srv/reached"],
      }).addFile("/srv/bin/wrong", download(sha256("other")));
      new TerraformOutput(stack, "data", { value: cloudInit.userDataBase64() });
    });
    const machine = await boot(lab, Buffer.from(project.outputs.data, "base64"), BUSYBOX_SERVER);
    expect(["bin/tool", "found", "seed", "www/tool"].map((name) => machine.read(`/srv/${name}`))).toEqual([
      "tool",
      "theirs",
      "it's é",
      "tool",
    ]);
    expect([await machine.attributes("/srv/bin/tool"), await machine.attributes("/srv/secret")]).toEqual([
      "4750 newcomer:newcomer",
      "640 root:newcomer",
    ]);
    expect([await machine.sh("ls -A /srv/bin"), machine.has("/srv/old"), machine.has("/srv/reached")]).toEqual([
      "tool\n",
      false,
      false,
    ]);
    expect(machine.read("/var/log/cloud-init-output.log")).toContain("cannot fetch /srv/bin/wrong");
  },
);
