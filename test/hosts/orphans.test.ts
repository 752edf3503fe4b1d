import { readdirSync, statSync } from "node:fs";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { Project } from "../support/project";

applyTest.onEach("client")(
  "removeOrphans prunes a set that leaves or is destroyed, and loses nothing to a rename",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build =
      (sets: Record<string, string[]>, removeOrphans = true) =>
      (stack) => {
        const host = new SshHost(stack, "box", { ...box.props, removeOrphans });
        for (const [id, names] of Object.entries(sets)) {
          const files = Object.fromEntries(names.map((name) => [box.path(`www/${name}`), Content.text(name)]));
          new RemoteFiles(stack, id, { host, files, afterFiles: [`echo ${id} >>log`] });
        }
      };
    const left = () => [box.has("www") ? readdirSync(box.path("www")) : "nothing", box.takeLog()];
    await new Project(lab).apply((stack) => {
      const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
      new RemoteFiles(stack, "other-state", { host, files: { [box.path("theirs")]: Content.text("x") } });
    });
    await project.apply(build({ one: ["a", "b"], two: ["c"] }, false));
    box.takeLog();
    await project.apply(build({ one: ["a", "b"], two: ["c"] }));
    const { ino } = statSync(box.path("www/a"));
    await project.apply(build({ renamed: ["a"], two: ["c"] }));
    expect([left(), statSync(box.path("www/a")).ino]).toEqual([[["a", "c"], ["one"]], ino]);
    await project.apply(build({}));
    expect(left()[0]).toBe("nothing");

    await project.apply(build({ three: ["d"] }));
    await project.destroy();
    expect([left(), box.has("theirs")]).toEqual([["nothing", ["three", "three"]], true]);
    await project.apply();
    await box.stop();
    expect(await project.destroy()).toContain("Destroy complete");
  },
);
