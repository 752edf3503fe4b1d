import { execFileSync } from "node:child_process";
import { chownSync, lstatSync, writeFileSync } from "node:fs";
import { Content, Edit } from "cdktf-provision";
import { tarOf } from "../../support/archives";
import { Installer, marked, rootInstallerTest, treeOf } from "../../support/installer";
import { testWith } from "../../support/needs";

const rootTest = testWith("root").quick;
const directories = { rel: { archive: Content.bytes(tarOf({ name: "sub/conf", text: "a=1\n" })) } };
const attributes = (lab, ...names: string[]) =>
  names.map((name) => lstatSync(lab.path(name))).map(({ mode, uid }) => `${(mode & 0o7777).toString(8)} ${uid}`);

rootInstallerTest(
  "recursive permissions win over the set's own archive, and refuse another set's",
  async (host, lab) => {
    const permissions = { rel: { owner: "1234", mode: "0600", recursive: true } };
    await host.apply({ directories, permissions, files: { "rel/named": "" } });
    expect(attributes(lab, "rel", "rel/sub", "rel/sub/conf")).toEqual(["700 1234", "700 1234", "600 1234"]);
    expect([attributes(lab, "rel/named"), await host.drift()]).toEqual([["644 0"], ""]);
    expect(await host.fail({ set: "two", permissions: { rel: { owner: "0", recursive: true } } })).toContain(
      "another set on this host installs rel. Give its mode and owner there.",
    );
  },
);

rootTest("an edit of an archive's member gets the same advice in one set and in two", async (lab) => {
  const host = new Installer(lab);
  const edits = { "rel/sub/conf": [Edit.setting("a", "2")] };
  const stack = { one: { directories }, two: { edits } };
  const outputs = [await host.fail({ directories, edits }), await host.fail({ stack, directories })];
  await host.apply({ directories });
  outputs.push(await host.fail({ directories, edits }), await host.fail({ set: "two", stack, edits }));
  for (const output of outputs) {
    expect(output.match(/^error: .*/gm)).toEqual([expect.stringMatching(/with exclude\.$/)]);
  }
});

rootInstallerTest("purge and recursive permissions spare what other kinds of step have made", async (host, lab) => {
  const made = ["zinit/app.yaml", "apt/sources.list.d/vendor.sources", "systemd/system/app.service.env"];
  [...made, "zinit/stray.yaml", "apt/stray"].forEach((name) => lab.write(`etc/${name}`, "", 0o600));
  lab.write("lib/cdktf-provision/claims/service-1", "s/app\ns/app unit app.service 1\n");
  lab.write("lib/cdktf-provision/claims/repository-1", "s/vendor\ns/vendor repository vendor 1\n");
  lab.write("home/.ssh/authorized_keys", marked("keys", "ssh-ed25519 AAAA"), 0o600);
  lab.write("etc/passwd", "");
  // Links keep the set's paths in the lab. The mounts are the installer's own.
  host.mounts.push(
    `mount --bind lib /var/lib && mkdir -p top && cp -a /etc/alternatives etc/passwd top && mount --bind top /etc`,
    ...["zinit", "apt", "systemd"].map((name) => `ln -sfn ${lab.path("etc", name)} /etc/${name}`),
  );
  const open = { mode: "0666", recursive: true };
  const output = await host.apply({
    directories: { "etc/zinit": { purge: true } },
    absent: [{ path: "etc/apt", recursive: true }],
    permissions: { "etc/systemd": open, home: open },
  });
  expect(output).toContain("kept etc/apt: it holds what another step has made (etc/apt/sources.list.d/vendor.sources)");
  expect(output).toContain("spared home/.ssh and 1 more");
  expect([host.has("etc/zinit/stray.yaml"), host.has("etc/apt/stray")]).toEqual([false, false]);
  expect(attributes(lab, ...made.map((name) => `etc/${name}`), "home/.ssh/authorized_keys")).toEqual(
    Array(4).fill("600 0"),
  );
  expect(attributes(lab, "home", "home/.ssh")).toEqual(["777 0", "755 0"]);
});

rootTest("a recursive absent takes a deleted user's keys, and names what it leaves", async (lab) => {
  const host = new Installer(lab);
  for (const [name, uid] of Object.entries({ living: 4001, deleted: 4002, replaced: 4001 })) {
    chownSync(lab.write(`homes/${name}/.ssh/authorized_keys`, marked("keys", "ssh-ed25519 AAAA")), uid, uid);
  }
  lab.write("passwd", `living:x:4001:4001::${lab.path("homes/living")}:/bin/sh\n`);
  host.mounts.push("mount --bind passwd /etc/passwd");
  execFileSync("mkfifo", [lab.path("homes/pipe")]);
  expect(await host.apply({ absent: [{ path: "homes", recursive: true }] })).toContain(
    "it holds the keys of a RemoteUser (homes/living/.ssh/authorized_keys), a pipe, socket or device (homes/pipe)",
  );
  expect(treeOf(lab.path("homes"))).toEqual(["living", "living/.ssh", "living/.ssh/authorized_keys", "pipe"]);
});

rootTest(
  "in a sequence, the first refusal is left for the report, and says where the user's member belongs",
  async (lab) => {
    const host = new Installer(lab);
    const planner = `[ -z "$SPEC" ] || true >"$JOB/in-sequence"; ${host.programs}/awk "$@" && exit`;
    writeFileSync(`${host.job}/awk`, `#!/bin/sh\n${planner}\ncp "$ANSWERS/complaint" ${lab.folder}; exit 1\n`, {
      mode: 0o755,
    });
    await host.fail({ files: { a: { content: Content.text(""), owner: "no-such", group: "no-such" } } });
    expect(host.read("complaint")).toBe(
      'the host has no user "no-such". Create it first: write the member that makes it earlier in the sequence\n',
    );
  },
);
