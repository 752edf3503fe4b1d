import { StackFact } from "../terraform/facts";
import type { Target } from "../hosts/target";

/** Something of which each host has one. */
export class HostFact<T> {
  private readonly all = new StackFact(() => new Map<Target, T>());

  /** The host's own, made when it is first asked for. */
  public of(target: Target, make: () => T): T {
    const all = this.all.of(target.stack);
    if (!all.has(target)) all.set(target, make());
    return all.get(target)!;
  }
}
