import { readdirSync } from "node:fs";
import { Content, RemoteFiles, RemoteResource, RemoteSequence, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { opensshTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { Proxy } from "../support/proxy";
import { fileKind, killRun, untilIdle } from "../support/sequences";

// Moments that are too short for a seeded walk to meet often.

/** Stands in for mv and rm. The first call that matches the file "moment" does what that says, and waits. */
const PAUSING = `#!/bin/sh
if [ -e ~/moment ] && { read -r pattern && read -r part; } <~/moment; then
  case "\${0##*/} $*" in $pattern) eval "$part"; /bin/mv ~/moment ~/reached; sleep 60 ;; esac
fi
exec "/bin/\${0##*/}" "$@"
`;

async function reach(lab: Lab, version: string, pattern: string, part = ":") {
  for (const name of ["mv", "rm"]) lab.write(`pausing/${name}`, PAUSING, 0o755);
  const { box, project } = await setUp(lab, { path: [lab.path("pausing")] });
  const proxy = await Proxy.start(lab, box.port);
  const program = (value: string) => (stack) => {
    const host = new RemoteSequence(stack, "all", {
      host: new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, port: proxy.port } }),
      healthCheck: { stableFor: "0s", inline: ["! grep -q bad own"], timeout: "1ms" },
    });
    const afterFiles = ['cp www/conf "next-$(cat www/conf)"', 'mv "next-$(cat www/conf)" live'];
    new RemoteFiles(stack, "set", { host, files: { [box.path("www/conf")]: Content.text(value) }, afterFiles });
    new RemoteResource(stack, "own", { host, ...fileKind("own", value) });
  };
  await project.apply(program("old"));
  box.write("moment", `${pattern}\n${part}\n`);
  const apply = await project.synth(program(version)).start("apply", "-auto-approve");
  await until(() => box.has("reached"), "the moment");
  const end = async () => {
    expect((await apply.done).ok).toBe(false);
    await untilIdle(box);
  };
  const expectWhole = (value: string) => {
    expect(["www/conf", "live", "own"].map((name) => box.read(name))).toEqual([value, value, value]);
    expect(readdirSync(box.path("www"))).toEqual(["conf"]);
  };
  return { box, proxy, end, expectWhole, revert: () => project.apply(program("old")) };
}

for (const [moment, version, expected, pattern, part] of [
  ["as a set commits", "new", "new", "mv -f */undo/manifest *"],
  ["as a set's old file goes back", "bad", "old", "mv -f ./conf ../."],
  ["as a set's undo ends", "bad", "old", "rm -rf sets/*/undo", '/bin/rm "$@"'],
  ["in a hook on the old files", "bad", "old", "mv next-old live"],
]) {
  opensshTest(`a connection that is cut ${moment} leaves the machine whole`, async (lab) => {
    const { proxy, end, expectWhole } = await reach(lab, version, pattern, part);
    expect(proxy.cut()).toBe(true);
    await end();
    expectWhole(expected);
  });
}

for (const [moment, pattern, part] of [
  ["as an undone change is thrown away", "rm -rf */undo/job*", '/bin/rm "$2/member"'],
  ["when a set's old file is just back", "mv -f ./conf ../.", '/bin/mv "$@"'],
  ["as a set's journal is thrown away", "rm -rf sets/*/undo", '/bin/rm "$2/journal"'],
]) {
  opensshTest(`a revert heals after a kill ${moment}`, async (lab) => {
    const { box, end, expectWhole, revert } = await reach(lab, "bad", pattern, part);
    expect(await killRun(box)).toBe(true);
    await end();
    expect((await revert()).output).not.toContain("not all of that went well");
    expectWhole("old");
  });
}
