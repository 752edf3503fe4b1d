import { RemoteResource, SshHost } from "cdktf-provision";
import { applyTest, rootTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { setting } from "../support/resources";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest("a kind of one's own lists what its undo cannot take back", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  const output = await new Project(lab).failToApply((stack) => {
    new RemoteResource(stack, "mail", {
      host: new SshHost(stack, "box", as("deploy")),
      sudo: true,
      user: "guest",
      check: ["false"],
      apply: ['echo "the first mail" >>"$UNDO/not-undone"'],
      undo: ['printf "the first mail\\nthe second" >>"$UNDO/not-undone"'],
    });
  });
  expect(output).toContain("The change is undone. Not undone: the first mail; the second.");
});

applyTest.quick("an undo that leaves the change in place is not called one, and a revert heals", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("setting", "");
  const props = {
    undo: ["echo undo >>log"],
    healthCheck: { stableFor: "0s", inline: ["! grep -q bad setting"], timeout: "1ms" },
  };
  await project.apply(setting(box, "good", props));
  const failure = await project.failToApply(setting(box, "bad", props));
  expect(failure).toContain("Its undo has run, but its check still finds the change. The change could not be undone");
  expect(failure).not.toContain("is undone");
  await project.apply(setting(box, "good", props));
  expect(box.read("setting")).toBe("good");
});
