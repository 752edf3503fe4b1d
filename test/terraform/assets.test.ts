import { randomBytes } from "node:crypto";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { Content } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { nextSecond } from "../support/process";
import { Project } from "../support/project";
import { textSet } from "../support/sets";

applyTest.onEach("client", "delivery")(
  "the synthesized folder applies elsewhere with its sources gone, binary files included",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const binary = randomBytes(70_000);
    const files = {
      binary: Content.file(lab.write("src/binary", binary)),
      bytes: Content.bytes(binary),
      rendered: Content.template(lab.write("src/t.tftpl", "${n + 1}"), { n: 1 }),
    };
    const build = textSet(box, files, { directories: { [box.path("dir")]: { source: lab.path("src") } } });
    const copy = lab.newFolder("elsewhere");
    cpSync(project.synth(build).folder, copy, { recursive: true });
    const { json } = project;
    expect(new Project(lab).synth(build).json).toEqual(json);
    expect(JSON.stringify(json).length).toBeLessThan(binary.length);
    [lab.path("src"), project.outdir].forEach((folder) => rmSync(folder, { recursive: true }));
    project.folder = copy;
    await project.terraform("plan", "-out=saved");
    await nextSecond();
    await project.applyWith("saved");
    expect(await project.plan()).toContain("No changes");
    for (const name of ["binary", "bytes", "dir/binary"]) {
      expect(readFileSync(box.path(name)).equals(binary)).toBe(true);
    }
    expect(box.read("rendered")).toBe("2");
  },
);
