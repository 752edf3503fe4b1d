import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { DataResource } from "cdktf";
import { hello } from "../support/commands";
import { opensshTest, setUp } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { tool } from "../support/tools";

const publicKey = (key: string) => readFileSync(`${key}.pub`, "utf8");

async function changeKey(box: Sshd) {
  await box.stop();
  writeFileSync(box.hostKey, readFileSync(await box.lab.newKey("ecdsa")));
  rmSync(`${box.hostKey}.pub`, { force: true });
  await box.listen();
}

opensshTest("each hop can be pinned, with a key of any type, and the bastion has its own login", async (lab) => {
  const ed25519 = await lab.newKey();
  const [box, jump] = [await Sshd.start(lab, { config: [`HostKey ${ed25519}`] }), await Sshd.start(lab)];
  const privateKeyPath = lab.write('100% "my" key\'s', readFileSync(jump.key), 0o600);
  const pinned = (ofHost: string, ofBastion: string) =>
    hello(box, {
      hostKey: publicKey(ofHost),
      bastion: { address: jump.address, port: jump.port, privateKeyPath, hostKey: publicKey(ofBastion) },
    });
  for (const keys of [
    [ed25519, box.hostKey],
    [jump.hostKey, jump.hostKey],
  ] as const) {
    expect(await new Project(lab).failToApply(pinned(...keys))).toContain("is not the one in hostKey");
  }
  for (const key of [ed25519, box.hostKey]) await new Project(lab).apply(pinned(key, jump.hostKey));
  expect(box.takeLog()).toEqual(["hello", "hello"]);
});

opensshTest("the first key of an identity is remembered, and a change is refused with the cure", async (lab) => {
  const { box, project } = await setUp(lab);
  const step = (n: number, identity: string) => hello(box, {}, `echo ${n} >>log`, { identity });
  await project.apply(step(1, "first"));
  await changeKey(box);
  const [, cure] = /has changed.* run: (rm '[^']+')/.exec(await project.failToApply(step(2, "first")))!;
  await run("sh", ["-c", cure]);
  await project.apply();
  await changeKey(box);
  await project.apply(step(3, "second"));
  expect(box.takeLog()).toEqual(["1", "2", "3"]);
});

opensshTest("with no client given, a changed key is refused, and a command gets no agent", async (lab) => {
  const { box, project } = await setUp(lab);
  project.env.SSH_AUTH_SOCK = lab.path("agent");
  await lab.start(tool("ssh-agent")!, ["-D", "-a", lab.path("agent")]).printed(/Agent pid/);
  await run(tool("ssh-add")!, [box.key], { env: project.env });
  const step = (n: number) =>
    hello(box, { client: undefined, privateKeyPath: undefined }, `echo ${n} $SSH_AUTH_SOCK >>log`);
  await project.apply(step(1));
  await changeKey(box);
  expect(await project.failToApply(step(2))).toContain("has changed");
  expect(box.takeLog()).toEqual(["1"]);
});

opensshTest(
  "a key that the user's known hosts contradict is refused, unless the stack has just made the machine",
  async (lab) => {
    const { box, project } = await setUp(lab);
    lab.write(".ssh/known_hosts", `[${box.address}]:${box.port} ${publicKey(await lab.newKey("ecdsa"))}`);
    expect(await project.failToApply(hello(box))).toContain("is not the one in your known hosts, so nothing was sent");
    expect(box.logins).toBe(0);

    const made = new Project(lab);
    const step = (n: number) => (stack) =>
      hello(box, {}, `echo ${n} >>log`, { identity: new DataResource(stack, "vm").id })(stack);
    for (const n of [1, 2]) await made.apply(step(n));
    expect(box.takeLog()).toEqual(["1", "2"]);
  },
);

opensshTest("where Terraform runs on Windows, the plan names the built-in client", async (lab) => {
  const { box, project } = await setUp(lab);
  project.rewrite = (json) => JSON.parse(JSON.stringify(json).replaceAll('abspath(\\".\\")', '\\"C:/work\\"'));
  expect(await project.failToApply(hello(box))).toMatch(/runs on Windows.*SshClient.BUILT_IN.*verifies no host/);
  expect(box.logins).toBe(0);
});
