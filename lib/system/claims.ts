import { TerraformStack, Token } from "cdktf";
import type { Construct } from "constructs";
import { refuse, show } from "../errors";
import { shareAMachine } from "../hosts/machines";
import type { StepOptions } from "../steps/step-options";
import { StackFact } from "../terraform/facts";
import { withoutWaiting } from "../terraform/functions";
import { Text, text } from "../terraform/text";

/** One thing that a step wants of a package, a user or the like. A part that only Terraform knows is undefined. */
export type Claim = readonly [kind: string, name: string | undefined, value: string | undefined];

/** What two steps would disagree about, by kind. Other kinds add up, as the groups and the keys of a user do. */
export type Disputes = Readonly<Record<string, string>>;

const DISPUTES: Disputes = {
  package: "whether to have the package",
  version: "the version of",
  shell: "the shell of",
  home: "the home of",
  unit: "the text of the unit",
};

interface Claimant extends Pick<StepOptions, "host" | "onlyOn" | "onlyIf" | "movedFrom"> {
  readonly scope: Construct;
  /** Only steps of one sort can disagree. */
  readonly sort: string;
  readonly claims: readonly Claim[];
  readonly disputes?: Disputes;
}

const claimants = new StackFact((): Claimant[] => []);

/** A value as text, or undefined if only Terraform knows it. */
export function known(value: string | number | undefined): string | undefined {
  return value == null
    ? undefined
    : Text.of(typeof value === "string" ? withoutWaiting(value) : value, "a value").known;
}

/** The elements of a list, with undefined for each that only Terraform knows. */
export function knownOf(list: readonly string[] | undefined): (string | undefined)[] {
  return Token.isUnresolved(list) ? [undefined] : (list ?? []).map(known);
}

/** Refuses a step that contradicts another. Returns the file `steps` of `runtime/kinds/system/claims.sh`, for when all are known. */
export function addClaims(step: Claimant): () => string {
  const all = claimants.of(step.scope);
  const disputes = { ...DISPUTES, ...step.disputes };
  const peers = (): Claimant[] => all.filter(({ sort }) => sort === step.sort);
  for (const other of peers().filter((each) => shareAMachine(step, each))) {
    const disputed = step.claims.find(
      (claim) => disputes[claim[0]] && other.claims.some((each) => contradict(claim, each)),
    );
    if (!disputed) continue;
    const [kind, name] = disputed;
    refuse(`${other.scope.node.path} disagrees on ${disputes[kind]} ${show(name)}, on the same host. Keep it in one.`);
  }
  all.push(step);
  return () => {
    const heading = [step.scope.node.path, TerraformStack.of(step.scope).node.path, formerPathOf(step)];
    const lines = peers().flatMap((other) => [
      // One that may be skipped counts only where it has recorded its claims.
      ...linesOf(other.scope.node.path, other, shareAMachine(step, other) && other.onlyIf == null),
      // A move runs nothing, so the host has the step's record under its old name.
      ...(formerPathOf(other) === other.scope.node.path ? [] : linesOf(formerPathOf(other), other, false)),
    ]);
    return [heading.map(nameOf).join(" "), ...lines, ""].join("\n");
  };
}

function formerPathOf({ scope, movedFrom }: Claimant): string {
  return movedFrom == null ? scope.node.path : `${TerraformStack.of(scope).node.path}/${movedFrom}`;
}

function linesOf(path: string, { claims }: Claimant, isHere: boolean): string[] {
  const stated = claims.filter(isKnown);
  return [
    `${isHere ? "here" : "maybe"} ${stated.length === claims.length ? "whole" : "partial"}`,
    ...stated.map((claim) => claim.join(" ")),
  ].map((line) => `${nameOf(path)} ${line}`);
}

function nameOf(path: string): string {
  return text`${path}`.percentEncoded.known!;
}

function isKnown(claim: Claim): boolean {
  return !claim.includes(undefined);
}

function contradict(a: Claim, b: Claim): boolean {
  if (a[0] !== b[0] || a[1] !== b[1] || !isKnown(a) || !isKnown(b)) return false;
  // To rpm, the version 1 is any release of it.
  const [short, long] = [a[2]!, b[2]!].sort();
  return short !== long && !(a[0] === "version" && long.startsWith(`${short}-`));
}
