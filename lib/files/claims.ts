import type { IConstruct } from "constructs";
import { type Entry, forEachItem, pathOf } from "../content/entry";
import { FolderOperation } from "../content/operations/folder";
import { differ, type Operation } from "../content/operations/operation";
import { refuse, show } from "../errors";
import { haveSameMachines } from "../hosts/machines";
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

interface Holder {
  readonly claimant: Claimant;
  readonly entry: Entry;
  readonly operation: Operation;
}

const claimsIn = new StackFact(() => new Map<Target, Claims>());

/**
 * What all the sets on a machine want, by whatever host and login. Each is sent the same list, so that a file which moves
 * between two is not removed.
 */
export class Claims {
  public static on(target: Target): Claims {
    const all = claimsIn.of(target.stack);
    if (!all.has(target)) {
      const twin = [...all.keys()].find(({ host }) => haveSameMachines(host, target.host));
      all.set(target, twin ? all.get(twin)! : new Claims());
    }
    return all.get(target)!;
  }

  private readonly claimants = new Set<Claimant>();
  private readonly entries: [Claimant, Entry][] = [];
  private readonly holders = new Map<string, Holder[]>();
  private cached?: Text;

  /** The list, in the form that `runtime/kinds/files/planner/claims.awk` reads. */
  public get text(): Text {
    if (this.claimants.size < 2) return text``;
    if (this.cached) return this.cached;
    const lines = [
      ...[...this.claimants].map((claimant) => line("member", tagOf(claimant), encoded(claimant.set.node.path))),
      ...this.entries.map(([claimant, entry]) => linesOf(claimant, entry)),
    ];
    const known = new AssetText(assetOf(lines.map((each) => each.known ?? "").join(""), "-claims"));
    return (this.cached = Text.join([known, ...lines.filter((each) => each.known === undefined)]));
  }

  public join(claimant: Claimant): void {
    this.claimants.add(claimant);
  }

  public add(claimant: Claimant, entry: Entry): void {
    entry.operations.forEach((operation) => this.checkAgreement({ claimant, entry, operation }));
    this.entries.push([claimant, entry]);
    this.cached = undefined;
  }

  private checkAgreement(holder: Holder): void {
    const { claimant, entry, operation } = holder;
    const path = pathOf(entry, operation.relative).known;
    if (path === undefined || !(operation.occupies ?? operation.claim)) return;
    const holders = this.holders.get(path) ?? [];
    const rival = holders.find(
      (other) => other.claimant !== claimant && shareAMachine(claimant, other.claimant) && !agree(holder, other),
    );
    if (rival) {
      refuse(
        `${rival.claimant.set.node.path} wants something else at ${show(path)}, on the same host. Keep it in one set.`,
      );
    }
    this.holders.set(path, [...holders, holder]);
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
  const partial = line("partial", tagOf(claimant)).expression;
  return lines.known === undefined ? text`${ifIndependent(operands, lines.expression, partial)}` : lines;
}

/** A set's name in the list. */
export function tagOf({ set }: Claimant): string {
  return sha256(set.node.path).slice(0, 12);
}

function shareAMachine(a: Claimant, b: Claimant): boolean {
  const keys = [a.onlyOn.known, b.onlyOn.known];
  return keys.includes("") || (keys[0] !== undefined && keys[0] === keys[1]);
}

function agree(a: Holder, b: Holder): boolean {
  if (a.operation.goesWith?.(b.operation) || b.operation.goesWith?.(a.operation)) return true;
  if (a.operation.kind !== b.operation.kind) return false;
  if (a.operation.contradicts?.(b.operation) || b.operation.contradicts?.(a.operation)) return false;
  if (![a, b].every(({ operation }) => !(operation instanceof FolderOperation) || operation.isForced)) return true;
  // A name and a number may be one account.
  const nameOf = (account: Text | undefined): string | undefined => account?.known?.replace(/^\d+$/, "");
  return (["owner", "group"] as const).every((key) => !differ(nameOf(a.entry[key]), nameOf(b.entry[key])));
}
