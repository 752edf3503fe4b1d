import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Edit } from "cdktf-provision";
import { block, installerTest } from "../../../support/installer";
import { testWith } from "../../../support/needs";
import { run } from "../../../support/process";
import { ROOT, tool } from "../../../support/tools";

const shipped = (name: string) => readFileSync(join(ROOT, "test/fixtures/debian", name), "latin1");
const spaced = { separator: " " };

installerTest(
  "the programs that read Debian's own files see the edits, and the other lines stay",
  async (host, lab) => {
    const before = {
      sshd_config: `${shipped("sshd_config").replace("/etc/ssh/", lab.path("/"))}Match User backup\nMaxAuthTries 9\n`,
      fstab: shipped("fstab"),
      grub: shipped("grub"),
      "journald.conf": shipped("journald.conf"),
      "etc/login.defs": shipped("login.defs"),
    };
    Object.entries(before).forEach(([name, text]) => lab.write(name, text));
    const swaps = () => run("sh", ["-c", "findmnt -n -F fstab -o FSTYPE | grep -c '^swap' || :"], { cwd: lab.folder });
    expect(await swaps()).not.toBe("0\n");
    const edits = {
      sshd_config: [
        Edit.line("MaxAuthTries 3", { replacing: "^#?MaxAuthTries", before: "^Match " }),
        Edit.line("AllowGroups ops", { before: "^Match " }),
        block("idle", "ClientAliveInterval 77", { before: "^Match " }),
        Edit.setting("x11forwarding", "no"),
        Edit.setting("PermitRootLogin", "no", spaced),
        Edit.setting("MaxSessions", "2", { ...spaced, section: "Match User backup" }),
        Edit.removeLines({ matching: "^AcceptEnv" }),
      ],
      fstab: [Edit.removeLines({ matching: "^[^#].*[[:space:]]swap[[:space:]]" })],
      grub: [Edit.replace({ matching: '"quiet"', by: '"console=ttyS0"' }), Edit.setting("GRUB_TERMINAL", "serial")],
      "journald.conf": [
        Edit.setting("Storage", "persistent", { section: "Journal" }),
        Edit.line("SystemMaxUse=1G", { after: "^\\[Journal]" }),
      ],
      "etc/login.defs": [Edit.setting("UMASK", "027", spaced), Edit.setting("UID_MIN", "4321", spaced)],
    };
    expect(await host.apply({ edits })).not.toContain("warning");

    const key = await lab.newKey();
    // As root, sshd would want a user of its own.
    const sshd = async (user: string) =>
      (
        await run("unshare", [
          "--map-user=65534",
          tool("sshd")!,
          "-T",
          "-f",
          lab.path("sshd_config"),
          "-h",
          key,
          "-C",
          `user=${user}`,
        ])
      ).toLowerCase();
    const settings = [
      "maxauthtries 3",
      "allowgroups ops",
      "clientaliveinterval 77",
      "x11forwarding no",
      "permitrootlogin no",
    ];
    const [forAll, forBackup] = [await sshd("deploy"), await sshd("backup")];
    expect(forAll.split("\n")).toEqual(expect.arrayContaining([...settings, "maxsessions 10"]));
    expect(forAll).not.toContain("acceptenv");
    expect(forBackup.split("\n")).toEqual(expect.arrayContaining(["maxauthtries 9", "maxsessions 2"]));
    expect(await swaps()).toBe("0\n");
    const grub = '. ./grub; echo "$GRUB_CMDLINE_LINUX_DEFAULT $GRUB_TERMINAL"';
    expect(await run("sh", ["-c", grub], { cwd: lab.folder })).toBe("console=ttyS0 serial\n");
    ["passwd", "group"].forEach((name) => lab.write(`etc/${name}`, ""));
    await run(tool("useradd")!, ["--prefix", lab.folder, "-l", "-M", "newcomer"]);
    expect(host.read("etc/passwd")).toMatch(/^newcomer:[^:]*:4321:/);

    expect(host.read("etc/login.defs")).toBe(
      before["etc/login.defs"]
        .replace("UMASK\t\t022", "UMASK\t\t027")
        .replace("\nUID_MIN\t\t\t 1000", "\nUID_MIN\t\t\t 4321"),
    );
    expect(host.read("journald.conf")).toBe(
      before["journald.conf"].replace("#Storage=auto\n", "SystemMaxUse=1G\n$&Storage=persistent\n"),
    );
    expect(await host.drift()).toBe("");
  },
  testWith("root", "sshd", "findmnt", "useradd"),
);

installerTest("an edit that sshd would pass over for an earlier value is refused", async (host, lab) => {
  const dropIn = lab.write("sshd_config.d/50-cloud-init.conf", "PasswordAuthentication yes\nMaxSessions 2\n");
  const text = `Include ${lab.path("sshd_config.d")}/*.conf\n#PasswordAuthentication yes\nx11forwarding yes\nPort 22\n`;
  lab.write("sshd_config", text);
  const edits = (...sshd_config: Edit[]) => ({ edits: { sshd_config } });
  for (const [edit, place] of [
    [
      Edit.line("PasswordAuthentication no", { replacing: "^#?PasswordAuthentication" }),
      "sshd_config.d/50-cloud-init.conf",
    ],
    [Edit.setting("PasswordAuthentication", "no", { separator: " " }), "sshd_config.d/50-cloud-init.conf"],
    [Edit.line("X11Forwarding no"), "line 3"],
  ] as const) {
    expect(await host.fail(edits(edit))).toContain(`it first reads another value in ${place}.`);
  }
  rmSync(dropIn);
  await host.apply(
    edits(Edit.line("Port 2"), Edit.line("PasswordAuthentication no"), Edit.setting("X11Forwarding", "no")),
  );
  expect(host.read("sshd_config")).toBe(
    `${text.replace("x11forwarding yes", "X11Forwarding no")}Port 2\nPasswordAuthentication no\n`,
  );
});
