import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Content, Edit } from "cdktf-provision";
import { FileSet } from "../../lib/content/file-set";
import { inlineSource } from "../../lib/content/sources/inline";
import { previewSpec } from "../../lib/files/preview-spec";
import type { LeftOut } from "../../lib/steps/input";
import { commandLine, entryLines } from "../../lib/files/spec";
import { healthCommands } from "../../lib/steps/command-list";
import { commandWords } from "../../lib/shell/commands";
import { INSTALLER as SCRIPTS, scriptSource } from "../../lib/shell/scripts";
import { sha256 } from "../../lib/terraform/ids";
import type { Lab } from "./lab";
import { labTest, testWith } from "./needs";
import { attempt } from "./process";
import { shellFolder } from "./shells";
import { isRoot } from "./tools";

const LISTING = "begin $$ step; cp $1/programs/* $programs; begin_listing $job all; list_job set 0 kept set -";
const SURVEY = "begin_survey host - - -; cp $1/programs/* $programs";

/** The installer, run without Terraform or SSH. Paths are relative to the lab, which is the login folder. */
export class Installer {
  /** Goes first on the PATH. */
  readonly job: string;
  /** Holds the `sh` and `awk` of the lab's variant. */
  readonly programs: string;
  /** Commands that mount something before each run, as root. */
  readonly mounts: string[] = [];
  private plans = 0;

  constructor(private readonly lab: Lab) {
    this.programs = shellFolder(lab);
    for (const name of ["inbox", "locks", "sets"]) mkdirSync(this.inWork(name), { recursive: true });
    this.job = lab.newFolder(".job");
  }

  inWork(name: string) {
    return this.lab.path(".cdktf-provision", name);
  }

  /** Takes the props of a set. A file may be just its text. `spec` is added as it is; `stack` has the props of its sets, by name. */
  install({
    set = "one",
    tag = set,
    state = "ours",
    plan = `${++this.plans}`,
    spec = "",
    stack = {},
    validate,
    afterFiles,
    healthCheck,
    ...props
  }) {
    const health = healthCommands(healthCheck);
    const lines = [
      `machine\tabc\tfalse\nset\t${tag}\t${plan}\t\t${state}\t${tag}\n`,
      commandLine("validate", commandWords(validate, "validate")).known,
      commandLine("after", commandWords(afterFiles, "afterFiles")).known,
      health ? `health\t${health.digest.known}\n` : "",
      ...this.entriesOf(props).map((entry) => entryLines({ entry, groups: entry.operations.map(inline) }).known),
      spec,
    ];
    const files = {
      spec: lines.join(""),
      claims: this.claimsOf(stack),
      ...(health && { health: `${health.settings().known}${health.commands.known}` }),
    };
    return this.run(set, files, `${LISTING} sets/${set}; cp $1/job/* $job; perform_run $run`);
  }

  /** The same for what must succeed. Returns the output, with paths relative to the lab. */
  async apply(props) {
    const { ok, output } = await this.install(props);
    if (!ok) throw new Error(output);
    return output.replaceAll(`${this.lab.folder}/`, "");
  }

  /** Applies the sets of a stack in one plan, in the order given. */
  async applyAll(stack: Record<string, object>, order = Object.keys(stack)) {
    const plan = `${++this.plans}`;
    let output = "";
    for (const set of order) output += await this.apply({ set, plan, stack, ...stack[set] });
    return output;
  }

  async fail(props) {
    const { ok, output } = await this.install(props);
    if (ok) throw new Error(`The install succeeded:\n${output}`);
    return output.replaceAll(`${this.lab.folder}/`, "");
  }

  async drift(set = "one") {
    const { ok, output } = await this.run(set, {}, `${SURVEY}; add_watched key "$(cat $1/job/member)"; report_drift`);
    if (!ok) throw new Error(output);
    return JSON.parse(`{${output.trim().slice(0, -1)}}`).key.replaceAll(`${this.lab.folder}/`, "");
  }

  /** The lines of a preview. Takes what `install` does, and says which text is left out as a survey would. */
  async preview({
    set = "one",
    stack = {},
    isLeftOut = (() => false) as LeftOut,
    validate,
    afterFiles,
    healthCheck,
    ...props
  }) {
    const [check, after] = [validate, afterFiles].map((commands) => commandWords(commands, "commands")?.base64.digest);
    const commands = { validate: check, after, health: healthCommands(healthCheck)?.digest };
    const lines = previewSpec(this.entriesOf(props), commands, isLeftOut).known;
    const files = { spec: `machine\tabc\tfalse\nset\t${set}\n${lines}`, claims: this.claimsOf(stack) };
    const commandLines = `programs=$1/programs; make_job $1/job; launch install.sh preview; ! has_answer changed || echo "(changed)"`;
    const { ok, output } = await this.run(set, files, commandLines);
    if (!ok) throw new Error(output);
    return output.replaceAll(`${this.lab.folder}/`, "").split("\n").slice(0, -1);
  }

