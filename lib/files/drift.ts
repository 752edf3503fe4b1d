import type { Construct } from "constructs";
import { launcher } from "../hosts/step";
import type { Target } from "../hosts/target";
import { checkStorable } from "../provisioners/ssh-block";
import { writeScripts } from "../shell/scripts";
import { Expression } from "../terraform/expression";
import { attribute, call, operator } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import { Block, type Body, bound } from "../terraform/resource";
import { Text, text } from "../terraform/text";

const SCRIPTS = ["files/drift.sh", "files/planner.awk", "files/report.awk", "files/edit.awk"] as const;

/**
 * Adds a data source that surveys a set's files during a plan, and returns its report. The report changes only when a
 * machine has drifted: see `runtime/files/drift.sh`.
 */
export function addDriftSurvey(
  scope: Construct,
  target: Target,
  machines: Repetition,
  setId: Expression,
  sudo = false,
): Text {
  const client = target.openSshFor("detectDrift");
  checkStorable(target.ssh, "detectDrift");
  if (sudo) target.refuseSudoPassword("detectDrift");
  const commands = Text.join([
    "begin_survey\n",
    writeScripts(...SCRIPTS),
    text`report_drift ${launcher(sudo)} ${setId}\n`,
  ]);
  // With the id of ready in it, the survey of a new machine waits until the apply.
  const program = client.question(text`${setId}-${target.ready.id}`, { uses: ["files/survey-session.sh"], commands });

  const survey: Block = new Block(scope, "drift", (name) => {
    const problems = call("compact", machines.list(resultOf("problem")));
    const assert = {
      condition: operator(call("length", problems), "==", 0),
      error_message: text`${scope.node.path}: a machine could not be checked for drift. ${call("join", " ", problems)}`
        .expression,
    };
    const source = bound({ program: program.map((each) => (each instanceof Text ? each.expression : each)) }, machines);
    return {
      terraform: { required_providers: { external: { source: "hashicorp/external" } } },
      data: { external: { [name]: { ...machines.metaArguments, ...(source as Body) } } },
      check: { [name]: { assert: [assert] } },
    };
  });
  const reference = new Expression(() => `data.external.${survey.friendlyUniqueId}`);
  const resultOf = (key: string): Expression => attribute(machines.here(reference), `result.${key}`);
  return text`${resultOf("answer")}`;
}
