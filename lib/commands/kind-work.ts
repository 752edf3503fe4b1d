import type { Upload } from "../clients/client";
import { refuse, show } from "../errors";
import { Delivery } from "../files/delivery";
import { Uploads } from "../files/uploads";
import { assignments, shellText, word, words } from "../shell/quote";
import { CommandList } from "../steps/command-list";
import { type Input, input, type LeftOut, unlessLeftOut } from "../steps/input";
import type { Work } from "../steps/kind";
import { Member } from "../steps/member";
import { triggersDigest } from "../steps/membership";
import { membersOf } from "../steps/remote-step";
import { withoutWaiting } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import type { KindInputs, KindValue } from "./kind-definition";
import { type SentFolder, sendFolder } from "./kind-folder";
import { byName, filesOf } from "./own-kinds";

/** Those that the contract sets, and those that the script's programs would inherit. */
const TAKEN = /^(UNDO|MEMORY|FILES|SCRATCH|STEP|STEP_PATH|NEWS|VERB|PATH|HOME|USER|IFS|PWD)$/;

export interface KindScript {
  readonly source: Buffer;
  /** Those of the contract that it defines. */
  readonly functions: readonly string[];
  readonly revision: string;
}

/** What a `RemoteKind` does as a step: the job that `runtime/kinds/commands/kind.sh` reads. */
export class KindWork implements Work<Member> {
  public readonly follows: readonly Member[];
  public readonly givesAccess: boolean;
  public readonly keeps?: "all";
  public readonly commands: readonly (readonly string[])[];
  public readonly mayBeUndoneByRemovals = true;
  private readonly inbox: Uploads;
  private readonly settings: Text;
  private readonly secrets: [string, Text][];
  private readonly files: [string, Piece][];
  private readonly folders: [string, SentFolder][];
  private readonly commandLists: [string, CommandList][];

  public constructor(
    private readonly member: Member,
    private readonly script: KindScript,
    private readonly given: KindInputs,
  ) {
    const { scope, props } = member;
    this.inbox = Uploads.of(member, Delivery.BUNDLE);
    this.settings = asVariables(valuesOf("settings", given.settings));
    this.secrets = valuesOf("secrets", given.secrets);
    this.files = filesOf(given.files);
    this.folders = present("folders", given.folders).map(([name, each]) => [name, sendFolder(name, each, this.inbox)]);
    const commands = present("commands", given.commands);
    this.commands = commands.map(([, { inline }]) => inline);
    this.commandLists = commands.map(([name, each]) => [name, new CommandList(each, { name })]);
    this.follows = present("follows", given.follows).flatMap(([name, each]) =>
      membersOf(scope, each, name, props.host),
    );
    this.givesAccess = script.functions.includes("revoke");
    this.keeps = this.givesAccess ? "all" : undefined;
  }

  public get uploads(): readonly Upload[] {
    return this.inbox.carried;
  }

  public triggers(): Body {
    const { target, record, kind, health } = this.member;
    const lines = [
      text`${this.script.revision} ${this.subject}\n`,
      text`${this.settings.base64}\n`,
      this.digests,
      ...this.files.map(([name, base64]) => text`${name} ${base64}\n`),
      ...this.commandLists.map(([name, each]) => text`${name} ${each.digest} ${each.settings().base64}\n`),
    ];
    return {
      machine: target.identity,
      owner: record.name,
      uploads: this.inbox.digest,
      inputs: Text.join(lines).fromAsset.digest,
      sudo: String(kind.asRoot),
      follows: this.follows.length ? Member.runsOf(this.follows) : undefined,
      health: health?.digest,
    };
  }

  public inputs(): Input[] {
    return [
      ...this.forCheck,
      input("settings", "base64", this.settings.base64),
      input("secrets", "base64", asVariables(this.secrets).base64),
      ...this.folders.map(([name, { description }]) => input(`folder-${name}`, "lines", description())),
      ...this.commandLists.map(([name, each]) => each.input(`commands-${name}`)),
      ...(this.member.kind.knowsWayIn ? [input("touches", "lines", "way-in\n")] : []),
    ];
  }

  public preview(isLeftOut: LeftOut): Input[] | undefined {
    const settings = asVariables(valuesOf("settings", this.given.settings, withoutWaiting));
    const secrets = asVariables(this.secrets.map(([name]) => [name, text``]));
    return unlessLeftOut(isLeftOut, [...this.forCheck, input("settings", "parts", text`${settings}${secrets}`)]);
  }

  private get forCheck(): Input[] {
    return [
      input("script", "base64", this.script.source.toString("base64")),
      input("functions", "lines", `${this.script.functions.join(" ")}\n`),
      input("step", "expanded", `\${state_prefix}${this.member.record.tag}\n`),
      input("subject", "lines", text`${this.subject}\n`),
      input("digests", "lines", this.digests),
      input("files", "folder"),
      ...this.files.map(([name, base64]) => input(`files/${name}`, "base64", base64)),
    ];
  }

  private get subject(): Piece {
    const { subject } = this.given;
    return subject == null ? "-" : Text.of(subject, "subject").base64.digest;
  }

  private get digests(): Text {
    const { triggers } = this.member.props;
    return Text.join([
      ...this.secrets.map(([name, value]) => text`${name} ${value.base64.digest}\n`),
      ...this.folders.map(([name, { digest }]) => text`${name} ${digest}\n`),
      text`triggers ${triggers == null ? "-" : triggersDigest(triggers)}\n`,
    ]);
  }
}

function present<Value>(prop: string, all: Readonly<Record<string, Value | undefined>> = {}): [string, Value][] {
  return byName(prop, all).filter((each): each is [string, Value] => each[1] != null);
}

function valuesOf(prop: string, values: KindInputs["settings"], plain = (each: string) => each): [string, Text][] {
  return byName(prop, values).map(([name, value]) => {
    if (!/^[A-Z][A-Z0-9_]*$/.test(name) || TAKEN.test(name)) {
      refuse(`${prop} has the name ${show(name)}, which is taken, or not in capitals. Choose another.`);
    }
    return [name, textOf(typeof value === "string" ? plain(value) : (value ?? ""), name.toLowerCase())];
  });
}

function textOf(value: KindValue, name: string): Text {
  if (Array.isArray(value)) return words(value as string[], name);
  return typeof value === "object" ? assignments(value as Record<string, string>, name) : shellText(value, name);
}

/** One that the login has exported would stay so. */
function asVariables(values: readonly [string, Text][]): Text {
  return Text.join(values.map(([name, value]) => text`unset ${name}\n${name}=${word(value)}\n`));
}
