import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { App, LocalBackend, TerraformStack } from "cdktf";
import { ModuleStack } from "cdktf-provision";
import type { Lab } from "./lab";
import { type Result, run } from "./process";
import { ENGINES, MIRROR, ROOT } from "./tools";

export type Build = (stack: TerraformStack) => unknown;

/** An environment in which Terraform uses only the project's mirror, and asks nothing of the network. */
function terraformEnvironment(lab: Lab, engine: string): NodeJS.ProcessEnv {
  const config = MIRROR ? `provider_installation {\n  filesystem_mirror { path = "${MIRROR}" }\n}\n` : "";
  return {
    PATH: `${dirname(engine)}:${process.env.PATH}`,
    HOME: lab.folder,
    TMPDIR: lab.folder,
    TF_CLI_CONFIG_FILE: lab.write("terraformrc", config),
    TERRAFORM_BINARY_NAME: engine,
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",
    CHECKPOINT_DISABLE: "1",
    GOGC: process.env.GOGC,
    // Each start of a provider would make keys for its own socket, which takes a third of a small apply.
    TF_DISABLE_PLUGIN_TLS: "1",
    AWS_EC2_METADATA_DISABLED: "true",
  };
}

/** A stack that is synthesized again for each step of a test, with one state throughout. */
export class Project {
  readonly outdir: string;
  readonly env: NodeJS.ProcessEnv;
  /** Where Terraform runs. */
  folder: string;
  /** Changes the JSON after each synth. */
  rewrite?: (json) => object;
  private initializedFor?: string;

  constructor(
    private readonly lab: Lab,
    readonly engine = ENGINES[lab.engine]!,
  ) {
    this.outdir = lab.newFolder("out");
    this.folder = join(this.outdir, "stacks/test");
    this.env = terraformEnvironment(lab, engine);
  }

  synth(build: Build) {
    const app = new App({ outdir: this.outdir, stackTraces: false });
    const stack = new TerraformStack(app, "test");
    new LocalBackend(stack, { path: "terraform.tfstate" });
    build(stack);
    app.synth();
    return this.rewritten();
  }

  /** Runs one of the examples, or a copy of it, as a program of its own. */
  async synthExample(name: string, app = ROOT) {
    const env = { ...this.env, CDKTF_OUTDIR: this.outdir };
    await run(join(ROOT, "node_modules/.bin/tsx"), [join(app, "examples", name, "main.ts")], { cwd: this.outdir, env });
    this.folder = join(this.outdir, "stacks", name);
    return this.rewritten((json) => (json.terraform.backend.local.path = "terraform.tfstate"));
  }

  rewritten(first?: (json) => void) {
    if (!first && !this.rewrite) return this;
    const { json } = this;
    first?.(json);
    writeFileSync(join(this.folder, "cdk.tf.json"), JSON.stringify(this.rewrite?.(json) ?? json, null, 2));
    return this;
  }

  get json() {
    return JSON.parse(readFileSync(join(this.folder, "cdk.tf.json"), "utf8"));
  }

  get stateFile() {
    return join(this.folder, "terraform.tfstate");
  }

  get state() {
    return existsSync(this.stateFile) ? readFileSync(this.stateFile, "utf8") : "";
  }

  get outputs() {
    return Object.fromEntries(
      Object.entries<{ value }>(JSON.parse(this.state).outputs).map(([name, { value }]) => [name, value]),
    );
  }

  setVariables(values: Record<string, unknown>) {
    for (const [name, value] of Object.entries(values)) {
      // As JSON in HCL's syntax, which reads "${" as a template.
      const escaped = () => JSON.stringify(value).replaceAll("$", "\\u0024").replaceAll("%", "\\u0025");
      this.env[`TF_VAR_${name}`] = typeof value === "string" ? value : escaped();
    }
    return this;
  }

  protected get requirements() {
    return this.json.terraform;
  }

  async init() {
    const wanted = JSON.stringify([this.folder, this.requirements]);
    if (this.initializedFor !== wanted) check(await this.spawn(["init"]).done);
    this.initializedFor = wanted;
  }

  async start(...args: string[]) {
    await this.init();
    return this.spawn(args);
  }

  async terraform(...args: string[]) {
    return (await this.start(...args)).done;
  }

  /** Applies, and returns the output and the resources that were created, by their names without hashes. */
  async apply(build?: Build) {
    if (build) this.synth(build);
    return this.applyWith();
  }

  async applyWith(...args: string[]) {
    const { output } = check(await this.terraform("apply", "-auto-approve", ...args));
    const created = [...output.matchAll(/^\w+\.(.+): Creation complete/gm)].map(([, name]) =>
      name.replace(/_[0-9A-Fa-f]{8}\b|_[0-9a-f]{8}(?=_)/g, ""),
    );
    return { output, created: created.sort() };
  }

  /** Applies something that must fail, and returns the output on one line, since Terraform wraps its errors. */
  async failToApply(build?: Build, ...args: string[]) {
    if (build) this.synth(build);
    const { ok, output } = await this.terraform("apply", "-auto-approve", ...args);
    if (ok) throw new Error(`The apply succeeded:\n${output}`);
    return output.replace(/\s+/g, " ");
  }

  async plan(build?: Build) {
    if (build) this.synth(build);
    return check(await this.terraform("plan")).output;
  }

  async destroy() {
    return check(await this.terraform("destroy", "-auto-approve")).output;
  }

  private spawn([command, ...args]: string[]) {
    return this.lab.start(this.engine, [command, "-no-color", ...args], { cwd: this.folder, env: this.env });
  }
}

/** A root module in plain HCL, with synthesized modules in its cdktf.out. */
export class Caller extends Project {
  constructor(lab: Lab) {
    super(lab);
    this.folder = this.outdir;
  }

  synthModules(ids: string[], build: Build) {
    const app = new App({ outdir: join(this.folder, "cdktf.out"), stackTraces: false });
    for (const id of ids) build(new ModuleStack(app, id));
    app.synth();
    return this;
  }

  async synthExample(name: string, app = ROOT) {
    await run(join(ROOT, "node_modules/.bin/tsx"), [join(app, "examples", name, "main.ts")], {
      cwd: this.folder,
      env: this.env,
    });
    return this;
  }

  write(hcl: string) {
    writeFileSync(join(this.folder, "main.tf"), hcl);
    return this;
  }

  protected get requirements() {
    return undefined;
  }
}

function check(result: Result) {
  if (!result.ok) throw new Error(`Terraform failed:\n${result.output.slice(-6000)}`);
  return result;
}
