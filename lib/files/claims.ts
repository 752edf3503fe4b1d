import type { IConstruct } from "constructs";
import { type Entry, forEachItem, type Operation, pathOf } from "../content/entry";
import { refuse, show } from "../errors";
import type { Target } from "../hosts/target";
import { encoded, line } from "../shell/quote";
import { assetOf, AssetText } from "../terraform/assets";
import { StackFact } from "../terraform/facts";
import { sha256 } from "../terraform/ids";
import { ifIndependent } from "../terraform/references";
import { Text, text } from "../terraform/text";

/** A set, as its siblings see it. */
export interface Claimant {
  readonly set: IConstruct;
  /** The key of its one machine, or "". */
  readonly onlyOn: Text;
}

const claimsIn = new StackFact(() => new Map<Target, Claims>());

/** What all the sets on a host want. Each is sent the same list, so that a file which moves between two is not removed. */
export class Claims {
  public static on(target: Target): Claims {
    const all = claimsIn.of(target.stack);
    if (!all.has(target)) all.set(target, new Claims());
    return all.get(target)!;
  }

  private readonly claimants = new Set<Claimant>();
  private readonly entries: [Claimant, Entry][] = [];
  private readonly holders = new Map<string, { claimant: Claimant; operation: Operation }[]>();
  private cached?: Text;

  /** The list, in the form that `runtime/files/planner/claims.awk` reads. */
  public get text(): Text {
    if (this.claimants.size < 2) return text``;
    if (this.cached) return this.cached;
    const lines = this.entries.map(([claimant, entry]) => linesOf(claimant, entry));
    const known = new AssetText(assetOf(lines.map((each) => each.known ?? "").join(""), "-claims"));
    return (this.cached = Text.join([known, ...lines.filter((each) => each.known === undefined)]));
  }

  public join(claimant: Claimant): void {
    this.claimants.add(claimant);
  }

  public add(claimant: Claimant, entry: Entry): void {
    entry.operations.forEach((operation) =>
      this.checkAgreement(claimant, pathOf(entry, operation.relative).known, operation),
    );
    this.entries.push([claimant, entry]);
    this.cached = undefined;
  }

  private checkAgreement(claimant: Claimant, path: string | undefined, operation: Operation): void {
    if (path === undefined || !(operation.occupies ?? operation.claim)) return;
    const holders = this.holders.get(path) ?? [];
    const rival = holders.find(
      (other) =>
        other.claimant !== claimant && shareAMachine(claimant, other.claimant) && !agree(operation, other.operation),
    );
    if (rival) {
      refuse(
        `${rival.claimant.set.node.path} wants something else at ${show(path)}, on the same host. Keep it in one set.`,
      );
    }
    this.holders.set(path, [...holders, { claimant, operation }]);
  }
}

function linesOf(claimant: Claimant, entry: Entry): Text {
  const claims = entry.operations.flatMap(({ claim, relative }) =>
    claim ? line(claim[0], encoded(relative), claim[1]) : [],
  );
  const heading = line("set", tagOf(claimant), encoded(claimant.onlyOn));
  const lines = text`${heading}${forEachItem(entry, Text.join([line("entry", encoded(entry.path)), ...claims]))}`;
  // A path that comes from a resource is left out: that could close a cycle.
  const operands = [...entry.path.unknowns, ...claimant.onlyOn.unknowns, ...(entry.items ? [entry.items.all] : [])];
  return lines.known === undefined ? text`${ifIndependent(operands, lines.expression, "")}` : lines;
}

/** A set's name in the list. */
export function tagOf({ set }: Claimant): string {
  return sha256(set.node.path).slice(0, 12);
}

function shareAMachine(a: Claimant, b: Claimant): boolean {
  const keys = [a.onlyOn.known, b.onlyOn.known];
  return keys.includes("") || (keys[0] !== undefined && keys[0] === keys[1]);
}

/** What only Terraform knows is compared on the host. */
function agree(a: Operation, b: Operation): boolean {
  if (a.kind !== b.kind) return false;
  const isSameBlock = a.claim?.[0] === "block" && String(a.claim) === String(b.claim);
  if (a.occupies !== "file" && !isSameBlock) return true;
  const [first, second] = [a, b].map((each) => Text.join(each.fingerprint(each.claim?.[1] ?? "")).known);
  return first === undefined || second === undefined || !a.claim?.[1] || !b.claim?.[1] || first === second;
}
