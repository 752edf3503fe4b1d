import { mkdirSync, readFileSync } from "node:fs";
import { Content } from "cdktf-provision";
import { scriptSource } from "../../lib/shell/scripts";
import { CommandList } from "../../lib/steps/command-list";
import { sha256 } from "../../lib/terraform/ids";
import { serve } from "../support/downloads";
import type { Lab } from "../support/lab";
import { testWith } from "../support/needs";
import { attempt } from "../support/process";
import { shellFolder } from "../support/shells";

const shellTest = testWith("curl").across("shell");

function fileOf(options: ConstructorParameters<typeof CommandList>[0]) {
  return Buffer.from(new CommandList(options, {}, true).input("job").text.known!, "base64").toString();
}

/** Has run.sh follow a file of commands. */
function run(lab: Lab, commands: string) {
  const [job, shell] = [lab.newFolder("job"), shellFolder(lab)];
  [".answers", ".scratch"].forEach((name) => mkdirSync(`${job}/${name}`));
  const args = [lab.write("run.sh", scriptSource("run.sh")), job, lab.write("commands", commands)];
  return attempt(`${shell}/sh`, args, { cwd: lab.folder, env: { PATH: `${shell}:/usr/bin:/bin` } });
}

shellTest("a downloaded script runs with the same bytes as a local one", async (lab) => {
  const scripts = [
    "\xef\xbb\xbf#!/bin/sh\r\necho 'a\rb' \xff\r\nlast",
    "\xef\xbb\xbfecho\n\r\n",
    "#!/bin/sh\nexit\n\0\xff\r\n\0",
    "\r\n",
    "\n\r\n",
    "one line\r",
    "",
  ].map((each) => Buffer.from(each, "latin1"));
  const server = await serve(lab, Object.fromEntries(scripts.entries()));
  const bytesRun = (all: Content[]) => run(lab, fileOf({ scripts: all, interpreter: ["sha256sum"] }));
  const [local, downloaded] = [
    await bytesRun(scripts.map((each) => Content.bytes(each))),
    await bytesRun(scripts.map((_, i) => server.content(`${i}`))),
  ].map(({ output }) => output.match(/^\w{64}/gm));
  expect([downloaded, downloaded?.length]).toEqual([local, scripts.length]);
});

shellTest("no script runs if one is unreadable, or a token has made its digest wrong", async (lab) => {
  const server = await serve(lab, { wide: Buffer.from("\ufeffecho\n", "utf16le"), mac: "#!/bin/sh\recho\r" });
  const after = (name: string) => fileOf({ scripts: [Content.text("echo too early"), server.content(name)] });
  for (const [commands, message] of [
    [after("wide"), "scripts[1] is saved as UTF-16"],
    [after("mac"), "scripts[1] has CR alone for its line ends"],
    [after("mac").replaceAll(sha256("#!/bin/sh\recho\r"), "../x"), '"../x" of scripts[1] is not 64 hexadecimal digits'],
  ]) {
    const { ok, output } = await run(lab, commands);
    expect([ok, output, output.includes("too early")]).toEqual([false, expect.stringContaining(message), false]);
  }
  expect(server.takePaths()).toEqual(["wide", "mac"]);
});

shellTest("a file of commands that an earlier release has stored still runs", async (lab) => {
  const start = 'has_interpreter=\nstart() {\nexport PATH \nexec  "$@" \n}\n';
  const stored = `${start}script 'the script' <<'END'\n${btoa("echo as before")}\nEND\n`;
  expect(await run(lab, stored)).toMatchObject({ ok: true, output: "as before\n" });
});

testWith("curl")(
  "a download that is interrupted has a cause, by which once knows that nothing has run",
  async (lab) => {
    let stop = () => undefined as unknown;
    const server = await serve(lab, { slow: () => stop() });
    const job = lab.newFolder("job");
    [".answers", ".scratch"].forEach((name) => mkdirSync(`${job}/${name}`));
    const commands = lab.write("commands", fileOf({ script: server.content("slow", "") }));
    const running = lab.start("sh", [lab.write("run.sh", scriptSource("run.sh")), job, commands], {});
    stop = () => running.signal("SIGHUP");
    expect([(await running.done).ok, server.takePaths()]).toEqual([false, ["slow"]]);
    expect(readFileSync(`${job}/.answers/cause`, "utf8")).toContain("a download was cut short");
  },
);
