import type { Construct } from "constructs";
import type { Upload } from "../clients/client";
import { pathOf } from "../content/entry";
import type { NamedEntry } from "../content/file-set";
import { digestOnly } from "../content/sources/digest";
import { type Circumstances, circumstancesAtPlan } from "../steps/circumstances";
import { shownAs } from "../steps/diff";
import { warnIfRewrittenAtBoot } from "../hosts/host";
import type { Target } from "../hosts/target";
import { commandWords } from "../shell/commands";
import { encoded, line } from "../shell/quote";
import { INSTALLER } from "../shell/scripts";
import { type Input, input, type LeftOut } from "../steps/input";
import type { Kind, Work } from "../steps/kind";
import type { Member } from "../steps/member";
import { RemovalPolicy } from "../steps/step-options";
import type { Expression } from "../terraform/expression";
import { suffixOnceChanged } from "../terraform/first-values";
import { call } from "../terraform/functions";
import { ModuleStack } from "../terraform/module-stack";
import { isMarkedSensitive } from "../terraform/references";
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
  private readonly inbox: Uploads;
  private readonly packer: Packer;
  private readonly nuanceSuffix: () => Piece;
  private readonly claimant: Claimant;
  private readonly validate?: Text;
  private readonly afterFiles?: Text;

  public constructor(
    private readonly scope: Construct,
    private readonly props: RemoteFilesProps,
    private readonly member: Member,
  ) {
    const delivery = props.delivery ?? Delivery.PER_FILE;
    const { target } = member;
    this.target = target;
    this.validate = commandWords(props.validate, "validate");
    this.afterFiles = commandWords(props.afterFiles, "afterFiles");
    this.claimant = { set: scope, onlyOn: Text.of(props.onlyOn ?? "", "onlyOn") };
    Claims.on(target).join(this.claimant);
    this.inbox = Uploads.of(member, delivery);
    this.packer = new Packer(scope, target.repetition, delivery, this.inbox);
    this.nuanceSuffix = suffixOnceChanged(target.stack, () => this.nuances);
    this.removalSpec = text`${line("machine", target.identity.base64.digest, "false")}${commandLine("after", this.afterFiles)}`;
  }

  public static kindOf({ sudo, delivery }: RemoteFilesProps): Kind {
    return {
      scripts: INSTALLER,
      records: "sets by owner",
      asRoot: Boolean(sudo),
      lock: "files",
      knowsWayIn: true,
      removalPolicy: RemovalPolicy.DESTROY,
      resource: { id: "after_files", type: delivery === Delivery.BUNDLE ? "terraform_data" : "null_resource" },
    };
  }

  public get digest(): Text {
    return filesDigest(this.packer.packedEntries);
  }

  public get entries(): NamedEntry[] {
    return this.packer.packedEntries.map(({ entry }) => entry);
  }

  public get uploads(): readonly Upload[] {
    return this.inbox.carried;
  }

  public get givesAccess(): boolean {
    return this.entries.some((entry) => entry.kind === "edits");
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
      set: this.member.record.name,
      uploads: this.inbox.digest,
      digest: this.digest,
      commands: text`${commandsDigest(this.entries, this.validate, this.afterFiles)}${this.nuanceSuffix()}`,
      sudo: String(Boolean(sudo)),
      files: delivery === Delivery.BUNDLE && !this.member.sequence ? listing(packedEntries) : undefined,
      enforce: enforce ? call("plantimestamp") : undefined,
      health: this.member.health?.digest,
    };
  }

  public inputs(): Input[] {
    const { health } = this.member;
    const { packedEntries, inlineArchive } = this.packer;
    const spec = Text.join([
      commandLine("validate", this.validate),
      commandLine("after", this.afterFiles),
      health ? line("health", health.digest) : "",
      ...packedEntries.map((packed) => entryLines(packed)),
    ]);
    return [
      input("spec", "lines", spec),
      input("claims", "lines", Claims.on(this.target).text),
      ...(inlineArchive ? [input("archive", "base64", inlineArchive)] : []),
    ];
  }

  public preview(isLeftOut: LeftOut): Input[] {
    const spec = previewSpec(
      this.entries,
      {
        validate: this.validate?.base64.digest,
        after: this.afterFiles?.base64.digest,
        health: this.member.health?.digest,
      },
      isLeftOut,
    );
    return [
      input(
        "spec",
        "lines",
        text`${this.heading("false", circumstancesAtPlan(this.target, this.member.machines))}${spec}`,
      ),
      input("claims", "lines", Claims.on(this.target).text),
    ];
  }

  /** The lines of the spec that are known only during the apply. */
  public lateInputs(): Input[] {
    const circumstances = { identity: "$its_identity", key: "$its_key", plan: "$its_plan", state: "$its_state" };
    return [input("spec", "expanded", this.heading(this.member.record.isReturning, circumstances))];
  }

  /** What `showDiff` shows. */
  public texts(): Expression {
    const tables = this.entries.map((entry) => {
      const texts = new Map<string, Text[]>();
      for (const operation of entry.operations) {
        const { shownText, payload } = operation;
        const shown = shownText ? shownAs(shownText) : operation.summary(payload ? digestOnly(payload).digest : "");
        if (shown) texts.set(operation.relative, [...(texts.get(operation.relative) ?? []), shown]);
      }
      return {
        entry,
        rows: [...texts].map(([relative, each]): [Text, Text] => [pathOf(entry, relative), Text.join(each, "\n")]),
      };
    });
    return mapOfRows(tables);
  }

  private get nuances(): string[] {
    return this.entries.flatMap((entry) =>
      entry.operations.flatMap(({ relative, nuance, closedBy }) => {
        const said = nuance ?? (closedBy && isMarkedSensitive(this.target.stack, closedBy.unknowns) ? "private" : "");
        return said ? `${pathOf(entry, relative).sketch()} ${said}` : [];
      }),
    );
  }

  private heading(isReturning: Piece, { identity, key, plan, state }: Circumstances): Text {
    return Text.join([
      line("machine", identity, isReturning),
      line("set", tagOf(this.claimant), plan, key, state, encoded(this.scope.node.path)),
      this.target.stack instanceof ModuleStack ? line("in-module") : "",
    ]);
  }
}
