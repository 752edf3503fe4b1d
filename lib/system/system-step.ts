import type { Construct, IConstruct } from "constructs";
import { addMember } from "../runs/add-member";
import { withSequenceDefaults } from "../runs/sequence";
import { shellText, word } from "../shell/quote";
import type { ScriptName } from "../shell/scripts";
import { type Input, input, unlessLeftOut } from "../steps/input";
import type { Kind } from "../steps/kind";
import type { Member } from "../steps/member";
import { RemovalPolicy, type StepOptions } from "../steps/step-options";
import { Enclosure } from "../terraform/enclosure";
import { call, withoutWaiting } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { addClaims, type Claim, type Disputes } from "./claims";
import { checkNeeds, type Need } from "./needs";

type Settings = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** A script of `runtime/kinds/system`, and what it is given. Its settings and files are a trigger in users' state. */
export interface SystemWork {
  readonly script: `${string}.sh`;
  /** Other scripts that it needs. */
  readonly helpers?: readonly ScriptName[];
  /** Its variables. The elements of a list are joined by spaces. */
  readonly settings: Settings;
  /** Variables that stay unset unless they are given, so that a new prop leaves old programs' triggers alone. */
  readonly optionalSettings?: Settings;
  /** Files for its job folder, in base64. */
  readonly files?: Readonly<Record<string, Piece | undefined>>;
  /** More of those, which a preview is not sent. */
  readonly secretFiles?: Readonly<Record<string, Piece | undefined>>;
  /** Text for its job folder that only decides whether it is refused, and so is no trigger. */
  readonly checks?: Readonly<Record<string, Text | undefined>>;
  readonly givesAccess?: boolean;
  /** The script whose steps share its claims, if that is another. */
  readonly sort?: string;
  /** What it wants, as far as synth knows. Its script records the same on the host. */
  readonly claims: readonly Claim[];
  /** For its own kinds of claim: what two steps would disagree about, such as "the id of the group". */
  readonly disputes?: Disputes;
  /** What the machine must have. Synth says so if it knows that the machine does not. */
  readonly needs?: readonly Need[];
  /** A line of `runtime/engine/way-in.awk`, if it can change the way in. */
  readonly touches?: readonly [kind: string, ...names: (string | readonly string[] | undefined)[]];
  readonly lock?: string;
  readonly triggers?: Body;
  readonly follows?: readonly Member[];
  readonly reloadsOn?: readonly Member[];
}

/** The member that runs such a script. */
export function systemMember(scope: Construct, props: StepOptions, work: SystemWork): Member {
  props = withSequenceDefaults(scope, props);
  const enclosure = Enclosure.around(props.host);
  const isInSameSequence = (step: IConstruct): boolean =>
    enclosure !== undefined && Enclosure.around(step) === enclosure;
  const files = filesOf(work, (name) => withoutWaiting(name, isInSameSequence));
  const { host, onlyOn, onlyIf, movedFrom } = props;
  const { script, claims, disputes } = work;
  const steps = addClaims({ scope, host, onlyOn, onlyIf, movedFrom, sort: work.sort ?? script, claims, disputes });
  const kind: Kind = {
    scripts: [`kinds/system/${script}`, ...(work.helpers ?? []), "run.sh"],
    records: "steps by path",
    asRoot: Boolean(props.sudo),
    lock: work.lock,
    knowsWayIn: Boolean(work.touches),
    removalPolicy: RemovalPolicy.RETAIN,
  };
  const inputsOf = (chosen: JobFile[]): Input[] => [
    ...chosen.map(({ name, base64 }) => input(name, "base64", base64)),
    input("steps", "base64", text`${steps()}`.base64),
  ];
  const member = addMember(scope, props, kind, ({ target }) => ({
    triggers: () => ({
      machine: target.identity,
      settings: Text.join(files.map(({ name, base64 }) => text`${name} ${base64}\n`)).digest,
      ...work.triggers,
    }),
    inputs: () => [
      ...inputsOf(files),
      ...touchesOf(work),
      ...Object.entries(work.checks ?? {}).flatMap(([name, each]) => (each ? input(name, "base64", each.base64) : [])),
    ],
    givesAccess: work.givesAccess,
    preview: (isLeftOut) => unlessLeftOut(isLeftOut, inputsOf(filesOf({ ...work, secretFiles: {} }, withoutWaiting))),
    follows: work.follows,
    reloadsOn: work.reloadsOn,
  }));
  checkNeeds(scope, member, work.needs ?? []);
  return member;
}

function touchesOf({ touches }: SystemWork): Input[] {
  if (!touches) return [];
  const [kind, ...given] = touches;
  const names = given.flatMap((each) =>
    each == null ? [] : typeof each === "string" ? Text.of(each, kind) : call("join", " ", each),
  );
  return [input("touches", "base64", text`${kind}\t${Text.join(names, " ")}\n`.base64)];
}

interface JobFile {
  readonly name: string;
  readonly base64: Piece;
}

function filesOf(work: SystemWork, plain: (name: string) => string): JobFile[] {
  const given = Object.entries(work.optionalSettings ?? {}).filter(([, value]) => value != null);
  const settings = [...Object.entries(work.settings), ...given].map(([name, value]) => {
    const each = <Value>(item: Value): Value | string => (typeof item === "string" ? plain(item) : item);
    const isList = typeof value === "object" && value !== null;
    const joined = isList ? call("join", " ", Array.isArray(value) ? value.map(each) : value) : each(value ?? "");
    return text`${name}=${word(shellText(joined, name))}\n`;
  });
  const all = { settings: Text.join(settings).base64, ...work.files, ...work.secretFiles };
  return Object.entries(all).flatMap(([name, base64]) => (base64 === undefined ? [] : [{ name, base64 }]));
}
