import { readdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { Content, Delivery, RemoteFiles, SshHost } from "cdktf-provision";
import { hello } from "../support/commands";
import { opensshTest, setUp } from "../support/needs";
import { attempt, until } from "../support/process";

opensshTest(
  "100 uploads at once share one login, from a long TMPDIR, and no master outlives the apply",
  async (lab) => {
    const { box, project } = await setUp(lab);
    project.env.TMPDIR = dirname(lab.write(`${"long name ".repeat(12)}/file`, ""));
    const files = Object.fromEntries(
      Array.from({ length: 100 }, (_, i) => [box.path(`www/${i}`), Content.text(`${i}`)]),
    );
    project.synth(
      (stack) =>
        new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: Delivery.BUNDLE }),
    );
    await project.apply();
    // A provider's own socket could not live there.
    project.env.TMPDIR = lab.folder;
    project.synth((stack) => new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), files }));
    await project.applyWith("-parallelism=50");
    expect([readdirSync(box.path("www")).length, box.logins]).toEqual([100, 2]);
    const masters = () => attempt("pgrep", ["-f", `IdentityFile="${box.key}"`]);
    await until(async () => !(await masters()).ok, "the master to end", 10);
  },
);

opensshTest("a command's 255 is its own failure, and ends Terraform's error", async (lab) => {
  const { box, project } = await setUp(lab);
  expect(await project.failToApply(hello(box, {}, "echo ran >>log; echo the cause; exit 255"))).toMatch(
    /Output: the cause error: the command failed with exit status 255. test\/hello has failed on 127.0.0.1. The cause is above. $/,
  );
  expect(box.takeLog()).toEqual(["ran"]);
});

opensshTest("text with tokens travels in pieces, and past the limit the apply names the other client", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (size: number, delivery: Delivery) => (stack) => {
    const content = Content.template(lab.write("large", `\${"'"}${"x".repeat(size - 1)}`));
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", box.props),
      delivery,
      files: { [box.path("large")]: content },
    });
  };
  for (const [i, delivery] of Object.values(Delivery).entries()) {
    expect(await project.failToApply(build(700_000, delivery))).toContain("use SshClient.BUILT_IN");
    await project.apply(build(590_000 + i, delivery));
    expect(box.read("large")).toHaveLength(590_000 + i);
  }
});

opensshTest("a session that ends at once with no message is tried again, but not for ever", async (lab) => {
  const dropOrRun = 'cd; ! rm drop-once 2>/dev/null && [ ! -e drop-all ] && exec sh -c "$SSH_ORIGINAL_COMMAND"';
  const { box, project } = await setUp(lab, { config: [`ForceCommand ${dropOrRun}`] });
  box.write("drop-all", "");
  expect(await project.failToApply(hello(box))).toContain("ends each session at once");
  renameSync(box.path("drop-all"), box.path("drop-once"));
  await project.apply();
  expect([box.has("drop-once"), box.takeLog()]).toEqual([false, ["hello"]]);
});
