import { applyTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { textSet } from "../support/sets";

applyTest.quick.onEach("client", "delivery")(
  "removes only what it created, nobody edited and no other state claims",
  async (lab) => {
    const { box, project } = await setUp(lab);
    box.write("found", "the user's");
    await project.apply(textSet(box, { found: "ours", edited: "ours", shared: "ours", plain: "ours" }));
    await new Project(lab).apply(textSet(box, { shared: "ours", theirs: "theirs" }));
    box.write("edited", "by hand");

    const { output } = await project.apply(textSet(box, {}));
    expect(["found", "edited", "shared", "theirs"].map((name) => box.read(name))).toEqual([
      "ours",
      "by hand",
      "ours",
      "theirs",
    ]);
    expect(box.has("plain")).toBe(false);
    expect(output).toContain(`kept ${box.path("found")}: it was there before this set`);
    expect(output).toContain(`kept ${box.path("edited")}: it was edited on the host`);
    expect(output).toContain(`kept ${box.path("shared")}: another set has it`);
  },
);
