import { chmodSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { Delivery } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { textSet } from "../support/sets";

applyTest.quick.onEach("client", "delivery")(
  "a folder arrives whole, and its renames and exec bits count",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const long = `${"long-".repeat(30)}/${"é".repeat(100)}`;
    const names = [".hidden", "sub/my café.txt", "new\nline", "-dash", long];
    names.forEach((name) => lab.write(`site/${name}`, name));
    lab.write("site/run", "#!/bin/sh\n", 0o755);
    lab.write("site/sub/app.js.map", "excluded");
    mkdirSync(lab.path("site/empty"));
    symlinkSync(lab.write("outside", "linked"), lab.path("site/link"));
    const directories = {
      [box.path("www/")]: { source: lab.path("site"), exclude: ["*.map"], onChange: ["echo changed >>log"] },
    };
    const build = textSet(box, {}, { directories });

    await project.apply(build);
    expect(box.logins).toBe(lab.loginsFor(lab.delivery === Delivery.BUNDLE ? 2 : 3));
    expect(names.map((name) => box.read(`www/${name}`))).toEqual(names);
    expect([box.mode("www/run"), box.read("www/link"), box.has("www/empty"), box.has("www/sub/app.js.map")]).toEqual([
      "755",
      "linked",
      true,
      false,
    ]);
    box.takeLog();

    box.write("www/not-ours", "kept");
    renameSync(lab.path("site/.hidden"), lab.path("site/renamed"));
    await project.apply(build);
    expect([box.has("www/.hidden"), box.read("www/renamed"), box.read("www/not-ours")]).toEqual([
      false,
      ".hidden",
      "kept",
    ]);
    chmodSync(lab.path("site/run"), 0o644);
    await project.apply(build);
    expect(box.mode("www/run")).toBe("644");
    expect(box.takeLog()).toEqual(["changed", "after", "changed", "after"]);
  },
);
