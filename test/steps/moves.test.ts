import { Content, LocalCommand, RemoteCommand, RemoteFiles, RemoteResource, SshHost } from "cdktf-provision";
import { Construct } from "constructs";
import { applyTest, setUp } from "../support/needs";
import { SETTING } from "../support/resources";
import { jsonOf, newStack } from "../support/synth";

applyTest.quick.onEach("delivery")("with movedFrom nothing runs again, and a set's files stay its own", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("setting", "");
  const build = (hasMoved: boolean, names: string[]) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const scope = hasMoved ? new Construct(stack, "site") : stack;
    const from = (id: string) => ({ host, movedFrom: hasMoved ? id : undefined });
    const files = Object.fromEntries(names.map((name) => [box.path(name), Content.text(name)]));
    new RemoteFiles(scope, hasMoved ? "files" : "site", { ...from("site"), delivery: lab.delivery, files });
    new RemoteCommand(scope, "2fa", {
      ...from("2fa"),
      inline: ["echo command >>log"],
      onDestroy: ["echo destroyed >>log"],
    });
    new LocalCommand(scope, "local", { ...from("local"), inline: [`echo local >>${box.path("log")}`] });
    new RemoteResource(scope, "it", { ...from("it"), ...SETTING, environment: { VALUE: "x" } });
  };
  await project.apply(build(false, ["a", "b"]));
  box.takeLog();
  const logins = box.logins;
  expect([(await project.apply(build(true, ["a", "b"]))).created, box.logins]).toEqual([[], logins]);
  await project.apply(build(true, ["a"]));
  expect([box.has("a"), box.has("b"), box.takeLog()]).toEqual([true, false, []]);
});

test("movedFrom may not name a living construct, or the same one twice", () => {
  const { stack, host } = newStack();
  const step = (id: string, movedFrom?: string) => new RemoteCommand(stack, id, { host, inline: ["true"], movedFrom });
  step("new", "old");
  expect(() => step("newer", "old")).toThrow('web/newer: web/new has the same movedFrom, "old"');
  expect(() => step("odd", "/old")).toThrow("is not a path in the stack");
  step("old");
  expect(() => jsonOf(stack)).toThrow('movedFrom "old" names a construct that is still in the code');
});

test("movedFrom may begin with the stack's name only where a construct has or had that name", () => {
  const moved = (movedFrom: string, scopeId = "other") => {
    const { stack, host } = newStack();
    new RemoteCommand(stack, "new", { host, inline: ["true"], movedFrom });
    new Construct(stack, scopeId);
    return jsonOf(stack).moved;
  };
  expect(() => moved("web/old")).toThrow(
    `movedFrom "web/old" begins with the stack's name. Write "old", or "./web/old"`,
  );
  expect(moved("./web/old")).toEqual(moved("web/old", "web"));
  expect(moved("./web/old")[0].from).toContain(".web_old_");
});
