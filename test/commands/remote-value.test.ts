import { cpSync, readdirSync, rmSync } from "node:fs";
import { DataResource, TerraformIterator, TerraformOutput } from "cdktf";
import { Content, Provisioner, RemoteFiles, RemoteResource, RemoteValue, SshHost } from "cdktf-provision";
import { savesAsItGoes } from "../support/faults";
import { startFleet } from "../support/fleet";
import { opensshTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";

const valueOn = (box, props) => (stack) => {
  const { value } = new RemoteValue(stack, "it", { host: new SshHost(stack, "box", box.props), ...props });
  new TerraformOutput(stack, "value", { value, sensitive: true });
};

opensshTest.quick.onEach("engine", "shell")(
  "a value is exact past a noisy login, is never shown, and travels with the state",
  async (lab) => {
    const { box, project } = await setUp(lab, {
      config: ['ForceCommand printf "Welcome aboard"; sh -c "$SSH_ORIGINAL_COMMAND"'],
    });
    const secret = "hunter2 ${x} é\r\n\n";
    box.write("it's secret", secret);
    const { output } = await project.apply(valueOn(box, { path: box.path("it's secret") }));
    expect(project.outputs.value).toBe(secret);
    expect([output.includes("hunter2"), output.includes(btoa("hunter"))]).toEqual([false, false]);
    expect(readdirSync(`${project.folder}/.terraform/cdktf-provision`)).toEqual([]);

    const elsewhere = new Project(lab).synth(valueOn(box, { path: box.path("it's secret") }));
    cpSync(project.stateFile, elsewhere.stateFile);
    expect([await elsewhere.plan(), box.logins]).toEqual([expect.stringContaining("No changes"), 1]);

    project.synth(valueOn(box, { inline: ["echo shown >&2", "printf 'a\\n\\n'"] }));
    await project.terraform("plan", "-out=saved");
    expect([(await project.applyWith("saved")).output, project.outputs.value]).toEqual([
      expect.stringContaining(": shown"),
      "a\n",
    ]);
    await project.apply(valueOn(box, { inline: ["true"] }));
    expect(project.outputs.value).toBe("");
  },
);

opensshTest("a value that is missing, too large or not UTF-8 is an error, and blocks no destroy", async (lab) => {
  const { box, project } = await setUp(lab);
  const sized = (bytes: number) => valueOn(box, { inline: [`head -c ${bytes} /dev/zero | tr '\\0' x`] });
  await project.apply(sized(2 ** 20));
  expect(project.outputs.value).toHaveLength(2 ** 20);
  expect(await project.failToApply(sized(2 ** 20 + 1))).toContain("the limit is 1 MiB");
  expect(await project.failToApply(valueOn(box, { path: box.path("missing") }))).toContain("No such file");
  expect(await project.failToApply(valueOn(box, { inline: ["printf '\\351'"] }))).toContain("the value is not UTF-8");
  await project.destroy();
});

opensshTest("each machine has its own value, and all can have the first one's", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const project = new Project(lab);
  await project.apply((stack) => {
    const names = TerraformIterator.fromList(boxes.map(({ address }) => address));
    const host = new SshHost(stack, "fleet", { forEach: names, address: names.key, ssh: boxes[0].ssh });
    const home = new RemoteValue(stack, "home", { host, inline: ["pwd"], sensitive: false });
    const first = new RemoteValue(stack, "first", { host, onlyOn: "127.0.0.1", inline: ["echo token-$$"] });
    new RemoteFiles(stack, "set", { host, files: { [`${home.value}/token`]: Content.text(first.value) } });
    new TerraformOutput(stack, "all", { value: [home.values, home.valuesByKey] });
  });
  const homes = boxes.map(({ home }) => home);
  expect(project.outputs.all).toEqual([homes, { "127.0.0.1": homes[0], "127.0.0.2": homes[1] }]);
  expect([boxes[0].read("token"), boxes[1].read("token")]).toEqual([
    expect.stringMatching(/^token-\d+$/),
    boxes[0].read("token"),
  ]);
});

opensshTest("a kill while it is fetched gives the command that repairs it, and no empty value", async (lab) => {
  const { box, project } = await setUp(lab);
  const gate = lab.write("gate", "");
  project.synth((stack) => {
    valueOn(box, { inline: [`echo reached >&2; echo go >${gate}`, "test -e quick || sleep 60", "echo whole"] })(stack);
    const wait = Provisioner.localExec({ command: `until [ -s ${gate} ]; do sleep 0.05; done` });
    const neighbour = new DataResource(stack, "neighbour", { provisioners: [wait] });
    new DataResource(stack, "witness", { dependsOn: [neighbour] });
  });
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/witness: Creation complete/);
  // A kill in the middle of a write would leave no state at all.
  if (savesAsItGoes(lab)) await until(() => /"witness"[^]*\n\}\n$/.test(project.state), "the state to be saved");
  await apply.stop();
  box.write("quick", "");
  if (savesAsItGoes(lab)) {
    const [, address] = /the value was lost.*-replace='([^']+)'/.exec(await project.failToApply())!;
    await project.failToApply();
    await project.applyWith(`-replace=${address}`);
  } else await project.apply();
  expect(project.outputs.value).toBe("whole");
});

opensshTest("a value is read again after the repair of a step that it waits for", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply((stack) => {
    const host = new SshHost(stack, "box", box.props);
    const made = new RemoteResource(stack, "certificate", {
      host,
      detectDrift: true,
      check: ["test -e certificate"],
      apply: ["echo >>count; wc -l <count >certificate"],
    });
    const { value } = new RemoteValue(stack, "it", { host, dependsOn: [made], inline: ["cat certificate"] });
    new TerraformOutput(stack, "value", { value, sensitive: true });
  });
  rmSync(box.path("certificate"));
  await project.apply();
  expect([project.outputs.value, await project.plan()]).toEqual(["2", expect.stringContaining("No changes")]);
});
