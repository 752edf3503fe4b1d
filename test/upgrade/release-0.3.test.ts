import { copyFileSync } from "node:fs";
import { expectNothingToRun, fixturesOf, recordState, without } from "../support/fixtures";
import { rootTest, testWith } from "../support/needs";
import { Project } from "../support/project";
import { recordedHost, type RecordedScene } from "../support/recorded-host";
import { deploy, everything } from "./program-0.3";

// Today's code against what release 0.3 stored.

const { fixture, isToRecord } = fixturesOf("0.3");

testWith("a Terraform plan").quick("no resource of release 0.3 runs again", async (lab) => {
  const project = new Project(lab);
  if (isToRecord("everything.json")) {
    project.rewrite = without(["provisioner", "postcondition"]);
    await project.apply(everything);
    recordState(project, fixture("everything.json"));
  }
  // No facts were fetched for this state.
  project.rewrite = without(["postcondition"]);
  copyFileSync(fixture("everything.json"), project.synth(everything).stateFile);
  expectNothingToRun(await project.plan());
});

/** The first machine is killed in its last member, and the second has the work waiting for its turn. */
async function killInTheFirstTurn({ machine, login, project }: RecordedScene) {
  await project.apply(deploy(login, 1));
  machine.write("/run/hold", "");
  const apply = await project.synth(deploy(login, 2)).start("apply", "-auto-approve");
  await apply.printed(/\] holding/);
  await machine.sh(
    "kill -9 $(ls /home/deploy/.cdktf-provision/locks | sed 's/.*\\.//; s/-.*//' | sort -u); rm /run/hold",
  );
  expect((await apply.done).ok).toBe(false);
}

const RECOVERY = ["undo 2", "reload 1"];

for (const [next, version, logs] of [
  ["reverted", 1, [[...RECOVERY, "drain", "healthy", "enable"], []]],
  [
    "finished",
    2,
    [
      [...RECOVERY, "drain", "reload 2", "healthy", "enable"],
      ["drain", "reload 2", "healthy", "enable"],
    ],
  ],
] as const) {
  rootTest.on({ client: "openssh" })(
    `a sequence that 0.3 left killed in one turn and waiting for another is ${next}`,
    async (lab) => {
      const { machine, login, project } = await recordedHost(lab, "killed-in-a-turn", killInTheFirstTurn, "0.3");
      const onEach = (script: string) =>
        Promise.all(
          ["deploy", "guest"].map(async (user) =>
            (await machine.sh(`cd /home/${user}; ${script}`)).split("\n").slice(0, -1),
          ),
        );
      const versions = () => onEach("cat conf/main; echo; cat own; ls conf | grep only");
      const filesOf = (each: number) => [`${each}`, `${each}`, `only-in-${each}`];
      expect(await versions()).toEqual([filesOf(2), filesOf(1)]);

      expect((await project.apply(deploy(login, version))).output).toContain("undoing an interrupted run");
      expect(await versions()).toEqual([filesOf(version), filesOf(version)]);
      expect(await onEach("uniq log 2>/dev/null || :")).toEqual(logs);
      expect(await project.plan()).toContain("No changes");
    },
  );
}
