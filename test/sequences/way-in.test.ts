import { readFileSync } from "node:fs";
import { Content, Edit, RemoteFiles, RemoteSequence, RemoteUser, RemoteCommand, SshHost } from "cdktf-provision";
import { opensshTest, rootTest, setUp } from "../support/needs";
import { newScene } from "../support/recorded-host";
import { textSet } from "../support/sets";

// None of these gives confirmLogin.

rootTest.onEach("shell")("a lone set that takes sudo from the login is undone", async (lab) => {
  const { machine, login, project } = await newScene(lab);
  const sudoers = machine.read("/etc/sudoers");
  const failure = await project.failToApply((stack) => {
    const edits = { "/etc/sudoers": [Edit.replace({ matching: "^deploy", by: "delpoy" })] };
    new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", login), sudo: true, edits });
  });
  expect([failure, machine.read("/etc/sudoers")]).toEqual([
    expect.stringContaining("a new login could not use sudo"),
    sudoers,
  ]);
});

rootTest.soak("a member that adds /etc/nologin is undone", async (lab) => {
  const { machine, login, project } = await newScene(lab);
  const failure = await project.failToApply((stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", login), sudo: true });
    new RemoteFiles(stack, "set", { host, files: { "/etc/nologin": Content.text("closed\n") } });
  });
  expect([failure, machine.has("/etc/nologin")]).toEqual([expect.stringContaining("no new login succeeded"), false]);
});

opensshTest("only a change to the way in costs a second login", async (lab) => {
  const { box, project } = await setUp(lab);
  const loginsFor = async (files: Record<string, string>) => {
    const before = box.logins;
    await project.apply(textSet(box, files));
    return box.logins - before;
  };
  expect(await loginsFor({ app: "1" })).toBe(1);
  expect(await loginsFor({ app: "1", ".ssh/authorized_keys": readFileSync(`${box.key}.pub`, "utf8") })).toBe(2);
  expect(await loginsFor({ app: "2", ".ssh/authorized_keys": readFileSync(`${box.key}.pub`, "utf8") })).toBe(1);
});

rootTest("a member without sudo has the group that an earlier one has given the login", async (lab) => {
  const { machine, login, project } = await newScene(lab);
  await machine.sh("groupadd engine; install -d -m 770 -g engine /srv/engine");
  await project.apply((stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", login), sudo: true });
    new RemoteUser(stack, "login", { host, name: "deploy", groups: ["engine"] });
    new RemoteCommand(stack, "use", { host, sudo: false, inline: ["id -un >/srv/engine/user"] });
  });
  expect(machine.read("/srv/engine/user")).toBe("deploy\n");
});
