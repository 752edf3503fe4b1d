import { OpenSshClient } from "../clients/openssh";
import type { Target } from "../hosts/target";
import { addTask, type Task } from "../hosts/task";
import { fileName, kindPrograms, type ScriptName, writeScripts } from "../shell/scripts";
import { input } from "../steps/input";
import type { Member, SharedRun } from "../steps/member";
import { call, self } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { Resource } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { Departures, isGiver, REVOKERS } from "./departures";
import { HostFact } from "./host-fact";
import { descriptionOf, ownInputs, writeInputs, writeName } from "./job-folder";
import { Preview } from "./preview";
import { DETACHED, type Policy, writePolicy } from "./run";
import { refuseRenumbering } from "./seats";

const removals = new HostFact<Removal>();
const uses = ["engine/sweep.sh"] as const;

/**
 * Terraform runs no provisioner for a resource that has left the code. So each step leaves on the host what its removal
 * needs. A sequence removes its own members, and one sweep for the whole host removes all else that is gone.
 */
export class Removal {
  /** Nothing, unless the host asks for it. */
  public static on(target: Target): Removal | undefined {
    return target.keeper && removals.of(target, () => new Removal(target));
  }

  private readonly members: Member[] = [];
  private readonly sequences: SharedRun[] = [];
  private readonly departures: Departures;

  private constructor(private readonly target: Target) {
    // Not below the host: what depends on the host would then wait for every step.
    const name = idFor("orphans", target.host.node.path);
    this.departures = new Departures(target, target.tag, this.members, isGiver);
    this.addSweep(name);
    const onDestroy = this.addOnDestroy(`${name}_on_destroy`);
    if (target.repetition.key) refuseRenumbering(target, `${name}_seat`, onDestroy);
  }

  /** The code no longer says of which kinds the steps were that have left it. */
  public get programs(): ScriptName[] {
    return [...new Set([...kindPrograms(), ...REVOKERS])];
  }

  public add(member: Member): void {
    if (member.isDestroyed && member.kind.asRoot) this.target.refuseSudoPassword("removeOrphans, on destroy,");
    this.members.push(member);
  }

  public addSequence(sequence: SharedRun): void {
    this.sequences.push(sequence);
  }

  /** What lets a sequence remove the members that it has lost. */
  public policyOf(sequence: SharedRun): Policy {
    const outside = this.members.filter((member) => member.sequence !== sequence);
    const programs = new Set(outside.map(({ kind }) => fileName(kind.scripts[0])));
    return { ...this.policy, mends: "yes", outside: [...programs].join(" ") };
  }

  private get policy(): Policy {
    const records = this.sequences.map(({ owner }) => text`steps/${owner.name}`);
    return { keeper: this.target.keeper!.name, sequences: Text.join(records, " ") };
  }

  private addSweep(name: string): void {
    const { target, members, sequences } = this;
    const keeper = target.keeper!;
    const step = addTask(target, target.stack, name, {
      type: "terraform_data",
      lock: text`sweep-${keeper.name}`,
      mayTakeTurns: true,
      triggers: () => {
        const each = members.flatMap(({ record, kind, leaving }) =>
          leaving?.spec ? text`${record.id} ${`${kind.asRoot}`} ${leaving.spec.digest}`.expression : [],
        );
        const sets = call("sha256", call("join", " ", call("sort", each)));
        return { machine: target.ready.id, keeper: keeper.name, sets: text`${sets}${this.departures.suffix()}` };
      },
      dependsOn: () => [...new Set([...members, ...sequences].map(({ step }) => step.last))],
      task: () => this.sweep(),
    });
    Preview.on(target)?.add({
      ...{ step, scripts: this.programs, isLast: true },
      commands: () => Text.join([...members.map(stayingInPreview), "preview_orphans\n"]),
    });
  }

  private sweep(): Task {
    const canConfirm = this.target.client instanceof OpenSshClient;
    return {
      uses,
      files: [
        writePolicy({ ...this.policy, ...this.departures.policy }),
        text`begin_listing "$job" all\n`,
        writeScripts(...this.programs, ...(canConfirm ? DETACHED : [])),
        ...this.members.map(listStaying),
      ],
      commands: text`sweep ${canConfirm ? "may-confirm" : "cannot-confirm"}\n`,
    };
  }

  private addOnDestroy(name: string): Resource {
    const { stack, repetition, client, ready, fleet, tag, keeper } = this.target;
    const commands = Text.join([
      text`[ -d "$work/sets" ] || exit 0\nbegin ${self("id")} sweep-${self("input.keeper")}\n`,
      writeScripts(...this.programs),
      text`sweep_all ${tag} ${self("input.keeper")}\n`,
    ]);
    const onDestroy: Resource = new Resource(stack, name, {
      type: "terraform_data",
      repetition,
      // Not on the steps. This removes them all, and Terraform would destroy it with any one of them.
      dependsOn: () => [ready.done],
      body: () => ({ input: { keeper: keeper!.name, ssh: stored }, provisioner: provisioners }),
    });
    const proof = { uses, commands: text`require_no_orphans ${self("input.keeper")}\n` };
    const { stored, provisioners } = client.onDestroy(
      { uses, commands, isPublic: true, fleet: repetition.key && fleet },
      { ifAnswering: { timeout: "20s", proof, resource: onDestroy.instanceAddress } },
    );
    return onDestroy;
  }
}

/** With the addresses whose replacement runs it again, and makes it again. */
function listStaying(member: Member): Text {
  const { record, step, sequence } = member;
  const job = { ...member.outline, follows: [], leaving: member.leaving };
  const address = (of: Resource): Piece => text`${of.instanceAddress}\n`.base64;
  const inputs = [
    ...ownInputs(job, "apply", record.places),
    input("address", "base64", address(step.step)),
    input("remake", "base64", address((!sequence && record.owner) || step.step)),
  ];
  const description = descriptionOf(job, "stays", record.places);
  return Text.join([
    text`if list_job ${record.tag} ${member.ifHere("0", "-")} ${description}; then\n${writeName(job.name)}`,
    ...writeInputs(inputs),
    "fi\n",
  ]);
}

function stayingInPreview(member: Member): Text {
  const { record, outline } = member;
  return text`add_staying ${record.tag} 0 ${descriptionOf(outline, "stays", record.placesAtPlan)}\n`;
}
