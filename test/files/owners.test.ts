import { Content, RemoteFiles, SshClient } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { setUpSudo } from "../support/sudo";

rootTest("owners: a private file keeps its own, a parent takes its folder's, and a change is reported", async (lab) => {
  const { machine, on, project } = await setUpSudo(lab);
  await machine.sh("install -m 600 -o app -g app /dev/null /etc/secret");
  const build = (owner: string) =>
    on("deploy", RemoteFiles, {
      sudo: true,
      files: {
        "/etc/secret": Content.text("new"),
        "/home/guest/.ssh/config": { content: Content.text(""), owner: "guest" },
        "/srv/new/file": { content: Content.text(""), owner },
      },
      directories: { "/var/lib/data": { owner } },
    });
  await project.apply(build("app"));
  expect(
    await Promise.all(["/etc/secret", "/home/guest/.ssh", "/srv/new"].map((path) => machine.attributes(path))),
  ).toEqual(["600 app:app", "755 guest:guest", "755 root:root"]);
  const { output } = await project.apply(build("guest"));
  for (const path of ["/srv/new/file", "/var/lib/data"]) {
    expect(output).toContain(`updated ${path} (owner app:app -> guest:guest)`);
  }
});

rootTest.on({ client: SshClient.OPENSSH })(
  "another user's file is refused before a swap that could not be undone",
  async (lab) => {
    const { machine, on, project } = await setUpSudo(lab);
    await machine.sh("install -o app /dev/null /home/deploy/theirs");
    const build = on("deploy", RemoteFiles, {
      files: { "/home/deploy/theirs": Content.text("new") },
      validate: ["false"],
    });
    expect(await project.failToApply(build)).toContain("could not be put back as it is");
    expect(await machine.attributes("/home/deploy/theirs")).toBe("755 app:root");
  },
);
