import { chmodSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";

const addressOf = (project, name: string) =>
  `terraform_data.${project.state.match(new RegExp(`"name": ?"(${name}\\w*)"`))[1]}`;

async function failToDestroy(project) {
  const { ok, output } = await project.terraform("destroy", "-auto-approve");
  expect(ok).toBe(false);
  return output.replace(/\s+/g, " ");
}

applyTest.onEach("client")("a targeted destroy leaves the files of other sets alone", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
    const first = new RemoteCommand(stack, "first", { host, inline: ["true"], onDestroy: ["true"] });
    new RemoteFiles(stack, "a", { host, dependsOn: [first], files: { [box.path("a")]: Content.text("a") } });
    new RemoteFiles(stack, "b", { host, files: { [box.path("b")]: Content.text("b") } });
  };
  // Release 0.2 stored this dependency. An apply with no changes drops it.
  project.rewrite = (json) => {
    const resources = json.resource.terraform_data;
    const name = Object.keys(resources).find((each) => /^orphans.*_on_destroy$/.test(each))!;
    resources[name].depends_on = [`terraform_data.${name.replace("_on_destroy", "_check")}`];
    return json;
  };
  await project.apply(build);
  project.rewrite = undefined;
  expect((await project.apply(build)).output).toContain("No changes");
  const destroy = async (...names: string[]) => {
    const targets = names.map((name) => `-target=${addressOf(project, name)}`);
    expect(await project.terraform("destroy", "-auto-approve", ...targets)).toMatchObject({ ok: true });
  };
  const { ino } = statSync(box.path("b"));
  await destroy("a_owner", "first_owner");
  expect(box.has("b")).toBe(true);
  await project.apply();
  expect([box.read("a"), statSync(box.path("b")).ino]).toEqual(["a", ino]);

  // As a destroy leaves it that stops half way.
  await destroy("orphans\\w*_on_destroy", "a_owner");
  expect(box.has("b")).toBe(false);
  await project.applyWith(`-replace=${(await project.failToApply()).match(/-replace='([^']+)'/)![1]}`);
  expect([box.read("a"), box.read("b")]).toEqual(["a", "b"]);
  await project.destroy();
  expect([box.has("a"), box.has("b")]).toEqual([false, false]);
});

applyTest
  .onEach("client")
  .soak("a destroy passes over a machine that does not answer, and no other failure", async (lab) => {
    const { box, project } = await setUp(lab);
    await project.apply((stack) => {
      const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
      new RemoteFiles(stack, "site", { host, files: { [box.path("www/a")]: Content.text("a") } });
    });
    const key = readFileSync(box.key);
    rmSync(box.key);
    await failToDestroy(project);
    writeFileSync(box.key, "damaged\n", { mode: 0o600 });
    expect(await failToDestroy(project)).toMatch(/removeOrphans cannot log in.*private key.*terraform state rm/);
    writeFileSync(box.key, key);
    chmodSync(box.path("www"), 0o500);
    expect(await failToDestroy(project)).toContain("test/site was not removed");
    chmodSync(box.path("www"), 0o755);
    expect(box.has("www/a")).toBe(true);
    await project.destroy();
    expect(box.has("www/a")).toBe(false);

    await project.apply();
    box.authorize(await lab.newKey());
    expect(await failToDestroy(project)).toContain("Permission denied");
    await box.stop();
    await project.destroy();
    expect(box.has("www/a")).toBe(true);
  });

applyTest("afterFiles that fail for a set that has left are tried twice, and the set is named", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (hasSet: boolean) => (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
    const files = { [box.path("x")]: Content.text("x") };
    new RemoteCommand(stack, "stays", { host, inline: ["true"] });
    if (hasSet) new RemoteFiles(stack, "site", { host, files, afterFiles: ["echo ran >>log", "cat x"] });
  };
  await project.apply(build(true));
  box.takeLog();
  expect(await project.failToApply(build(false))).toContain("test/site has left the code, but");
  expect((await project.apply()).output).toContain("for test/site, afterFiles failed");
  expect([box.has("x"), box.takeLog()]).toEqual([false, ["ran", "ran"]]);
  await project.destroy();
  expect(box.takeLog()).toEqual([]);
});
