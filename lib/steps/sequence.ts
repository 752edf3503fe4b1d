import { TerraformResource, TerraformStack } from "cdktf";
import { Construct, type IConstruct } from "constructs";
import { refuse, within } from "../errors";
import type { GuardedStep } from "../hosts/guarded-step";
import type { Host } from "../hosts/host";
import { MachineOwner } from "../hosts/owner";
import { Preview } from "../hosts/preview";
import { Target } from "../hosts/target";
import { addTask, type Task } from "../hosts/task";
import { writeDecoded } from "../shell/quote";
import { checkDependencies, type Dependency, partsOf } from "../terraform/dependencies";
import { Enclosure } from "../terraform/enclosure";
import type { Expression } from "../terraform/expression";
import { call, conditional } from "../terraform/functions";
import { dependenciesIn } from "../terraform/references";
import { type Body, Local } from "../terraform/resource";
import { type Piece, type Text, text } from "../terraform/text";
import { whereAndWhen } from "./circumstances";
import { companionJob, healthJob } from "./job";
import { moveFrom } from "./moves";
import { tagOf } from "./record";
import type { RemoteSequenceProps } from "./remote-sequence-props";
import { loginTimeoutOf, type Participant, transactionTask, type TransactionProps } from "./transaction";

/** A member, as its sequence sees it. All but `scope` are asked at synth. */
export interface Joined {
  readonly scope: Construct;
  dependsOn(): readonly Dependency[];
  /** Changes when it is to run again. It is "-" on a machine where the member is not. */
  digest(): Piece;
  /** What else makes the sequence run, and a plan is to show. */
  triggers(): { readonly drift?: Text; readonly uploads?: Piece };
  participant(): Participant;
}

const sequences = new WeakMap<IConstruct, Sequence>();

/** The one step that does the work of all the members. */
export class Sequence {
  /** Nothing, if the host is a real one. */
  public static of(host: Host | undefined): Sequence | undefined {
    return host && sequences.get(host);
  }

  public readonly target: Target;
  public readonly owner: MachineOwner;
  public readonly step: GuardedStep;
  public readonly enclosure = new Enclosure();
  public readonly jobs: NonNullable<TransactionProps["jobs"]>;
  private readonly members: Joined[] = [];
  private readonly digests: Local;
  private readonly loginTimeout?: Text;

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
    this.loginTimeout = loginTimeoutOf(target, props.confirmLogin);
    if (props.detectDrift) target.openSshFor("detectDrift");
    this.jobs = {
      before: companionJob(props.beforeChange, {}, { name: "beforeChange" }),
      health: healthJob(props.healthCheck),
      after: companionJob(props.afterChange, {}, { name: "afterChange" }),
    };
    this.owner = new MachineOwner(scope, target);
    this.digests = new Local(scope, "digests", target.repetition, () =>
      this.members.map((member) => text`${member.digest()}`.expression),
    );
    this.step = addTask(target, scope, "run", {
      type: "terraform_data",
      lock: this.owner.name,
      batchSize: props.batchSize,
      maxUnreachable: props.maxUnreachable,
      // What has to be drained may be in service.
      startTogether: props.startTogether ?? !this.jobs.before,
      triggers: () => this.triggers(),
      dependsOn: () => this.dependencies(),
      task: () => this.task(),
    });
    scope.node.addValidation({ validate: () => this.findCycle() });
    this.addToPreview();
  }

  /** Its tag and its owner, for `runtime/sequence/preview.sh`. */
  public get inPreview(): Text {
    return text`${tagOf(this.scope.node.path)} "${conditional(this.owner.isNew, "new", this.owner.name)}"`;
  }

  public add(member: Joined): void {
    if (TerraformStack.of(member.scope) !== this.target.stack) {
      refuse(`the sequence ${this.scope.node.path} is in another stack. A member must be in its sequence's stack.`);
    }
    this.members.push(member);
    this.enclosure.add(member.scope);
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
    const all = this.members.flatMap((it) => this.outsideOf(it.scope, [...it.dependsOn(), ...added(it.scope)]));
    return [...new Set([...this.outsideOf(this.scope, this.props.dependsOn ?? []), ...all])];
  }

  private triggers(): Body {
    const names = this.members.map(({ scope }) => scope.node.path.slice(this.target.stack.node.path.length + 1));
    const byName = (key: "drift" | "uploads"): Expression | undefined => {
      const rows = this.members.flatMap((member, i) => {
        const value = member.triggers()[key];
        return value === undefined ? [] : [[names[i], text`${value}`.expression] as const];
      });
      return rows.length ? call("merge", Object.fromEntries(rows)) : undefined;
    };
    return {
      machine: this.target.ready.id,
      owner: this.owner.name,
      members: call("zipmap", names, this.digests.here),
      drift: byName("drift"),
      uploads: byName("uploads"),
      health: this.jobs.health?.digest,
    };
  }

  private task(): Task {
    const { owner, props, scope } = this;
    const { folder, repairAddress } = this.target.ready.inboxLink;
    const records = [tagOf(scope.node.path), owner.isReturning, folder, repairAddress, owner.instanceAddress.base64];
    return transactionTask({
      name: scope.node.path,
      owner: owner.name,
      asRoot: Boolean(props.sudo),
      opening: text`${whereAndWhen(this.target, this.target.repetition)}require_records "$owner" ${call(
        "join",
        " ",
        records.map((each) => text`${each}`.expression),
      )}\n`,
      participants: this.members.map((member) => member.participant()),
      digests: call("join", " ", this.digests.here),
      jobs: this.jobs,
      loginTimeout: this.loginTimeout,
      waits: props.batchSize != null || props.maxUnreachable != null,
    });
  }

  private addToPreview(): void {
    const { before, health, after } = this.jobs;
    const jobs = [before && "beforeChange", health && "healthCheck", after && "afterChange"].filter(Boolean).join(" ");
    const name = writeDecoded('"$job/name"', text`${this.scope.node.path}`.base64);
    const commands = (): Text => text`add_sequence ${this.inPreview} ${jobs}\n${name}`;
    Preview.on(this.target)?.add({ willRun: this.step.willRun, scripts: [], commands });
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
