// Usage: tsx bench/vocabulary.ts
//
// Measures archives, releases, large edits and downloads against their targets, once. It needs a build.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { Content, Delivery, Edit, RemoteFiles, type RemoteFilesProps, RemoteRelease, SshClient } from "cdktf-provision";
import { serve } from "../test/support/downloads";
import { run } from "../test/support/process";
import { table } from "./report";
import { onHost, timed } from "./scenes";

const FILES = 5000;

/** The seconds of a first apply of the same files, which travel inside the step either way. */
const firstApply = (form: "source" | "archive") =>
  onHost(SshClient.OPENSSH, async (box, project, hostIn, lab) => {
    for (let i = 0; i < FILES; i++) lab.write(`site/${i % 50}/${i}`, randomBytes(500).toString("hex"));
    await run("tar", ["-czf", "site.tgz", "-C", "site", "."], { cwd: lab.folder });
    const folder = form === "source" ? { source: lab.path("site") } : { archive: Content.file(lab.path("site.tgz")) };
    const directories = { [box.path("www")]: folder };
    const seconds = await timed(
      project,
      "apply",
      (stack) => new RemoteFiles(stack, "set", { host: hostIn(stack), delivery: Delivery.BUNDLE, directories }),
    );
    await run("diff", ["-r", lab.path("site"), box.path("www")]);
    return seconds;
  });

/** The seconds of a new release of such files, and how many of them going back to it writes. */
const release = () =>
  onHost(SshClient.OPENSSH, async (box, project, hostIn, lab) => {
    const names = Array.from({ length: FILES }, (_, i) => `${i % 50}/${i}`);
    for (const name of names) lab.write(`1/${name}`, randomBytes(500).toString("hex"));
    lab.write("2/other", "");
    const version = (version: string) => (stack) =>
      new RemoteRelease(stack, "app", {
        host: hostIn(stack),
        root: box.path("app"),
        version,
        source: lab.path(version),
      });
    const stamps = () => names.map((name) => statSync(box.path(`app/current/${name}`)).ctimeMs);
    const seconds = await timed(project, "apply", version("1"));
    await run("diff", ["-r", lab.path("1"), box.path("app/current/")]);
    const before = stamps();
    await project.apply(version("2"));
    await project.apply(version("1"));
    return { seconds, written: stamps().filter((stamp, i) => stamp !== before[i]).length };
  });

/** The megabytes that the processes in a folder hold now, together. */
function memoryIn(folder: string) {
  const each = readdirSync("/proc").map((pid) => {
    try {
      if (!readlinkSync(`/proc/${pid}/cwd`).startsWith(folder)) return 0;
      return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    } catch {
      return 0;
    }
  });
  return each.reduce((sum, megabytes) => sum + megabytes);
}

const largeEdit = () =>
  onHost(SshClient.OPENSSH, async (box, project, hostIn) => {
    const filler = `${"filler ".repeat(7)}\n`.repeat(2_000_000);
    box.write("large", `${filler}old\n`);
    const edits = { [box.path("large")]: [Edit.line("new", { replacing: "^old$" })] };
    let peak = 0;
    const watch = setInterval(() => (peak = Math.max(peak, memoryIn(box.home))), 50);
    await project
      .apply((stack) => new RemoteFiles(stack, "set", { host: hostIn(stack), edits }))
      .finally(() => clearInterval(watch));
    if (!peak || box.read("large") !== `${filler}new\n`) throw new Error("The edit was not seen");
    return peak;
  });

/** The requests of a second apply that runs the set again, over those of the first. */
const secondDownloads = () =>
  onHost(SshClient.OPENSSH, async (box, project, hostIn, lab) => {
    const server = await serve(lab, { tool: randomBytes(1_000_000) });
    const requests = async (mode: string) => {
      const files: RemoteFilesProps["files"] = { [box.path("tool")]: { content: server.content("tool"), mode } };
      await project.apply((stack) => new RemoteFiles(stack, "set", { host: hostIn(stack), files }));
      if (`0${box.mode("tool")}` !== mode) throw new Error("The set did not run");
      return server.takePaths().length;
    };
    const first = await requests("0644");
    return (await requests("0755")) / first;
  });

export async function vocabularyTable() {
  const [bundle, archive] = [await firstApply("source"), await firstApply("archive")];
  const { seconds, written } = await release();
  const [megabytes, downloads] = [await largeEdit(), await secondDownloads()];
  const rows = [
    [
      "An archive of 5,000 files: time over the same files as a bundle",
      "at most 1.5x",
      `${(archive / bundle).toFixed(2)}x (${archive.toFixed(1)} s over ${bundle.toFixed(1)} s)`,
      archive / bundle <= 1.5,
    ],
    [
      "A new release of 5,000 files: time over the same files as a bundle",
      "at most 1.5x",
      `${(seconds / bundle).toFixed(2)}x (${seconds.toFixed(1)} s over ${bundle.toFixed(1)} s)`,
      seconds / bundle <= 1.5,
    ],
    ["Going back to that release: files of it that are written", "0", `${written}`, written === 0],
    [
      "An edit of a 100 MB file: the host's memory over the file's size",
      "under 1x",
      `${(megabytes / 100).toFixed(2)}x (${megabytes.toFixed(0)} MB)`,
      megabytes < 100,
    ],
    ["A second apply: downloads over the first's", "0x", `${downloads}x`, downloads === 0],
  ];
  return table(
    ["Case", "Target", "Measured", "Met"],
    rows.map(([name, target, measured, isMet]) => [name, target, measured, isMet ? "yes" : "**no**"]),
  );
}

if (require.main === module) void vocabularyTable().then(console.log);
