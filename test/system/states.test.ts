import { readFileSync } from "node:fs";
import { ref } from "cdktf";
import { RemoteUser, RemovalPolicy, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

async function setUp(lab) {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd())("deploy");
  const users = async () =>
    (await machine.sh("cut -d : -f 1 /etc/passwd | grep -E '^(app-|both)' | sort | xargs")).trim();
  const program = (name: string) => (stack) => {
    const props = {
      host: new SshHost(stack, "box", { ...login, removeOrphans: true }),
      sudo: true,
      removalPolicy: RemovalPolicy.DESTROY,
    };
    new RemoteUser(stack, "own", { ...props, name });
    new RemoteUser(stack, "shared", { ...props, name: "both" });
  };
  return { machine, login, users, program };
}

rootTest.on({ client: "openssh" })(
  "a workspace removes only its own, and not what another still wants",
  async (lab) => {
    const { users, program } = await setUp(lab);
    const project = new Project(lab).synth(program(`app-${ref("terraform.workspace")}`));
    await project.init();
    const select = (name: string) =>
      lab.start(project.engine, ["workspace", "select", "-or-create", name], { cwd: project.folder, env: project.env })
        .done;
    for (const name of ["prod", "pr42"]) {
      await select(name);
      await project.apply();
    }
    expect(await users()).toBe("app-pr42 app-prod both");
    await project.destroy();
    expect(await users()).toBe("app-prod both");
    await project.apply();
    await select("prod");
    await project.destroy();
    expect(await users()).toBe("app-pr42 both");
    await select("pr42");
    await project.destroy();
    expect(await users()).toBe("");
  },
);

rootTest
  .on({ client: "openssh" })
  .soak("two states with one stack name and one workspace are told apart too", async (lab) => {
    const { machine, users, program } = await setUp(lab);
    const [first, second] = [new Project(lab), new Project(lab)];
    await first.apply(program("app-first"));
    await second.apply(program("app-second"));
    await second.destroy();
    expect(await users()).toBe("app-first both");

    machine.write("/home/deploy/.cdktf-provision/format", "5\n");
    expect(await first.failToApply(program("app-other"))).toContain("a later release of cdktf-provision has used");
    expect(await users()).toBe("app-first both");
  });

rootTest.on({ client: "openssh" })("a step that onlyIf skips holds on to no key and no group", async (lab) => {
  const { machine, login } = await setUp(lab);
  const key = readFileSync(`${await lab.newKey()}.pub`, "utf8").trim();
  const project = new Project(lab);
  const program = (isRevoked: boolean, condition: string) => (stack) => {
    const common = { host: new SshHost(stack, "box", login), sudo: true, name: "ada" };
    const access = { groups: ["sudo"], authorizedKeys: [key] };
    const maybe = new RemoteUser(stack, "maybe", { ...common, ...access, onlyIf: [condition] });
    new RemoteUser(stack, "always", { ...common, ...(!isRevoked && access), dependsOn: [maybe] });
  };
  const access = () => machine.sh("id -nG ada; grep -c ssh- /home/ada/.ssh/authorized_keys || :");
  await project.apply(program(false, "false"));
  await project.apply(program(true, "false"));
  expect(await access()).toBe("ada\n0\n");

  await project.apply(program(false, "true"));
  await project.apply(program(true, "true"));
  expect(await access()).toBe("ada sudo\n1\n");
  await project.apply(program(false, "true"));
  await project.apply(program(true, "false"));
  expect(await access()).toBe("ada\n0\n");
});

rootTest.on({ client: "openssh" })("the undo of a user whose home has a backslash takes the home away", async (lab) => {
  const { machine, login } = await setUp(lab);
  const authorizedKeys = [readFileSync(`${await lab.newKey()}.pub`, "utf8").trim()];
  const healthCheck = { stableFor: "0s", inline: ["test ! -s /home/a\\\\cb/.ssh/authorized_keys"], timeout: "1ms" };
  const failure = await new Project(lab).failToApply(
    (stack) =>
      new RemoteUser(stack, "ada", {
        ...{ host: new SshHost(stack, "box", login), sudo: true },
        ...{ name: "ada", home: "/home/a\\cb", authorizedKeys, healthCheck },
      }),
  );
  expect(failure).toMatch(/healthCheck failed.*The change is undone/);
  expect(await machine.sh("ls /home | xargs")).not.toContain("cb");
});
