import type { Construct } from "constructs";
import { pathOf } from "../content/entry";
import type { NamedEntry } from "../content/file-set";
import { shownAs } from "../steps/diff";
import { warnIfRewrittenAtBoot } from "../hosts/host";
import type { Owner } from "../hosts/owner";
import type { LeftOut } from "../hosts/preview";
import type { Target } from "../hosts/target";
import { commandWords } from "../shell/commands";
import { encoded, line, writeDecoded, writeLines } from "../shell/quote";
import { INSTALLER } from "../shell/scripts";
import type { Kind, Work } from "../steps/kind";
import type { Member } from "../steps/member";
import { RemovalPolicy } from "../steps/step-options";
import type { Expression } from "../terraform/expression";
import { call, operator } from "../terraform/functions";
import { planName } from "../terraform/plan-name";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { type Claimant, Claims, tagOf } from "./claims";
import { Delivery } from "./delivery";
import { commandsDigest, filesDigest, listing, mapOfRows } from "./fingerprints";
import { Packer } from "./packing";
import { previewSpec } from "./preview-spec";
import type { RemoteFilesProps } from "./remote-files-props";
import { commandLine, entryLines } from "./spec";
import { Uploads } from "./uploads";

/** What a set does as a step: its uploads, its triggers, and the spec that the installer reads. */
export class Installation implements Work<Member> {
  public readonly keeps = "nothing";
  public readonly removalSpec: Text;
  private readonly target: Target;
  private readonly owner: Owner;
  private readonly uploads: Uploads;
  private readonly packer: Packer;
  private readonly claimant: Claimant;
  private readonly validate?: Text;
  private readonly afterFiles?: Text;

  public constructor(
    private readonly scope: Construct,
    private readonly props: RemoteFilesProps,
    private readonly member: Member,
  ) {
    const delivery = props.delivery ?? Delivery.PER_FILE;
    const { target, machines, dependsOn, record } = member;
    this.target = target;
    this.owner = record.owner!;
    this.validate = commandWords(props.validate, "validate");
    this.afterFiles = commandWords(props.afterFiles, "afterFiles");
    this.claimant = { set: scope, onlyOn: Text.of(props.onlyOn ?? "", "onlyOn") };
    Claims.on(target).join(this.claimant);
    this.uploads = new Uploads(scope, { target, machines, delivery, dependsOn, setId: this.owner.name });
    this.packer = new Packer(scope, target.repetition, delivery, this.uploads);
    this.removalSpec = text`${line("machine", target.identity.base64.digest, "false")}${commandLine("after", this.afterFiles)}`;
  }

  public static kindOf({ sudo, delivery }: RemoteFilesProps): Kind {
    return {
      scripts: INSTALLER,
      records: "sets by owner",
      asRoot: Boolean(sudo),
      lock: "files",
      removalPolicy: RemovalPolicy.DESTROY,
      resource: { id: "after_files", type: delivery === Delivery.BUNDLE ? "terraform_data" : "null_resource" },
    };
  }

  public get digest(): Text {
    return filesDigest(this.packer.packedEntries);
  }

  public add(entry: NamedEntry): void {
    Claims.on(this.target).add(this.claimant, entry);
    for (const { relative } of entry.operations) {
      warnIfRewrittenAtBoot(this.claimant.set, this.target.host, pathOf(entry, relative).known);
    }
    this.packer.pack(entry);
  }

  public triggers(): Body {
    const { delivery, sudo, enforce } = this.props;
    const { packedEntries } = this.packer;
    return {
      machine: this.target.ready.id,
      set: this.owner.name,
      uploads: this.uploads.digest,
      digest: this.digest,
      commands: commandsDigest(
        packedEntries.map(({ entry }) => entry),
        this.validate,
        this.afterFiles,
      ),
      sudo: String(Boolean(sudo)),
      files: delivery === Delivery.BUNDLE ? listing(packedEntries) : undefined,
      enforce: enforce ? call("plantimestamp") : undefined,
      health: this.member.health?.digest,
    };
  }

  public files(): Text[] {
    const { health } = this.member;
    const { packedEntries, inlineArchive } = this.packer;
    const spec = Text.join([
      commandLine("validate", this.validate),
      commandLine("after", this.afterFiles),
      health ? line("health", health.digest) : "",
      ...packedEntries.map((packed) => entryLines(packed)),
    ]);
    return [
      writeLines('"$job/spec"', spec),
      writeLines('"$job/claims"', Claims.on(this.target).text),
      ...(inlineArchive ? [writeDecoded('"$job/archive"', inlineArchive)] : []),
    ];
  }

  public preview(isLeftOut: LeftOut): Text[] {
    const spec = previewSpec(
      this.packer.packedEntries.map(({ entry }) => entry),
      {
        validate: this.validate?.base64.digest,
        after: this.afterFiles?.base64.digest,
        health: this.member.health?.digest,
      },
      isLeftOut,
    );
    return [
      writeLines('"$job/spec"', text`${this.heading("false", "", "")}${spec}`),
      writeLines('"$job/claims"', Claims.on(this.target).text),
    ];
  }

  /** The lines of the spec that are known only during the apply. */
  public opening(): Text {
    const { id } = this.target.ready;
    const isReturning = call("tostring", operator(this.owner.get("input"), "!=", id));
    return writeLines('>"$job/spec"', this.heading(isReturning, planName(this.scope), id));
  }

  /** What `showDiff` shows. */
  public texts(): Expression {
    const tables = this.packer.packedEntries.map(({ entry }) => {
      const texts = new Map<string, Text[]>();
      for (const operation of entry.operations) {
        const shown = operation.shownText ? shownAs(operation.shownText) : operation.summary("");
        if (shown) texts.set(operation.relative, [...(texts.get(operation.relative) ?? []), shown]);
      }
      return {
        entry,
        rows: [...texts].map(([relative, each]): [Text, Text] => [pathOf(entry, relative), Text.join(each, "\n")]),
      };
    });
    return mapOfRows(tables);
  }

  private heading(isReturning: Piece, plan: Piece, state: Piece): Text {
    const { key } = this.member.machines;
    const machineKey = key ? encoded(call("tostring", key)) : "";
    return Text.join([
      line("machine", this.target.identity.base64.digest, isReturning),
      line("set", tagOf(this.claimant), plan, machineKey, state, encoded(this.scope.node.path)),
    ]);
  }
}
