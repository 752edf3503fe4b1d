import { type ITerraformDependable, type ITerraformIterator, Token } from "cdktf";
import { Construct } from "constructs";
import type { Content } from "../content/content";
import type { DirectoryOptions, EachFileOptions, FileOptions, FileSetOptions } from "../content/file-options";
import { addAll, type Entry, FileSet } from "../content/file-set";
import { checkFlags, checkOneOf, within } from "../errors";
import type { GuardedStep } from "../hosts/guarded-step";
import type { Host } from "../hosts/host";
import { Machine } from "../hosts/machine";
import { commandWords, warnOfBackgroundJobs } from "../shell/commands";
import { writeDecoded, writeFile } from "../shell/quote";
import { hostScript, planner } from "../shell/scripts";
import { checkDependencies, type Dependency, markAsOurs } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { after, call, lazily, operator } from "../terraform/functions";
import { type Body, Resource } from "../terraform/resource";
import { joinStack } from "../terraform/stack";
import { Text, text } from "../terraform/text";
import { Courier } from "./courier";
import { Delivery } from "./delivery";
import { commandsDigest, filesDigest, listing } from "./fingerprints";
import { claimLines, commandLine, entryLines, line } from "./spec";

/** A set of files on a host. */
export interface RemoteFilesProps extends FileSetOptions {
  /** Where the files go. On a fleet, they go to every machine. */
  readonly host: Host;

  /**
   * Whether to install, and to run the set's commands, as root through `sudo -n`.
   *
   * @default false
   */
  readonly sudo?: boolean;

  /**
   * How the files travel.
   *
   * @default Delivery.PER_FILE
   */
  readonly delivery?: Delivery;

  /**
   * Commands that see the new files in place. If one fails, the old files are put back.
   *
   * @default - none
   */
  readonly validate?: readonly string[];

  /**
   * Commands to run once, after any file was added, changed or removed. They stay owed until they have succeeded.
   *
   * @default - none
   */
  readonly afterFiles?: readonly string[];

  /**
   * Whether every apply checks the files on the host and repairs them. Commands run only if something differed.
   *
   * @default false
   */
  readonly enforce?: boolean;

  /**
   * What to wait for. This only orders: a change there runs nothing here.
   *
   * @default - only the host
   */
  readonly dependsOn?: readonly Dependency[];
}

const setsOn = new WeakMap<Machine, FileSet[]>();

