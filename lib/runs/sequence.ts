import { TerraformResource, TerraformStack } from "cdktf";
import { Construct, type IConstruct } from "constructs";
import { refuse, within } from "../errors";
import type { GuardedStep } from "../hosts/guarded-step";
import { addHold } from "../hosts/holds";
import type { Host } from "../hosts/host";
import { MachineOwner } from "../hosts/owner";
import { Target } from "../hosts/target";
import { whereAndWhen } from "../steps/circumstances";
import { companionCommands, healthCommands } from "../steps/command-list";
import { input, type LeftOut } from "../steps/input";
import type { Member, SharedRun } from "../steps/member";
import { moveFrom } from "../steps/moves";
import { tagOf } from "../steps/record";
import { commentOn } from "../steps/summary";
import { Terms } from "../steps/terms";
import { checkDependencies, type Dependency, partsOf } from "../terraform/dependencies";
import { Enclosure } from "../terraform/enclosure";
import { asWord, type Expression } from "../terraform/expression";
import { call, conditional } from "../terraform/functions";
import { dependenciesIn } from "../terraform/references";
import { type Body, Local } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { Departures, isRetained, REVOKERS } from "./departures";
import { descriptionOf, modeOf, writeName } from "./job-folder";
import { modeOfJoinedCommand } from "./joined-command";
import { Preview } from "./preview";
import type { RemoteSequenceProps } from "./remote-sequence-props";
import { Removal } from "./removal";
import { Rollout } from "./rollout";
import { type OwnJob, type Run, RunStep } from "./run";

const sequences = new WeakMap<IConstruct, Sequence>();

/** The one step that does the work of all the members. */
export class Sequence implements SharedRun {
  /** Nothing, if the host is a real one. */
  public static of(host: Host | undefined): Sequence | undefined {
    return host && sequences.get(host);
  }

  public readonly target: Target;
  public readonly owner: MachineOwner;
  public readonly step: GuardedStep;
  public readonly terms: Terms;
  public readonly enclosure = new Enclosure();
  private readonly commands: OwnJob["commands"];
  private readonly members: Member[] = [];
  private readonly modes = new Map<Member, Piece | undefined>();
  private readonly departures: Departures;
  private readonly digests: Local;
  private readonly rollout: Rollout;
  private readonly sending: RunStep;

  public constructor(
    public readonly scope: Construct,
    public readonly props: RemoteSequenceProps,
  ) {
    if (Sequence.of(props.host)) {
      refuse(`host is the sequence ${props.host.node.path}, and sequences do not nest. Give the members to that one.`);
    }
    const target = (this.target = Target.of(scope, props.host));
    sequences.set(scope, this);
    this.enclosure.add(scope);
    checkDependencies(props.dependsOn);
    moveFrom(scope, props.movedFrom);
    this.terms = new Terms(target, props, true);
    const { hold, undoScope } = (this.rollout = new Rollout(scope, target, props));
    if (props.detectDrift) target.openSshFor("detectDrift");
    this.commands = {
      before: companionCommands(props.beforeChange, {}, { name: "beforeChange" }),
      health: healthCommands(props.healthCheck),
      after: companionCommands(props.afterChange, {}, { name: "afterChange" }),
    };
    this.owner = new MachineOwner(scope, target);
    this.departures = new Departures(target, tagOf(scope.node.path), this.members, isRetained);
    this.digests = new Local(scope, "digests", target.repetition, () =>
      this.members.map((member) => text`${member.ifHere(member.digest.expression, "-")}`.expression),
    );
    this.sending = new RunStep(target, scope, "run", {
      type: "terraform_data",
      lock: this.owner.name,
      batchSize: props.batchSize,
      maxUnreachable: props.maxUnreachable,
      startTogether: props.startTogether,
      undoScope,
      isHarmlessToRepeat: true,
      triggers: () => this.triggers(),
      comment: () => Object.assign(commentOn(scope), ...this.members.map(({ comment }) => comment)) as Body,
      dependsOn: () => [...this.dependencies(), ...this.rollout.dependencies],
      run: () => this.run(),
    });
    this.step = this.sending.step;
    if (this.terms.reasonForTurns) this.sending.takeTurns(this.terms.reasonForTurns);
    if (hold) addHold({ host: target.host, step: this.step.step, ...hold });
    Removal.on(target)?.addSequence(this);
    scope.node.addValidation({ validate: () => this.findCycle() });
    this.addToPreview();
  }

