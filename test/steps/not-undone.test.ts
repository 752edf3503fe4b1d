import { RemoteResource, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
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
