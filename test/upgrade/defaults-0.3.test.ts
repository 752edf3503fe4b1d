import { expectNothingToRun } from "../support/fixtures";
import { rootTest } from "../support/needs";
import { newScene, restoreRecorded } from "../support/recorded-host";
import { localFiles, withDefaults } from "./defaults-0.3";

rootTest(
  "what 0.3 installed by its defaults stays, and is named, and a user who then leaves loses access",
  async (lab) => {
    localFiles(lab);
    const scene = await newScene(lab);
    const { machine, login, project } = scene;
    const paths = "home/deploy/.cdktf-provision home/alice/.ssh var/lib/cdktf-provision srv/app srv/rules";
    await machine.sh("useradd -m -G guest alice");
    await restoreRecorded(scene, "defaults", paths, async () => {
      const earlier = await newScene(lab);
      earlier.machine.write("/srv/rules", "");
      await earlier.project.apply(withDefaults(lab, earlier.login, 1));
      return earlier;
    });
    const facts = () =>
      machine.sh(`cd /srv; stat -c %A app/secret app/site/private; cat app/secret rules; id -Gn alice
      grep -c ^ssh- ~alice/.ssh/authorized_keys || :; cat /run/log 2>/dev/null || :`);
    const modes = "-rw-r--r--\n".repeat(2);

    expectNothingToRun(await project.plan(withDefaults(lab, login, 1)));
    await project.apply();
    expect(await facts()).toBe(`${modes}secret 1a line\nalice guest\n1\n`);

    const { output } = await project.apply(withDefaults(lab, login, 2));
    expect(await facts()).toBe(`${modes}secret 2a line\nalice\n0\nreload\ndeploy\n`);
    expect(output).toContain("/srv/app/secret is private, but an earlier release installed it with mode 0644");
    expect(output).toContain("a line in /srv/rules stays unless Edit.removeLines removes it");
  },
);
