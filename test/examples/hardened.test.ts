import { copyExample, edit } from "../support/examples";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { attempt } from "../support/process";
import { Project } from "../support/project";
import { tool } from "../support/tools";

guestTest(
  "the hardened example goes from a root login to a box that shuts root out, and survives a broken sshd_config and sudoers",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { disks: ["64M"] });
    const project = new Project(lab).setVariables({ ...guest.variables, user: "keeper" });
    const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes"].flatMap((each) => [
      "-o",
      each,
    ]);
    const logIn = (user: string) =>
      attempt(tool("ssh")!, [
        "-F",
        "/dev/null",
        ...options,
        "-i",
        guest.key,
        "-p",
        `${guest.port}`,
        `${user}@127.0.0.1`,
        "sudo -n true",
      ]);

    const { output } = await (await project.synthExample("hardened")).apply();
    expect(output).toContain("a new login has confirmed the change");
    expect([(await logIn("keeper")).ok, (await logIn("root")).output]).toEqual([
      true,
      expect.stringContaining("Permission denied"),
    ]);
    const state = `nft list ruleset | grep -o 'policy drop'; sysctl -n kernel.kptr_restrict; findmnt -no SOURCE,FSTYPE /data
      grep -c ssh-ed25519 ~keeper/.ssh/authorized_keys`;
    expect(await guest.sh(state)).toBe("policy drop\n2\n/dev/vdb ext4\n1\n");

    expect((await project.apply()).output).toMatch(/No changes(?![^]*Warning)/);

    const rule = '"/etc/sudoers.d/zz": Content.text("keeper ALL=(ALL) NOPASWD: ALL\\nkeeper ALL=(ALL) ALL\\n"),';
    for (const [from, to] of [
      ["PasswordAuthentication no", "DenyUsers keeper"],
      ['"/etc/ssh/sshd_config.d/', `${rule} "/etc/ssh/sshd_config.d/`],
    ]) {
      const app = copyExample(lab, "hardened");
      edit(`${app}/examples/hardened/main.ts`, from, to);
      expect(await (await project.synthExample("hardened", app)).failToApply()).toContain(
        "so the machine undid the change",
      );
      expect((await logIn("keeper")).ok).toBe(true);
    }
    await (await project.synthExample("hardened")).apply();
    expect(await project.destroy()).toContain("Destroy complete");
  },
  1_800_000,
);
