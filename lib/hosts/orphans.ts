import { writeLines } from "../shell/quote";
import { writeInstaller } from "../shell/scripts";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, self } from "../terraform/functions";
import { idFor } from "../terraform/ids";
import { Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import { addStep } from "./step";
import type { Target } from "./target";

/** A set of files that is in the code. */
export interface Resident {
  /** Its id on this machine, or "" if it is not there. */
  readonly id: Expression;
  /** Its path in the code. */
  readonly name: string;
  /** The address whose replacement installs it again. */
  readonly cure: Text;
  readonly sudo: boolean;
  /** The spec that empties it. */
  readonly farewell: Text;
  readonly done: Dependency;
}

/**
 * Terraform runs no provisioner for a resource that has left the code. So each set leaves a farewell on the host, and one
 * step for the whole host carries out the farewells of the sets that are gone.
 */
export class Orphans {
  private readonly residents: Resident[] = [];
  /** Its id tells this state's sets from those of others. */
  private readonly keeper: Resource;

  public constructor(private readonly target: Target) {
    const { stack, host, repetition, client } = target;
    // Not below the host: what depends on the host would then wait for every set.
    const name = idFor("orphans", host.node.path);
    this.keeper = new Resource(stack, `${name}_keeper`, { type: "terraform_data", repetition });
    const keeper = this.keeper.get("id");
    const farewells = (): Text => Text.join(this.residents.map((resident) => this.enrol(resident)));
    const checks = (): Text =>
      Text.join(this.residents.map(({ id, cure }) => text`require_resident ${cure.base64} ${id}\n`));
    const ids = (): Expression =>
      call(
        "join",
        " ",
        this.residents.map(({ id }) => id),
      );
    addStep(target, stack, name, {
      type: "terraform_data",
      lock: "files",
      triggers: () => {
        const each = this.residents.map(
          ({ id, sudo, farewell }) => text`${id} ${`${sudo}`} ${farewell.digest}`.expression,
        );
        return { machine: target.ready.id, keeper, sets: call("sha256", call("join", " ", call("sort", each))) };
      },
      dependsOn: () => this.residents.map(({ done }) => done),
      task: () => ({
        uses: ["files/orphans.sh"],
        files: [writeInstaller()],
        commands: text`${checks()}fail_if_emptied\n${farewells()}remove_orphans ${keeper} ${ids()}\n`,
      }),
    });

    const commands = Text.join([
      text`[ -d "$work/sets" ] || exit 0\nbegin ${self("id")} files\n`,
      writeInstaller(),
      text`remove_orphans ${self("input.keeper")}\n`,
    ]);
    const uses = ["files/orphans.sh"] as const;
    const onDestroy: Resource = new Resource(stack, `${name}_on_destroy`, {
      type: "terraform_data",
      repetition,
      // Not on the sets. This empties them all, and Terraform would destroy it with any one of them.
      dependsOn: () => [target.ready.done],
      body: () => ({ input: { keeper, ssh: stored }, provisioner: provisioners }),
    });
    const proof = { uses, commands: text`require_no_orphans ${self("input.keeper")}\n` };
    const { stored, provisioners } = client.onDestroy(
      { uses, commands, isPublic: true },
      { ifAnswering: { timeout: "20s", proof, resource: onDestroy.instanceAddress } },
    );
  }

  public add(resident: Resident): void {
    if (resident.sudo) this.target.refuseSudoPassword("removeOrphans, on destroy,");
    this.residents.push(resident);
  }

  /** Commands that leave a set's farewell on the host. They use `runtime/files/orphans.sh`. */
  public enrol({ id, name, sudo, farewell }: Resident): Text {
    return text`${writeLines('"$job/farewell"', farewell)}enrol ${this.keeper.get("id")} ${`${sudo}`} ${Buffer.from(name).toString("base64")} ${id}\n`;
  }
}
