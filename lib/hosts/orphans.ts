import { writeLines } from "../shell/quote";
import { INSTALLER, writeScripts } from "../shell/scripts";
import type { Dependency } from "../terraform/dependencies";
import { call, self } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { Resource } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { HostFact } from "./host-fact";
import { Owner } from "./owner";
import { Preview } from "./preview";
import type { Target } from "./target";
import { addTask } from "./task";
import { knownBatchSize } from "./turns";

/** A step in the code, of a kind that can be removed. */
export interface Removable {
  /** Its folder in the work folder, which ends in a slash on a machine where it is not. */
  readonly record: Text;
  /** The same before `movedFrom`. */
  readonly formerRecord: Text;
  /** Both, as a plan knows them. */
  readonly recordsAtPlan: Text;
  readonly done: Dependency;
  /** Its line of `runtime/steps/member.sh`, to check it after another's removal. */
  readonly line: Text;
  /** The address whose replacement runs it again. */
  readonly address: Text;
  /** Nothing, if it is to stay when it leaves the code. */
  readonly removal?: Removal;
}

export interface Removal {
  /** The name of its record. */
  readonly id: Piece;
  /** Its path in the code. */
  readonly name: string;
  /** The address whose replacement makes it again. */
  readonly repairAddress: Text;
  readonly sudo: boolean;
  readonly batchSize?: number;
  /** For a set, the spec that empties it. */
  readonly spec: Text;
}

const sweeps = new HostFact<Orphans>();
const uses = ["steps/orphans.sh"] as const;

/**
 * Terraform runs no provisioner for a resource that has left the code. So each step leaves on the host what its removal
 * needs, and one step for the whole host removes those that are gone.
 */
export class Orphans {
  /** Nothing, unless the host asks for it. */
  public static on(target: Target): Orphans | undefined {
    return target.host.removeOrphans ? sweeps.of(target, () => new Orphans(target)) : undefined;
  }

  private readonly steps: Removable[] = [];
  /** Its id tells this state's steps from those of others. */
  private readonly keeper: Owner;

  private constructor(private readonly target: Target) {
    // Not below the host: what depends on the host would then wait for every step.
    const name = idFor("orphans", target.host.node.path);
    this.keeper = new Owner(target.stack, `${name}_keeper`, target.repetition);
    this.addSweep(name);
    this.addOnDestroy(`${name}_on_destroy`);
  }

  public add(step: Removable): void {
    if (step.removal?.sudo) this.target.refuseSudoPassword("removeOrphans, on destroy,");
    this.steps.push(step);
  }

  /** Commands that tell the host whether a step is to be removed, and how. They use `runtime/steps/orphans.sh`. */
  public enrol({ record, formerRecord, removal }: Removable): Text {
    const keeper = this.keeper.name;
    if (!removal) return text`release ${keeper} ${formerRecord} ${record}\nrelease ${keeper} ${record}\n`;
    const { sudo, name, batchSize, spec } = removal;
    const settings = [sudo, Buffer.from(name).toString("base64"), batchSize == null ? "-" : knownBatchSize(batchSize)];
    return text`if ${writeLines('"$job/removal"', spec)}then enrol ${keeper} ${settings.join(" ")} ${record} ${formerRecord}; else false; fi\n`;
  }

  /** A pattern for the enrolments that a member of a sequence has had, under any owner. */
  public enrolmentsOf(tag: string): Text {
    return text`orphans/${this.keeper.name}/*-${tag}`;
  }

  private addSweep(name: string): void {
    const { target, steps, keeper } = this;
    const records = (): Text =>
      Text.join(
        steps.map(({ record }) => record),
        " ",
      );
    const commands = (): Text =>
      Text.join([
        ...steps.map((step) => this.enrol(step)),
        ...steps.map(({ record, removal }) =>
          removal ? text`require_record ${removal.repairAddress.base64} ${record}\n` : "",
        ),
        ...steps.map(({ address, line }) => text`add_survivor ${address.base64} ${line}\n`),
        text`fail_if_emptied\nremove_orphans ${keeper.name} ${records()}\nmend\n`,
      ]);
    const { willRun } = addTask(target, target.stack, name, {
      type: "terraform_data",
      lock: "files",
      mayTakeTurns: true,
      triggers: () => {
        const each = steps.flatMap(({ removal: of }) =>
          of ? text`${of.id} ${`${of.sudo}`} ${of.spec.digest}`.expression : [],
        );
        return {
          machine: target.ready.id,
          keeper: keeper.name,
          sets: call("sha256", call("join", " ", call("sort", each))),
        };
      },
      dependsOn: () => steps.map(({ done }) => done),
      task: () => ({ uses, files: [writeScripts(...INSTALLER)], commands: commands() }),
    });
    Preview.on(target)?.add({
      willRun,
      scripts: INSTALLER,
      commands: () => {
        const living = steps.map(({ recordsAtPlan }) => recordsAtPlan);
        return text`preview_orphans "${keeper.nameAtPlan}" ${Text.join(living, " ")}\n`;
      },
    });
  }

  private addOnDestroy(name: string): void {
    const { stack, repetition, client, ready, fleet } = this.target;
    const commands = Text.join([
      text`[ -d "$work/sets" ] || exit 0\nbegin ${self("id")} files\n`,
      writeScripts(...INSTALLER),
      text`remove_orphans ${self("input.keeper")}\n`,
    ]);
    const onDestroy: Resource = new Resource(stack, name, {
      type: "terraform_data",
      repetition,
      // Not on the steps. This removes them all, and Terraform would destroy it with any one of them.
      dependsOn: () => [ready.done],
      body: () => ({ input: { keeper: this.keeper.name, ssh: stored }, provisioner: provisioners }),
    });
    const proof = { uses, commands: text`require_no_orphans ${self("input.keeper")}\n` };
    const { stored, provisioners } = client.onDestroy(
      { uses, commands, isPublic: true, fleet: repetition.key && fleet },
      { ifAnswering: { timeout: "20s", proof, resource: onDestroy.instanceAddress } },
    );
  }
}
