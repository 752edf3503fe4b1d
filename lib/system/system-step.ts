import type { Construct } from "constructs";
import { machinesFor } from "../hosts/machines";
import { addStep, launcher } from "../hosts/step";
import type { RollingOptions, StepOptions } from "../hosts/step-options";
import { healthJob } from "../hosts/job";
import { Target } from "../hosts/target";
import { shellText, word, writeDecoded } from "../shell/quote";
import { type ScriptName, writeScripts } from "../shell/scripts";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import { call } from "../terraform/functions";
import type { Body, Resource } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { addClaims, type Claim } from "./claims";

/** A script of `runtime/system`, and what it is given. Its settings and files are a trigger in users' state. */
export interface SystemWork {
  readonly script: "packages.sh" | "user.sh" | "service.sh";
  /** Other scripts that it needs in its job folder. */
  readonly helpers?: readonly ScriptName[];
  /** Its variables. The elements of a list are joined by spaces. */
  readonly settings: Readonly<Record<string, string | boolean | readonly string[] | undefined>>;
  /** Files for its job folder, in base64. */
  readonly files?: Readonly<Record<string, Piece | undefined>>;
  /** What it wants, as far as synth knows. Its script records the same on the host. */
  readonly claims: readonly Claim[];
  readonly arguments?: Text;
  readonly lock?: string;
  readonly triggers?: Body;
  readonly dependsOn?: readonly Dependency[];
}

/** Adds the step that runs such a script, and returns what to wait for. */
export function addSystemStep(scope: Construct, props: StepOptions & RollingOptions, work: SystemWork): Resource {
  const target = Target.of(scope, props.host);
  const dependsOn = [...checkDependencies(props.dependsOn), ...(work.dependsOn ?? [])];
  const health = healthJob(props.healthCheck);
  const settings = Object.entries(work.settings).map(([name, value]) => {
    const joined = typeof value === "object" && value !== null ? call("join", " ", value) : (value ?? "");
    return text`${name}=${word(shellText(joined, name))}\n`;
  });
  const files = Object.entries({ settings: Text.join(settings).base64, ...work.files }).flatMap(([name, base64]) =>
    base64 === undefined ? [] : [{ name, base64 }],
  );
  const steps = addClaims({ scope, host: props.host, onlyOn: props.onlyOn, sort: work.script, claims: work.claims });
  const launch = launcher(props.sudo);
  return addStep(target, scope, "run", {
    type: "terraform_data",
    repetition: machinesFor(props, target.repetition),
    lock: work.lock,
    batchSize: props.batchSize,
    triggers: () => ({
      machine: target.identity,
      settings: Text.join(files.map(({ name, base64 }) => text`${name} ${base64}\n`)).digest,
      ...work.triggers,
    }),
    dependsOn: () => dependsOn,
    task: () => ({
      files: [
        writeScripts(`system/${work.script}`, ...(work.helpers ?? [])),
        ...files.map(({ name, base64 }) => writeDecoded(`"$job/${name}"`, base64)),
        writeDecoded('"$job/steps"', text`${steps()}`.base64),
        ...(health ? [writeScripts("run.sh"), health.write("health")] : []),
      ],
      commands: text`${launch} ${work.script} ${work.arguments ?? ""}\n${health ? `${launch} run.sh health\n` : ""}`,
    }),
  }).last;
}