/** Files on a host: installed together or not at all, and removed when they are dropped from the set. */
export class RemoteFiles extends Construct implements ITerraformDependable {
  private readonly set = new FileSet();
  private readonly machine: Machine;
  private readonly owner: Resource;
  private readonly courier: Courier;
  private readonly afterFiles: GuardedStep;
  private readonly commands: { validate?: Text; afterFiles?: Text };

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: RemoteFilesProps,
  ) {
    super(scope, id);
    joinStack(this);
    markAsOurs(this);
    const { delivery = Delivery.PER_FILE, dependsOn = [] } = props;
    this.commands = within(this, () => {
      checkOneOf("delivery", delivery, Object.values(Delivery));
      checkFlags(props, ["sudo", "enforce"]);
      checkDependencies(dependsOn);
      return {
        validate: commandWords(props.validate, "validate"),
        afterFiles: commandWords(props.afterFiles, "afterFiles"),
      };
    });
    warnOfBackgroundJobs(this, props.afterFiles);
    const machine = (this.machine = within(this, () => Machine.of(this, props.host)));
    setsOn.set(machine, [...(setsOn.get(machine) ?? []), this.set]);

    // Its id names the set on the host, apart from sets of the same name in other states. It is never replaced.
    this.owner = new Resource(this, "owner", {
      type: "terraform_data",
      repetition: machine.repetition,
      body: () => ({ input: machine.readyId, lifecycle: { ignore_changes: ["input"] } }),
    });
    this.courier = new Courier(this, { machine, delivery, dependsOn, setId: this.owner.get("id") });
    this.afterFiles = machine.addStep(this, "after_files", {
      type: delivery === Delivery.BUNDLE ? "terraform_data" : "null_resource",
      lock: "files",
      dependsOn: () => dependsOn,
      triggers: () => this.triggers(),
      script: () => this.script(),
    });
    within(this, () => addAll(this, props));
  }

  /**
   * A digest of the paths, contents, modes and owners on this machine, for the `triggers` of a command. Whatever uses it
   * also waits until the files are installed.
   */
  public get digest(): string {
    return this.digestExpression().toString();
  }

  /** The digests of all the machines of a fleet, by index, for a step that is not on that fleet. */
  public get digests(): string[] {
    return Token.asList(this.machine.repetition.list(this.digestExpression()));
  }

  /** Lets any resource name the set in `dependsOn`. */
  public get fqn(): string {
    return this.afterFiles.last.fqn;
  }

  /** Adds a file at an absolute path. */
  public addFile(path: string, file: Content | FileOptions): this {
    return this.add(() => this.set.addFile(path, file), (file as FileOptions)?.onChange);
  }

  /** Adds a local folder at an absolute path. Files that the host has there already are left alone. */
  public addDirectory(path: string, directory: DirectoryOptions): this {
    return this.add(() => this.set.addDirectory(path, directory), directory?.onChange);
  }

  /**
   * Adds a file for each item of a list or map that only Terraform knows.
   *
   * @param id - Names the resource, so keep it the same.
   */
  public addEach(id: string, items: ITerraformIterator, file: EachFileOptions): this {
    return this.add(() => this.set.addEach(id, items, file), file?.onChange);
  }

  private add(read: () => Entry, onChange: readonly string[] | undefined): this {
    within(this, () => this.courier.ship(read()));
    warnOfBackgroundJobs(this, onChange);
    return this;
  }

  private digestExpression(): Expression {
    const digest = lazily(() => filesDigest(this.courier.shipments).expression);
    return after(this.fqn, digest);
  }

  private triggers(): Body {
    const { delivery, sudo, enforce } = this.props;
    const { shipments, uploadsDigest } = this.courier;
    return {
      machine: this.machine.readyId,
      set: this.owner.get("id"),
      uploads: uploadsDigest,
      digest: filesDigest(shipments),
      commands: commandsDigest(this.set.entries, this.commands.validate, this.commands.afterFiles),
      sudo: String(Boolean(sudo)),
      files: delivery === Delivery.BUNDLE ? listing(shipments) : undefined,
      enforce: enforce ? call("plantimestamp") : undefined,
    };
  }

  private script(): Text {
    const setId = this.owner.get("id");
    const archive = this.courier.inlineArchive;
    return Text.join([
      writeFile('"$job/install.sh"', hostScript("common.sh", "install.sh")),
      writeFile('"$job/plan.awk"', planner()),
      writeFile('"$job/spec"', this.spec()),
      archive ? writeDecoded('"$job/archive"', archive) : "",
      // Made by the login user, so that the set can later do without sudo.
      text`mkdir -p "$work/sets/${setId}"\n`,
      text`${this.props.sudo ? "as_root " : ""}sh "$job/install.sh" "$work" "\${job##*/}" ${setId}\n`,
      "write_receipt\n",
    ]);
  }

  private spec(): Text {
    const { machine, commands } = this;
    const isReturning = operator(this.owner.get("input"), "!=", machine.readyId);
    const siblings = setsOn.get(machine)!.filter((set) => set !== this.set);
    return Text.join([
      line("machine", machine.identity.base64.digest, call("tostring", isReturning)),
      commandLine("validate", commands.validate),
      commandLine("after", commands.afterFiles),
      ...this.courier.shipments.map(entryLines),
      ...siblings.flatMap(({ entries }) => entries.map(claimLines)),
    ]);
  }
}
