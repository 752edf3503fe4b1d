import { readFileSync } from "node:fs";
import { hello } from "../support/commands";
import { opensshTest, setUp } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";

const publicKey = (key: string) => readFileSync(`${key}.pub`, "utf8");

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
  const changeKey = async () => {
    await box.stop();
    lab.write(box.hostKey.slice(lab.folder.length), readFileSync(await lab.newKey("ecdsa")));
    await run("rm", ["-f", `${box.hostKey}.pub`]);
    await box.listen();
  };
  await project.apply(step(1, "first"));
  await changeKey();
  const [, cure] = /has changed.* run: (rm '[^']+')/.exec(await project.failToApply(step(2, "first")))!;
  await run("sh", ["-c", cure]);
  await project.apply();
  await changeKey();
  await project.apply(step(3, "second"));
  expect(box.takeLog()).toEqual(["1", "2", "3"]);
});
