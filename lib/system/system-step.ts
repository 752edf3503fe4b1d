import type { Construct } from "constructs";
import { shellText, word, writeDecoded } from "../shell/quote";
import type { ScriptName } from "../shell/scripts";
import type { Kind } from "../steps/kind";
import { Member } from "../steps/member";
import { RemovalPolicy, type StepOptions } from "../steps/step-options";
import { call } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { addClaims, type Claim } from "./claims";

/** A script of `runtime/system`, and what it is given. Its settings and files are a trigger in users' state. */
export interface SystemWork {
  readonly script: "packages.sh" | "user.sh" | "service.sh";
  /** Other scripts that it needs in its job folder. */
  readonly helpers?: readonly ScriptName[];
  /** Its variables. The elements of a list are joined by spaces. */
  readonly settings: Readonly<Record<string, string | boolean | readonly string[] | undefined>>;
  /** Files for its job folder, in base64. */
  readonly files?: Readonly<Record<string, Piece | undefined>>;
  /** What it wants, as far as synth knows. Its script records the same on the host. */
  readonly claims: readonly Claim[];
  readonly lock?: string;
  readonly triggers?: Body;
  readonly follows?: readonly Member[];
}

/** The member that runs such a script. */
export function systemMember(scope: Construct, props: StepOptions, work: SystemWork): Member {
  const settings = Object.entries(work.settings).map(([name, value]) => {
    const joined = typeof value === "object" && value !== null ? call("join", " ", value) : (value ?? "");
    return text`${name}=${word(shellText(joined, name))}\n`;
  });
  const files = Object.entries({ settings: Text.join(settings).base64, ...work.files }).flatMap(([name, base64]) =>
    base64 === undefined ? [] : [{ name, base64 }],
  );
  const { host, onlyOn, movedFrom } = props;
  const steps = addClaims({ scope, host, onlyOn, movedFrom, sort: work.script, claims: work.claims });
  const kind: Kind = {
    scripts: [`system/${work.script}`, ...(work.helpers ?? []), "run.sh"],
    records: "steps by path",
    asRoot: Boolean(props.sudo),
    lock: work.lock,
    removalPolicy: RemovalPolicy.RETAIN,
  };
  return new Member(scope, props, kind, ({ target }) => ({
    triggers: () => ({
      machine: target.identity,
      settings: Text.join(files.map(({ name, base64 }) => text`${name} ${base64}\n`)).digest,
      ...work.triggers,
    }),
    files: () => [
      ...files.map(({ name, base64 }) => writeDecoded(`"$job/${name}"`, base64)),
      writeDecoded('"$job/steps"', text`${steps()}`.base64),
    ],
    follows: work.follows,
  }));
}
