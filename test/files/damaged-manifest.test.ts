import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Delivery, SshClient } from "cdktf-provision";
import { Scene } from "../support/faults";
import { applyTest } from "../support/needs";

for (const [fault, change] of Object.entries({
  "cut short": (text: string) => text.slice(0, 150),
  "from a newer release": (text: string) => text.replace("manifest\t1", "manifest\t2"),
})) {
  applyTest.on(fault === "cut short" ? {} : { client: SshClient.OPENSSH, delivery: Delivery.BUNDLE })(
    `the manifest is ${fault}`,
    async (lab) => {
      const scene = await Scene.start(lab, lab.delivery);
      const manifest = `${scene.box.workFolder}/sets/${readdirSync(`${scene.box.workFolder}/sets`)[0]}/manifest`;
      const changed = change(readFileSync(manifest, "utf8"));
      writeFileSync(manifest, changed);
      expect((await scene.project.apply()).output).toContain("manifest is damaged or from a newer release");
      expect(readFileSync(`${manifest}.unreadable`, "utf8")).toBe(changed);
      // Nothing says any more that the set created it, so it must still be there.
      rmSync(scene.box.path("conf/only-in-1"));
      await scene.expectConverged();
    },
  );
}
