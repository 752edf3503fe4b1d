import { applyTest, setUp } from "../support/needs";
import { textSet } from "../support/sets";

applyTest.on({ delivery: "per-file" })(
  "an empty file beside an empty folder arrives, whichever is uploaded last",
  async (lab) => {
    const { box, project } = await setUp(lab);
    await project.apply(textSet(box, { empty: "" }));
    await project.apply(textSet(box, { empty: "" }, { directories: { [box.path("folder")]: {} } }));
    expect([box.read("empty"), box.has("folder")]).toEqual(["", true]);
  },
);
