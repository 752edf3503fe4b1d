import { Content, RemoteCommand, RemoteFiles, RemoteResource, RemoteSequence, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { fileKind } from "../support/sequences";

applyTest.quick.onEach("client", "engine")(
  "runs what changed, in order, and undoes it all after a failure",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program =
      ({ page = "1", setting = "a", migration = "1", last = "true" } = {}) =>
      (stack) => {
        const host = new RemoteSequence(stack, "web", {
          host: new SshHost(stack, "box", box.props),
          beforeChange: ["echo drain >>log"],
          afterChange: ["echo enable >>log"],
          healthCheck: {
            stableFor: "0s",
            inline: ["echo health $(cat page) >>log", "! grep -q sick page"],
            timeout: "1s",
          },
        });
        const site = new RemoteFiles(stack, "site", {
          host,
          files: { [box.path("page")]: Content.text(page) },
          afterFiles: ["echo reload $(cat page) >>log"],
        });
        new RemoteResource(stack, "setting", { host, ...fileKind("setting", setting) });
        new RemoteCommand(stack, "warm", { host, runOn: [site], inline: ["echo warm >>log"] });
        new RemoteCommand(stack, "migrate", { host, inline: [`echo migrate ${migration} >>log`] });
        new RemoteCommand(stack, "last", { host, inline: [last], undo: ["echo undo last >>log"] });
      };

    const { created } = await project.apply(program());
    expect(created).toEqual([
      "box_ready",
      "box_ready_address",
      "box_ready_seen[0]",
      "cdktf-provision-first",
      "web_machine",
      "web_run",
      "web_run_seen[0]",
    ]);
    expect(box.takeLog()).toEqual(["drain", "reload 1", "set a", "warm", "migrate 1", "health 1", "enable"]);

    const { output } = await project.apply(program({ setting: "b" }));
    expect(output.match(/~ +\w+ += "\w{16}" ->/g)).toEqual([expect.stringContaining("setting")]);
    expect(box.takeLog()).toEqual(["drain", "set b", "health 1", "enable"]);

    const bad = { page: "2", setting: "c", migration: "2", last: "exit 3" };
    const failure = await project.failToApply(program(bad));
    expect(box.takeLog()).toEqual([
      ...["drain", "reload 2", "set c", "warm", "migrate 2"],
      ...["undo last", "unset c", "reload 1", "warm", "health 1", "enable"],
    ]);
    expect([box.read("page"), box.read("setting")]).toEqual(["1", "b"]);
    expect(failure).toContain("error: test/last: the command failed with exit status 3.");
    expect(failure).toContain("test/migrate: It has no undo, so what it did stays.");
    expect(failure).toContain("test/web: The machine is healthy again.");

    await project.apply(program({ ...bad, last: "true" }));
    expect(box.takeLog()).toEqual(["drain", "reload 2", "set c", "warm", "health 2", "enable"]);

    const unwell = await project.failToApply(program({ ...bad, last: "true", page: "sick" }));
    expect(unwell).toContain("test/web: healthCheck failed");
    expect(box.takeLog().slice(-4)).toEqual(["reload 2", "warm", "health 2", "enable"]);
  },
);
