import { TerraformVariable } from "cdktf";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { COMMANDS } from "../support/commands";
import { applyTest, setUp } from "../support/needs";

describe.each(COMMANDS)("%s", (_, command, commandTest) => {
  commandTest("showDiff shows the changed line and no secret, and turning it on runs nothing", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (word: string, showDiff: boolean) =>
      command(box, { inline: ["echo ran >>log", `: ${word}`], showDiff });
    await project.apply(build("old", false));
    await project.apply(build("old", true));
    expect([box.takeLog(), await project.plan(build("new", true))]).toEqual([
      ["ran"],
      expect.stringMatching(/- : old\n.*\+ : new/),
    ]);
    const { output } = await project.apply((stack) => {
      build(new TerraformVariable(stack, "secret", { sensitive: true, default: "hunter2" }).stringValue, true)(stack);
    });
    expect(output + project.state).not.toContain("hunter2");
  });
});

applyTest.onEach("engine", "client")(
  "showDiff shows changed lines and a folder's files, and digests for the rest",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build =
      (word: string, showDiff = true) =>
      (stack) => {
        const secret = new TerraformVariable(stack, "secret", { sensitive: true, default: `hunter2-${word}` })
          .stringValue;
        const open = new TerraformVariable(stack, "open", { default: word }).stringValue;
        lab.write("site/page", `same\npage ${word}\n`);
        new RemoteFiles(stack, "set", {
          host: new SshHost(stack, "box", box.props),
          showDiff,
          afterFiles: ["echo after >>log"],
        })
          .addDirectory(box.path("www"), { source: lab.path("site") })
          .addFile(box.path("open"), Content.text(`same\nvalue ${open}\n`))
          .addFile(box.path("secret"), Content.template(lab.write("t", "${secret}"), { secret }))
          .addFile(box.path("binary"), Content.bytes(Buffer.from(`\0binary ${word}`)))
          .addFile(box.path("large"), Content.text(`large ${word}\n`.repeat(10_000)));
      };
    await project.apply(build("old", false));
    const logins = box.logins;
    await project.apply(build("old"));
    expect([box.takeLog(), box.logins]).toEqual([["after"], logins]);
    const { output } = await project.apply(build("new"));
    expect(output).toMatch(/www\/page" += <<-EOT\n +same\n +- page old\n +\+ page new/);
    expect(output).toMatch(/- value old\n +\+ value new/);
    expect(output + project.state).not.toMatch(/hunter2|binary new|large new/);
  },
);
