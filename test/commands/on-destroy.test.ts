import { TerraformVariable } from "cdktf";
import { COMMANDS, local, remote } from "../support/commands";
import { applyTest, setUp } from "../support/needs";

describe.each(COMMANDS)("%s", (_, command, commandTest) => {
  commandTest.quick.onEach(
    "engine",
    "client",
    "shell",
  )("onDestroy runs on destroy, as last edited, and not when the command runs again", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (create: string, destroy: string) => (stack) => {
      const name = new TerraformVariable(stack, "name", { default: "it's me" }).stringValue;
      command(box, {
        inline: [`echo ${create} >>log`],
        onDestroy: [`echo "${destroy} $NAME" >>log`],
        environment: { NAME: name },
      })(stack);
    };
    await project.apply(build("join", "leave"));
    await project.apply(build("join", "farewell"));
    await project.apply(build("rejoin", "farewell"));
    expect(box.takeLog()).toEqual(["join", "rejoin"]);
    expect(project.state).not.toContain("farewell");
    await project.destroy();
    expect(box.takeLog()).toEqual(["farewell it's me"]);
  });
});

applyTest("a local onDestroy refuses to put a secret in the state", async (lab) => {
  const { box, project } = await setUp(lab);
  const output = await project.setVariables({ secret: "hunter2" }).failToApply((stack) => {
    const secret = new TerraformVariable(stack, "secret", { sensitive: true }).stringValue;
    local(box, { inline: ["true"], onDestroy: ["true"], environment: { SECRET: secret } })(stack);
  });
  expect(output).toContain("has a sensitive value");
  expect(output + project.state).not.toContain("hunter2");
});

applyTest.onEach("client")(
  "onDestroy survives a new key, and the user chooses what a host that is down means",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const newKey = await lab.newKey();
    const props = { inline: ["true"], onDestroy: ["echo destroyed >>log"] };
    const ssh = { ...box.ssh, privateKeyPath: newKey, timeout: "2s" };
    await project.apply(remote(box, props));
    box.authorize(newKey);
    expect((await project.apply(remote(box, props, { ssh }))).created).toEqual([]);
    await project.apply(remote(box, props, { ssh, identity: "another machine" }));
    expect(box.takeLog()).toEqual(["destroyed"]);

    await box.stop();
    expect(await project.failToApply(undefined, "-destroy")).toMatch(/connection refused/i);
    project.synth(remote(box, { ...props, onDestroyFailure: "continue" }, { ssh, identity: "another machine" }));
    expect(await project.destroy()).toContain("Destroy complete");
  },
);

applyTest.onEach("client")(
  "an onDestroy that fails says that an edit has not reached it, and how to go on",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (onDestroy: string, identity: string) =>
      remote(box, { inline: ["true"], onDestroy: [onDestroy] }, { identity });
    await project.apply(build("false", "old"));
    expect(await project.failToApply(build("echo left >>log", "new"))).toMatch(
      /an edit since has not reached it.*apply once with the machine unchanged/,
    );
    await project.apply(build("echo left >>log", "old"));
    await project.apply(build("echo left >>log", "new"));
    expect(box.takeLog()).toEqual(["left"]);
  },
);
