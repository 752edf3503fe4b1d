import { rmSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { remote } from "../support/commands";
import { applyTest, setUp } from "../support/needs";

applyTest("where onlyIf says no, a step does nothing, removes nothing, and says so", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (name: string) => (stack) => {
    const options = {
      host: new SshHost(stack, "box", { ...box.props, removeOrphans: true }),
      onlyIf: ["test -e wanted"],
    };
    new RemoteFiles(stack, "set", { ...options, files: { [box.path(name)]: Content.text("x") } });
    new RemoteCommand(stack, "command", { ...options, inline: [`echo ${name} >>log`] });
    new RemoteCommand(stack, "never", {
      ...options,
      onlyIf: ["false"],
      inline: ["true"],
      onDestroy: ["echo destroyed >>log"],
    });
  };
  box.write("wanted", "");
  await project.apply(build("a"));
  rmSync(box.path("wanted"));
  const { output } = await project.apply(build("b"));
  expect([output.match(/skipped, because onlyIf said no/g)!.length, box.has("a"), box.has("b")]).toEqual([
    2,
    true,
    false,
  ]);
  await project.destroy();
  expect([box.has("a"), box.takeLog()]).toEqual([false, ["a"]]);
});

applyTest.onEach("shell")(
  "a question about a program that is missing has no answer, unless it is a look-up",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const guarded = (props) => remote(box, { inline: ["echo ran >>log"], ...props });
    expect(await project.failToApply(guarded({ unless: ["pg_isredy"] }))).toContain("write: command -v NAME");
    for (const props of [{ unless: ["test -e 'x"] }, { onlyIf: ["true", "if true; then true"] }]) {
      expect(await project.failToApply(guarded(props))).toContain("failed with exit status 126");
    }
    await project.apply(guarded({ onlyIf: ["command -v pg_isredy"] }));
    expect(box.takeLog()).toEqual([]);
    await project.apply(guarded({ unless: ["command -v pg_isredy >/dev/null"] }));
    expect(box.takeLog()).toEqual(["ran"]);
  },
);
