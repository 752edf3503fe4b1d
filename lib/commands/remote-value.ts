import { type ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { hostPath } from "../content/host-path";
import { exactlyOne, refuse, within } from "../errors";
import type { Host } from "../hosts/host";
import { launcher, taskScript } from "../hosts/task";
import { heldAt } from "../hosts/holds";
import { machinesFor } from "../hosts/machines";
import { Target } from "../hosts/target";
import { beginConstruct } from "../props/construct";
import type { Commands } from "../provisioners/commands";
import { word } from "../shell/quote";
import { writeScripts } from "../shell/scripts";
import { moveFrom } from "../steps/moves";
import type { Member } from "../steps/member";
import { commentOn } from "../steps/summary";
import { everyMember } from "../runs/departures";
import { writeInputs } from "../runs/job-folder";
import { Removal } from "../runs/removal";
import { Sequence, withSequenceDefaults } from "../runs/sequence";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, conditional, operator, self } from "../terraform/functions";
import { ofMachine } from "../terraform/items";
import type { Repetition } from "../terraform/repetition";
import { type Body, precondition, Resource } from "../terraform/resource";
import { asProperty } from "../terraform/shown";
import { type Piece, Text, text } from "../terraform/text";
import type { RunOptions } from "./command-options";
import { needsRoot, planCommand } from "./command-plan";

/** Where and how a value is fetched. */
export interface RemoteValueOptions extends RunOptions {
  /** Where to fetch it. Its client must not be `SshClient.BUILT_IN`. On a fleet, every machine has a value of its own. */
  readonly host: Host;

  /**
   * Whether Terraform is to treat the value as sensitive.
   *
   * @default true
   */
  readonly sensitive?: boolean;
}

/** A file to read. */
export interface ValueFile {
  /** The absolute path of a file, whose whole text is the value. */
  readonly path: string;
  readonly inline?: never;
  readonly script?: never;
  readonly scripts?: never;
}

/** A value: its options, and exactly one of `path`, `inline`, `script` and `scripts`. */
export type RemoteValueProps = RemoteValueOptions & (ValueFile | (Commands & { readonly path?: never }));

/**
 * The text of a file on a host, or what a command prints less its last newline, as a token. It is kept in the state, and
 * fetched again when a command would run again, or drift is repaired in a step that it waits for. It must be UTF-8, of at most 1 MiB.
 *
 * The value is normalised to Unicode NFC, and passes through a `0600` file in `.terraform`. A sensitive one that
 * another stack reads stays so in plans and logs, but `terraform show` prints it there. No member of a sequence can use
 * a value that is read on that sequence.
 *
 * @example
 * ```ts
 * const token = new RemoteValue(stack, "token", { host, sudo: true, path: "/var/lib/app/token" });
 * new TerraformOutput(stack, "join_token", { value: token.value, sensitive: true });
 * ```
 */
