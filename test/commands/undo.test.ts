import { RemoteCommand, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";

applyTest.onEach("client")("undo takes back a command that fails, is unhealthy or is interrupted", async (lab) => {
  const { box, project } = await setUp(lab);
  const build =
    (VERSION: string, ending = "true") =>
    (stack) =>
      new RemoteCommand(stack, "deploy", {
        host: new SshHost(stack, "box", box.props),
        environment: { VERSION },
        inline: ['echo "do $VERSION" >>log', "echo $VERSION >version", ending],
        undo: ['echo "undo $VERSION" >>log', "echo 1 >version"],
        healthCheck: {
          stableFor: "0s",
          inline: ['echo "check $VERSION" >>log', "! grep -q ill version"],
          timeout: "1ms",
        },
      });
  await project.apply(build("1"));
  box.takeLog();
  expect(await project.failToApply(build("2", "false"))).toContain("at element 3 of 3. The change is undone.");
  await project.failToApply(build("ill"));
  expect(box.takeLog()).toEqual(["do 2", "undo 2", "check 1", "do ill", "check ill", "undo ill", "check 1"]);

  const apply = await project.synth(build("3", "echo reached; sleep 100")).start("apply", "-auto-approve");
  await apply.printed(/\): reached/);
  apply.signal("SIGINT");
  await apply.done;
  await project.apply(build("4"));
  expect(box.takeLog()).toEqual(["do 3", "undo 3", "check 1", "do 4", "check 4"]);
});
