import type { Construct } from "constructs";
import { Content } from "../content/content";
import { refuse, show, within } from "../errors";
import { haveSameMachines, shareAMachine } from "../hosts/machines";
import { extendShape } from "../props/check";
import { addMember } from "../runs/add-member";
import { everyMember } from "../runs/departures";
import { withSequenceDefaults } from "../runs/sequence";
import { KIND_PROGRAMS, UNPACKER } from "../shell/scripts";
import type { Kind } from "../steps/kind";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import { RemovalPolicy, type StepOptions } from "../steps/step-options";
import { StackFact } from "../terraform/facts";
import { Text } from "../terraform/text";
import type { KindDefinition, KindInputs } from "./kind-definition";
import { type KindScript, KindWork } from "./kind-work";
import { checkLock } from "./own-kinds";

const FUNCTION = /^[ \t]*(check|apply|undo|heal|commit|remove|revoke) *\(\)/gm;

const subjects = new StackFact((): { scope: Construct; props: StepOptions; subject: string }[] => []);

/**
 * The base of a kind of step that is one class and one shell script, as `RemoteRelease` and `RemoteFirewall` are.
 *
 * @example
 * ```ts
 * class Timezone extends RemoteKind {
 *   constructor(scope: TerraformStack, id: string, props: StepOptions & { zone: string }) {
 *     super(scope, id, props, {
 *       script: Content.file("timezone.sh"),
 *       props: { zone: "string" },
 *       inputs: () => ({ subject: "the time zone", settings: { ZONE: props.zone } }),
 *     });
 *   }
 * }
 * ```
 */
export abstract class RemoteKind extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  protected constructor(scope: Construct, id: string, props: StepOptions, definition: KindDefinition) {
    super(scope, id, extendShape("StepOptions", definition.props), props);
    this.member = within(this, () => {
      const options = withSequenceDefaults(this, props);
      const [script, inputs] = [scriptOf(definition), definition.inputs()];
      if (options.removalPolicy === RemovalPolicy.DESTROY && !script.functions.includes("remove")) {
        refuse("removalPolicy is DESTROY, but its script does not define remove.");
      }
      claimSubject(this, options, inputs.subject);
      this.node.addValidation({ validate: () => findLostFiles(this, options, inputs.replaces ?? {}) });
      const kind = kindOf(definition, inputs, options);
      return addMember(this, options, kind, (member) => new KindWork(member, script, inputs));
    });
  }
}

function scriptOf({ script, revision }: KindDefinition): KindScript {
  const payload = Content.load(script, "the kind's script", "script");
  if (payload.kind !== "bytes") refuse("the kind's script has a token. Give that in settings.");
  const source = payload.read();
  if (/^#!(?!.*\b(sh|dash)$)/m.exec(source.toString())?.index === 0) {
    refuse("the kind's script names another shell, but it is read by sh. Write it for sh, and remove its first line.");
  }
  const functions = [...source.toString().matchAll(FUNCTION)].map(([, name]) => name);
  const missing = ["check", "apply"].find((name) => !functions.includes(name));
  if (missing) refuse(`the kind's script does not define ${missing}. Begin a line with "${missing}() {".`);
  return { source, functions, revision: revision ?? payload.digest };
}

function kindOf({ lock, changesWayIn }: KindDefinition, inputs: KindInputs, { sudo }: StepOptions): Kind {
  const hasFolders = Object.values(inputs.folders ?? {}).some(Boolean);
  const becomesUser = Object.values(inputs.commands ?? {}).some((each) => each?.user != null);
  return {
    scripts: [...KIND_PROGRAMS, ...(hasFolders ? UNPACKER : [])],
    records: "steps by owner",
    asRoot: Boolean(sudo || inputs.asRoot || becomesUser),
    lock: checkLock(lock),
    knowsWayIn: changesWayIn,
    removalPolicy: RemovalPolicy.RETAIN,
  };
}

function claimSubject(scope: Construct, props: StepOptions, subject: string | undefined): void {
  // With onlyIf, two steps may be meant for different machines.
  if (subject == null || props.onlyIf) return;
  const rival = subjects.of(scope).find((other) => other.subject === subject && shareAMachine(props, other.props));
  const shown = Text.of(subject, `the subject ${show(subject)}`).sketch();
  if (rival) refuse(`${rival.scope.node.path} has ${shown} too, on the same host. Keep it in one.`);
  subjects.of(scope).push({ scope, props, subject });
}

/** A set would not run again, so what it has put there would be gone after a green apply. */
function findLostFiles(scope: Construct, { host }: StepOptions, replaces: Readonly<Record<string, string>>): string[] {
  return Object.entries(replaces).flatMap(([place, advice]) => {
    const inside = `${Text.of(place, "replaces").sketch()}/`;
    const neighbours = everyMember.of(scope).filter((other) => haveSameMachines(host, other.props.host));
    return neighbours.flatMap(({ scope: other, work }) => {
      const lost = work.entries?.find(({ path }) => `${path.sketch()}/`.startsWith(inside));
      return lost ? `${other.node.path} has ${lost.path.sketch()}, which this step replaces. ${advice}` : [];
    });
  });
}