export class RemoteValue extends Construct implements ITerraformDependable {
  private readonly machines: Repetition;
  private readonly kept: Resource;

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: RemoteValueProps,
  ) {
    super(scope, id);
    beginConstruct(this, "RemoteValueProps", props);
    const { fetch, machines } = within(this, () => this.addFetch());
    this.machines = machines;
    this.kept = this.addKeeper(fetch);
  }

  /** This machine's value; with `onlyOn`, that machine's. Whatever uses it waits until it is fetched. */
  public get value(): string {
    return ofMachine(this.props.onlyOn == null ? this.here : call("one", this.machines.list(this.here))).toString();
  }

  /** The values of all the machines, by index. */
  public get values(): string[] {
    return Token.asList(ofMachine(this.machines.list(this.here)));
  }

  /** The values of all the machines, by key. */
  public get valuesByKey(): Record<string, string> {
    return Token.asStringMap(ofMachine(this.machines.map(this.here)));
  }

  /** Lets any resource name the value in `dependsOn`. */
  public get fqn(): string {
    return this.kept.fqn;
  }

  private get here(): Expression {
    // One that cannot be decoded has failed its postcondition, and must not fail a destroy too.
    const decoded = call("try", call("base64decode", this.kept.get("triggers_replace")), null);
    return asProperty(this, "value", call(this.props.sensitive === false ? "nonsensitive" : "sensitive", decoded));
  }

  /** The resource that writes the value, in base64, to a private local file. */
  private addFetch(): { fetch: Resource; machines: Repetition } {
    const props = withSequenceDefaults(this, this.props);
    const unfit = (["unless", "onFailure", "onDestroy"] as const).find((key) => key in props);
    if (unfit) refuse(`${unfit} cannot go with a value, which would be left empty. Use a RemoteCommand.`);
    const isFile = exactlyOne(props, ["path", "inline", "script", "scripts"]) === "path";
    const reading = isFile && { inline: [text`cat -- ${word(hostPath(props.path!, "file"))}`.withTokens] };
    const target = Target.of(this, props.host);
    const client = target.openSshFor("RemoteValue");
    const plan = planCommand({ ...props, ...reading } as RemoteValueOptions & Commands, {
      output: "value",
    });
    Removal.on(target);
    moveFrom(this, props.movedFrom);
    const machines = machinesFor(props, target.repetition);
    const dependsOn = [...checkDependencies(props.dependsOn), ...(Sequence.of(props.host) ? [props.host] : [])];
    const task = {
      uses: ["value.sh"] as const,
      files: [writeScripts("run.sh"), ...writeInputs([plan.job.input("job")])],
      commands: text`true >"$answers/value"\n${launcher(needsRoot(props))} run.sh job\nreply_with_value ${isFile ? "whole" : "line"}\n`,
    };
    const repairs = this.addRepairs(target, machines, dependsOn);
    // A machine that is held back gives its old value, and is asked again when it is let go.
    const form = (): Text => {
      const isHeld = heldAt(fetch, target.host);
      return text`${isFile ? "file" : "output"}${isHeld ? conditional(isHeld, " held back", "") : ""}`;
    };
    const fetch: Resource = new Resource(this, "fetch", {
      type: "terraform_data",
      repetition: machines,
      dependsOn: () => [target.ready.done, ...dependsOn],
      comment: () => commentOn(this),
      body: () => ({
        triggers_replace: { ...plan.triggers, machine: target.identity, form: form() },
        lifecycle: repairs && { replace_triggered_by: [repairs.triggerAddress] },
        provisioner: client.run(taskScript(target, this, self("id"), undefined, task), localFile(self("id"))),
      }),
    });
    return { fetch, machines };
  }

  /** A resource that is replaced when drift is repaired in a step that the value waits for. Nothing, if none looks for drift. */
  private addRepairs(target: Target, machines: Repetition, dependsOn: readonly Dependency[]): Resource | undefined {
    const isAwaited = ({ scope, sequence }: Member): boolean =>
      [...scope.node.scopes, sequence?.scope].some((each) => dependsOn.includes(each as Dependency));
    const watched = (): Member[] =>
      everyMember.of(this).filter((member) => member.drift && member.target === target && isAwaited(member));
    const mayWatch = watched().length || dependsOn.some((each) => Sequence.of(each as Host)?.props.detectDrift);
    if (!mayWatch) return undefined;
    const body = (): Body => ({ triggers_replace: Text.join(watched().map(({ drift }) => drift!)) });
    return new Resource(this, "repairs", { type: "terraform_data", repetition: machines, body });
  }

  /** The resource that takes the file into the state, and removes it. */
  private addKeeper(fetch: Resource): Resource {
    const file = localFile(fetch.get("id"));
    const base64 = call("try", call("replace", call("file", file.expression), "\n", ""), null);
    const holds = (condition: Expression, problem: string): unknown =>
      precondition(
        call("nonsensitive", condition),
        text`${this.node.path}: ${problem} To fetch it again, run: terraform apply -replace=${word(fetch.instanceAddress)}`,
      );
    const stored = self("triggers_replace");
    return new Resource(this, "value", {
      type: "terraform_data",
      repetition: this.machines,
      body: () => ({
        // Not an input, which is copied to an output that is not sensitive.
        triggers_replace: call("sensitive", base64),
        lifecycle: {
          ignore_changes: ["triggers_replace"],
          replace_triggered_by: [fetch.triggerAddress],
          postcondition: [
            holds(operator(stored, "!=", null), "the value was lost on its way, because Terraform was interrupted."),
            holds(
              call("can", call("base64decode", call("coalesce", stored, "AA=="))),
              "the value is not UTF-8. Pipe it through base64.",
            ),
          ],
        },
        provisioner: [{ "local-exec": { command: file, interpreter: ["rm", "-f"], quiet: true } }],
      }),
    });
  }
}

function localFile(id: Piece): Text {
  return text`.terraform/cdktf-provision/${id}`;
}
