import { RemoteCommand } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { setUpSudo } from "../support/sudo";

rootTest.onEach("client")(
  "a command runs as another user, in that user's home, and a timeout stops it",
  async (lab) => {
    const { machine, on, project } = await setUpSudo(lab);
    const inline = ['echo "$(id -un) $PWD $WORD" >>log', "test ! -e slow || sleep 100"];
    const build = (WORD: string) =>
      on("deploy", RemoteCommand, {
        user: "guest",
        inline,
        environment: { WORD },
        timeout: "2s",
        unless: ["test -e done"],
      });
    await project.apply(build("one"));
    await machine.sh("touch /home/guest/slow");
    expect(await project.failToApply(build("two"))).toContain("was stopped after 2 s at element 2 of 2");
    expect(
      await machine.sh("cat /home/guest/log; find /tmp -maxdepth 1 -name 'cdktf-*'; pgrep -u guest -r S || :"),
    ).toBe("guest /home/guest one\nguest /home/guest two\n");
    expect(await project.failToApply(on("deploy", RemoteCommand, { user: "nobody-here", inline }))).toContain(
      'no user "nobody-here"',
    );
  },
);
