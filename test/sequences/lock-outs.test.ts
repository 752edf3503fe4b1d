import { Content, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

const OPEN = "flush ruleset\n";
const SHUT = `${OPEN}table inet filter { chain input { type filter hook input priority 0; policy drop; }; }\n`;
const UNCONFIRMED = /so the machine undid the change/;

guestTest(
  "a machine undoes by itself a broken sshd_config, a broken sudoers and a firewall that drops everything, also over a power cut",
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab);
    const good = { sshd: "MaxAuthTries 5\n", sudoers: "deploy ALL=(ALL) NOPASSWD: ALL\n", firewall: OPEN };
    const places = {
      sshd: ["/etc/ssh/sshd_config.d/own.conf", "systemctl reset-failed ssh; systemctl restart ssh"],
      sudoers: ["/etc/sudoers.d/deploy", "true"],
      firewall: ["/etc/nftables.conf", "nft -f /etc/nftables.conf"],
    };
    const program =
      (changes = {}, timeout = "10s") =>
      (stack) => {
        const box = new SshHost(stack, "box", guest.props);
        const host = new RemoteSequence(stack, "all", { host: box, sudo: true, confirmLogin: { timeout } });
        for (const [id, text] of Object.entries({ ...good, ...changes })) {
          const [path, hook] = places[id];
          new RemoteFiles(stack, id, { host, files: { [path]: Content.text(text) }, afterFiles: [hook] });
        }
      };
    const expectGood = async () =>
      expect(
        await guest.sh(
          `cat ${Object.values(places)
            .map(([path]) => path)
            .join(" ")}; nft list ruleset; ls /etc/systemd/system | grep cdktf || :`,
        ),
      ).toBe(Object.values(good).join(""));

    await guest.sh("systemctl enable nftables");
    expect((await project.apply(program({}, "1m"))).output).toContain("a new login has confirmed the change");
    await expectGood();

    for (const change of [
      { sshd: "DenyUsers deploy\n" },
      { sudoers: "deploy ALL=(ALL NOPASSWD\n" },
      { firewall: SHUT },
    ]) {
      expect(await project.failToApply(program(change, change.sudoers ? "1m" : "10s"))).toMatch(UNCONFIRMED);
      await expectGood();
    }

    // The next boot loads the new rules, and only the machine can then take them back.
    const apply = await project.synth(program({ sshd: "DenyUsers deploy\n" }, "5m")).start("apply", "-auto-approve");
    await apply.printed(/waiting up to 300 s/);
    await guest.cutPower();
    await guest.powerOn();
    const { ok, output } = await apply.done;
    expect([ok, output]).toEqual([false, expect.stringContaining("before a new login had confirmed the change")]);
    await expectGood();
  },
  1_200_000,
);
