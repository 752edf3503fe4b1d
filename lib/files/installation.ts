import type { Construct } from "constructs";
import { pathOf } from "../content/entry";
import type { NamedEntry } from "../content/file-set";
import { addDiff, shownAs } from "../hosts/diff";
import type { GuardedStep } from "../hosts/guarded-step";
import { warnIfRewrittenAtBoot } from "../hosts/host";
import { healthJob, type Job } from "../hosts/job";
import { machinesFor } from "../hosts/machines";
import type { Resident } from "../hosts/orphans";
import { addStep, launcher, type Task } from "../hosts/step";
import { Target } from "../hosts/target";
import { commandWords } from "../shell/commands";
import { encoded, line, writeDecoded, writeLines } from "../shell/quote";
import { writeInstaller } from "../shell/scripts";
import { checkDependencies } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, operator } from "../terraform/functions";
import { planName } from "../terraform/plan-name";
import type { Repetition } from "../terraform/repetition";
import { type Body, Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import { type Claimant, Claims, tagOf } from "./claims";
import { Delivery } from "./delivery";
import { addDriftSurvey } from "./drift";
import { commandsDigest, filesDigest, listing, mapOfRows } from "./fingerprints";
import { Packer } from "./packing";
import type { RemoteFilesProps } from "./remote-files-props";
import { commandLine, entryLines } from "./spec";
import { Uploads } from "./uploads";

/** The resources of a set: one that names it on the host, its uploads, and the step that installs it. */
export class Installation {
  public readonly target: Target;
  public readonly machines: Repetition;
  public readonly step: GuardedStep;
  /** Its id names the set on the host, apart from sets of the same name in other states. It is never replaced. */
  private readonly anchor: Resource;
  private readonly uploads: Uploads;
  private readonly packer: Packer;
  private readonly claimant: Claimant;
  private readonly validate?: Text;
  private readonly afterFiles?: Text;
  private readonly health?: Job;
  private readonly drift?: Text;

  public constructor(
    private readonly scope: Construct,
    private readonly props: RemoteFilesProps,
  ) {
    const delivery = props.delivery ?? Delivery.PER_FILE;
    const dependsOn = checkDependencies(props.dependsOn);
    this.validate = commandWords(props.validate, "validate");
    this.afterFiles = commandWords(props.afterFiles, "afterFiles");
    this.health = healthJob(props.healthCheck);
    const target = (this.target = Target.of(scope, props.host));
    const machines = (this.machines = machinesFor(props, target.repetition));
    this.claimant = { set: scope, onlyOn: Text.of(props.onlyOn ?? "", "onlyOn") };
    Claims.on(target).join(this.claimant);

    this.anchor = new Resource(scope, "owner", {
      type: "terraform_data",
      repetition: machines,
      body: () => ({ input: target.ready.id, lifecycle: { ignore_changes: ["input"] } }),
    });
    const setId = this.anchor.get("id");
    this.uploads = new Uploads(scope, { target, machines, delivery, dependsOn, setId });
    this.packer = new Packer(scope, target.repetition, delivery, this.uploads);
    if (props.detectDrift) this.drift = addDriftSurvey(scope, target, machines, setId, props.sudo);
    this.step = addStep(target, scope, "after_files", {
      type: delivery === Delivery.BUNDLE ? "terraform_data" : "null_resource",
      repetition: machines,
      lock: "files",
      batchSize: props.batchSize,
      dependsOn: () => dependsOn,
      triggers: () => this.triggers(),
      task: () => this.task(),
    });
    if (props.showDiff) addDiff(scope, machines, this.step.last, () => this.texts());
    target.orphans?.add(this.resident);
  }

  public get digest(): Text {
    return filesDigest(this.packer.shipments);
  }

  /** The set's id on any machine of the fleet, or "" where it is not. */
  public get id(): Expression {
    return this.orNothing(this.anchor.get("id"));
  }

  /** Changes whenever the set is installed again on this machine. */
  public get runId(): Expression {
    return this.orNothing(this.step.step.get("id"));
  }

  public add(entry: NamedEntry): void {
    Claims.on(this.target).add(this.claimant, entry);
    for (const { relative } of entry.operations) {
      warnIfRewrittenAtBoot(this.claimant.set, this.target.host, pathOf(entry, relative).known);
    }
    this.packer.pack(entry);
  }

  private orNothing(value: Expression): Expression {
    return this.props.onlyOn == null ? value : call("try", value, "");
  }

  private get resident(): Resident {
    const farewell = text`${line("machine", this.target.identity.base64.digest, "false")}${commandLine("after", this.afterFiles)}`;
    const { id, scope, anchor, step } = this;
    return {
      id,
      name: scope.node.path,
      cure: anchor.instanceAddress,
      sudo: Boolean(this.props.sudo),
      farewell,
      done: step.last,
    };
  }

  private triggers(): Body {
    const { delivery, sudo, enforce } = this.props;
    const { shipments } = this.packer;
    return {
      machine: this.target.ready.id,
      set: this.anchor.get("id"),
      uploads: this.uploads.digest,
      digest: this.digest,
      commands: commandsDigest(
        shipments.map(({ entry }) => entry),
        this.validate,
        this.afterFiles,
      ),
      sudo: String(Boolean(sudo)),
      files: delivery === Delivery.BUNDLE ? listing(shipments) : undefined,
      enforce: enforce ? call("plantimestamp") : undefined,
      health: this.health?.digest,
      drift: this.drift,
    };
  }

  private task(): Task {
    const { target, drift, health } = this;
    const { shipments, inlineArchive } = this.packer;
    const spec = Text.join([
      commandLine("validate", this.validate),
      commandLine("after", this.afterFiles),
      health ? line("health", health.digest) : "",
      ...shipments.map(entryLines),
    ]);
    const files = [
      writeInstaller(),
      writeLines('"$job/spec"', spec),
      writeLines('"$job/claims"', Claims.on(target).text),
      ...(inlineArchive ? [writeDecoded('"$job/archive"', inlineArchive)] : []),
      ...(health ? [health.write("health")] : []),
    ];
    const folder = text`"$work/sets/${this.anchor.get("id")}"`;
    const commands = Text.join([
      writeLines('>"$job/spec"', this.heading()),
      // Made by the login user, so that the set can later do without sudo.
      text`[ -d ${folder} ] || mkdir -p ${folder}\n`,
      target.orphans?.enrol(this.resident) ?? "",
      text`${launcher(this.props.sudo)} install.sh ${this.anchor.get("id")}\n`,
      drift ? writeDecoded(`"$job/drift"`, drift.base64) : "",
      drift ? text`flush "$job/drift"\nmv -f "$job/drift" ${folder}\n` : "",
    ]);
    return { uses: target.orphans ? ["files/orphans.sh"] : [], files, commands };
  }

  /** The lines of the spec that are known only during the apply. */
  private heading(): Text {
    const { target, machines } = this;
    const isReturning = operator(this.anchor.get("input"), "!=", target.ready.id);
    const key = machines.key ? encoded(call("tostring", machines.key)) : "";
    return Text.join([
      line("machine", target.identity.base64.digest, call("tostring", isReturning)),
      line("set", tagOf(this.claimant), planName(this.scope), key, target.ready.id),
    ]);
  }

  private texts(): Expression {
    const tables = this.packer.shipments.map(({ entry }) => {
      const texts = new Map<string, Text[]>();
      for (const operation of entry.operations) {
        const shown = operation.preview ? shownAs(operation.preview) : operation.summary("");
        if (shown) texts.set(operation.relative, [...(texts.get(operation.relative) ?? []), shown]);
      }
      return {
        entry,
        rows: [...texts].map(([relative, each]): [Text, Text] => [pathOf(entry, relative), Text.join(each, "\n")]),
      };
    });
    return mapOfRows(tables);
  }
}