  /** Returns the step that runs the member. */
  public add(member: Member): GuardedStep {
    if (TerraformStack.of(member.scope) !== this.target.stack) {
      refuse(`the sequence ${this.scope.node.path} is in another stack. A member must be in its sequence's stack.`);
    }
    this.members.push(member);
    this.enclosure.add(member.scope);
    this.modes.set(member, modeOfJoinedCommand(member, this));
    this.sending.add(member);
    return this.step;
  }

  /** What lets the host say whether a member is due. Nothing, if only the apply will know. */
  public joinInPreview(member: Member, isLeftOut: LeftOut): Text | undefined {
    // Drift is repaired whenever it is found.
    const digest = member.drift ? text`-` : member.digest;
    if (isLeftOut(digest)) return undefined;
    const { record, outline } = member;
    const description = descriptionOf(outline, this.modes.get(member) ?? modeOf(member), record.placesAtPlan);
    return text`join_sequence ${tagOf(this.scope.node.path)} ${record.tag} ${digest} ${description}\n`;
  }

  /** Those of a member's dependencies that are not in the sequence, whose order serves for the rest. */
  public outsideOf(member: Construct, dependencies: readonly Dependency[]): Dependency[] {
    const position = (construct: unknown): number => this.members.findIndex(({ scope }) => scope === construct);
    return dependencies.flatMap((dependency) => {
      if (!Construct.isConstruct(dependency)) return [dependency];
      if (dependency === this.scope && member !== this.scope) {
        within(member, () =>
          refuse("dependsOn has its own sequence. Remove it: the members run in the order written."),
        );
      }
      return partsOf(dependency).filter((part) => {
        if (position(part) > position(member)) {
          const advice = "The members run in the order written, so write that one first.";
          within(member, () => refuse(`dependsOn has ${part.node.path}, which comes later in the sequence. ${advice}`));
        }
        return ![part, isResource(part) ? part.node.scope : part].some((it) => Enclosure.around(it) === this.enclosure);
      });
    });
  }

  private dependencies(): Dependency[] {
    const added = (scope: Construct): IConstruct[] => scope.node.scopes.flatMap(({ node }) => node.dependencies);
    const all = this.members.flatMap((it) => this.outsideOf(it.scope, [...it.dependencies, ...added(it.scope)]));
    return [...new Set([...this.outsideOf(this.scope, this.props.dependsOn ?? []), ...all])];
  }

  private triggers(): Body {
    const names = this.members.map(({ scope }) => scope.node.path.slice(this.target.stack.node.path.length + 1));
    const byName = (valueOf: (member: Member) => Piece | undefined): Expression | undefined => {
      const rows = this.members.flatMap((member, i) => {
        const value = valueOf(member);
        return value === undefined ? [] : [[names[i], text`${value}`.expression] as const];
      });
      return rows.length ? call("merge", Object.fromEntries(rows)) : undefined;
    };
    const { isHeld } = this.step;
    return {
      machine: this.target.ready.id,
      // A machine that is let go is sent the run anew, however large that is.
      owner: text`${this.owner.name}${this.departures.suffix()}${isHeld ? conditional(isHeld, " held back", "") : ""}`,
      members: call("zipmap", names, this.digests.here),
      drift: byName(({ drift }) => drift),
      uploads: byName(uploadsOf),
      health: this.commands.health?.digest,
    };
  }