  read(name: string) {
    return readFileSync(this.lab.path(name), "latin1");
  }

  has(name: string) {
    return existsSync(this.lab.path(name));
  }

  /** The text of each copy that an output names. */
  copiesIn(output: string) {
    return [...output.matchAll(/version is in (.*?)\)?$/gm)].map(([, path]) => readFileSync(path, "latin1"));
  }

  private claimsOf(stack: object) {
    const claimsIn = ({ path, operations }) => [
      `entry\t${path.percentEncoded.known}`,
      ...operations
        .filter(({ claim }) => claim)
        .map(({ claim, relative }) => [claim[0], relative, claim[1]].join("\t")),
    ];
    const sets = Object.entries(stack).flatMap(([set, props]) => [
      `member\t${set}\t${set}\nset\t${set}\t`,
      ...this.entriesOf(props).flatMap(claimsIn),
    ]);
    return `${sets.join("\n")}\n`;
  }

  private entriesOf({ files = {}, directories = {}, links = {}, edits = {}, permissions = {}, absent = [] }) {
    const others = { directories, links, edits, permissions };
    const inLab = (map: object, change = (value) => value) =>
      Object.fromEntries(Object.entries(map).map(([name, value]) => [this.lab.path(name), change(value)]));
    const set = new FileSet("the set", () => undefined);
    set.addAll({
      ...Object.fromEntries(Object.entries(others).map(([kind, map]) => [kind, inLab(map)])),
      files: inLab(files, (file) => (typeof file === "string" ? Content.text(file) : file)),
      absent: absent.map((each: string | { path: string }) =>
        typeof each === "string" ? this.lab.path(each) : { ...each, path: this.lab.path(each.path) },
      ),
    });
    return set.entries;
  }

  /** Runs commands as a step's session would. They find the job and its programs in the folder $1. */
  private run(set: string, files: Record<string, string>, commands: string) {
    const folder = this.lab.newFolder(".member");
    const scripts = [...SCRIPTS, "engine/ask.sh", "engine/report.awk"] as const;
    const inputs = { ...files, name: `${set}\n`, member: `install.sh launch files sets/${set}\n` };
    for (const name of ["programs", "job"]) mkdirSync(join(folder, name));
    scripts.forEach((name) => writeFileSync(join(folder, "programs", basename(name)), scriptSource(name)));
    Object.entries(inputs).forEach(([name, text]) => writeFileSync(join(folder, "job", name), text));
    const session = `${scriptSource("engine/survey.sh", "engine/run.sh")}\nset -eu; reply() { cat; }; ${commands}`;
    const env = { PATH: `${this.job}:${this.programs}:/usr/bin:/bin`, TMPDIR: folder };
    const installer = [`${this.programs}/sh`, "-c", session, "sh", folder];
    // As root it takes a lock in /run, which must be its own.
    const prepare = ["mount -t tmpfs run /run", ...this.mounts, 'exec "$@"'].join(" && ");
    const [command, ...args] = isRoot ? ["unshare", "-m", "sh", "-c", prepare, "sh", ...installer] : installer;
    return attempt(command, args, { cwd: this.lab.folder, env }).finally(() => rmSync(folder, { recursive: true }));
  }
}

/** The ids of the engine and the installer, for a hook that they run. */
export const INSTALLER = '$(ls .cdktf-provision/locks | sed -n "s/^files.\\([0-9]*\\).*/\\1/p")';

export const KILL = `kill -9 ${INSTALLER}`;
export const UNHEALTHY = { inline: ["false"], timeout: "1ms" };

export const block = (name: string, text: string, options?) => Edit.block(name, Content.text(text), options);
export const marked = (name: string, text: string, end = "\n") =>
  [`# BEGIN cdktf-provision ${name}`, text, `# END cdktf-provision ${name}`, ""].join(end);
export const treeOf = (folder: string) => readdirSync(folder, { recursive: true }).sort();

/** A test of the installer under each shell. */
export const installerTest = (title: string, body: (host: Installer, lab: Lab) => Promise<void>, test = labTest) =>
  test.across("shell")(title, (lab) => body(new Installer(lab), lab));

/** The same where it must run as root. */
export const rootInstallerTest: typeof installerTest = (title, body) =>
  installerTest(title, body, testWith("root").quick);

function inline(operation) {
  const { kind, digest, source: own } = operation.payload ?? {};
  if (kind === "fetched") return { source: () => own, contents: [{ operation, digest }] };
  const base64 = operation.payload?.read().toString("base64");
  const source = base64 === undefined ? undefined : () => inlineSource(sha256(base64), base64);
  return { source, contents: [{ operation, digest }] };
}