  private run(): Run {
    const { owner, props, scope, target, members, terms } = this;
    const { folder, repairAddress } = target.ready.inboxLink;
    const records = [tagOf(scope.node.path), owner.isReturning, folder, repairAddress, owner.instanceAddress.base64];
    const removal = Removal.on(target);
    // A removal outside this run still needs its commands.
    const kept = [input("kept", "lines", "all\n"), input("terms", "lines", terms.line(owner))];
    return {
      name: scope.node.path,
      jobs: members.map(({ job }) => job),
      digests: asWord(call("join", " ", this.digests.here)),
      modes: members.map((member) => this.modes.get(member)),
      opening: text`owner=${owner.name}\n${whereAndWhen(target, target.repetition)}require_records ${Text.join(records, " ")} "$owner"\n`,
      policy: {
        record: "steps/$owner",
        confirm: terms.confirmation,
        label: props.label,
        undo: this.rollout.undoScope,
        is_whole: "yes",
        ...this.departures.policy,
        ...removal?.policyOf(this),
      },
      own: { asRoot: Boolean(props.sudo), commands: this.commands, inputs: removal && kept },
      programs: [...REVOKERS, "engine/as-login.sh", ...(removal?.programs ?? [])],
    };
  }

  private addToPreview(): void {
    const { scope, owner, step } = this;
    const { before, health, after } = this.commands;
    const names = [before && "beforeChange", health && "healthCheck", after && "afterChange"].filter(Boolean).join(" ");
    const record = text`steps/${owner.nameAtPlan}`;
    const commands = (): Text =>
      text`add_sequence ${tagOf(scope.node.path)} ${record} ${names}\n${writeName(scope.node.path)}`;
    Preview.on(this.target)?.add({ step, scripts: [], commands });
  }

  /** Terraform would name only resources, and not say what makes the circle. */
  private findCycle(): string[] {
    const { stack } = this.target;
    const { address } = this.step.step;
    const around = [...dependenciesIn(stack, address)].filter((each) => each !== address);
    const circle = new Set(around.filter((each) => dependenciesIn(stack, each).has(address)));
    if (!circle.size) return [];
    const names = stack.node
      .findAll()
      .filter((each) => "friendlyUniqueId" in each && Enclosure.around(each.node.scope) !== this.enclosure)
      .filter((each) => [...circle].some((it) => it.endsWith(`.${(each as TerraformResource).friendlyUniqueId}`)))
      .map(({ node }) => node.path);
    return [
      `the sequence waits for ${names.slice(0, 5).join(", ") || "a value"}, which waits for the sequence. All its members are one step, so nothing outside can come between two of them. Make that a member, or split the sequence in two.`,
    ];
  }
}

/** They make the sequence run, but are no part of the member's digest. */
function uploadsOf(member: Member): Piece | undefined {
  const uploads = member.work.triggers().uploads as Text | undefined;
  return uploads?.unknowns.length ? member.ifHere(uploads.expression, "") : undefined;
}

function isResource(construct: IConstruct): boolean {
  return TerraformResource.isTerraformResource(construct);
}

/** A step's props, with what its sequence gives by default. Nothing changes for a lone step. */
export function withSequenceDefaults<Props extends { host: Host; sudo?: boolean; movedFrom?: string }>(
  scope: Construct,
  props: Props,
): Props {
  const sequence = Sequence.of(props?.host);
  if (!sequence) return props;
  const { sudo, movedFrom } = sequence.props;
  const inside = `${sequence.scope.node.path}/`;
  // What is below a sequence moves with it.
  const below = scope.node.path.startsWith(inside) ? scope.node.path.slice(inside.length) : undefined;
  return {
    ...props,
    sudo: props.sudo ?? sudo,
    movedFrom: props.movedFrom ?? (movedFrom && below && `${movedFrom}/${below}`),
  };
}
