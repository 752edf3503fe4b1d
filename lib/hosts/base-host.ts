import { type ITerraformIterator, type TerraformCount, Token } from "cdktf";
import { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import type { SshOptions } from "../provisioners/ssh-options";
import { markAsOurs } from "../terraform/dependencies";
import { wholeToken } from "../terraform/expression";
import { call, element, lazily } from "../terraform/functions";
import { ofMachine } from "../terraform/items";
import { type Repeatable, Repetition } from "../terraform/repetition";
import { joinStack } from "../terraform/stack";
import type { Host } from "./host";
import { sshCommandOf } from "./ssh-config";

/** What the library's hosts have in common. A single machine counts as a fleet of one. */
export abstract class BaseHost extends Construct implements Host {
  /** This machine's address. */
  public abstract readonly address: string;
  /** This machine's identity. */
  public abstract readonly identity: string;
  /** How to log in. */
  public abstract readonly ssh?: SshOptions;
  /** The size of the fleet, if it is counted. */
  public readonly count?: number | TerraformCount;
  /** The iterator of the fleet, if it has one. */
  public readonly forEach?: ITerraformIterator;
  /** Whether a step that leaves the code is removed from the machines, as its `removalPolicy` says. */
  public removeOrphans?: boolean;
  /** Whether a plan says what the apply will do on each machine. */
  public preview?: boolean;

  /** @internal */
  protected readonly repetition: Repetition;

  protected constructor(scope: Construct, id: string, repeat: Repeatable) {
    super(scope, id);
    joinStack(this);
    markAsOurs(this);
    this.repetition = within(this, () => Repetition.of(repeat ?? refuse("props are missing. Give an object.")));
    this.count = repeat.count;
    this.forEach = repeat.forEach;
  }

  /** This machine's position, from 0. Under `forEach`, keys count in sorted order. For arithmetic, use CDKTF's `Op`. */
  public get index(): number {
    // A number token is a huge float, which would swallow whatever is added to it.
    const index = lazily(() => this.repetition.index);
    const advice =
      "index is a token, so TypeScript cannot compute with it. Write Op.add(host.index, 1), or `${host.index}`.";
    const toPrimitive = (hint: string): string =>
      hint === "string" ? index.toString() : within(this, () => refuse(advice));
    return Object.assign(index, { [Symbol.toPrimitive]: toPrimitive }) as unknown as number;
  }

  /** This machine's key under `forEach`; otherwise its index. */
  public get key(): string {
    return call("tostring", this.repetition.key ?? 0).toString();
  }

  /** The addresses of all the machines, by index. */
  public get addresses(): string[] {
    return this.listOf(this.address);
  }

  /** The addresses of all the machines, by key. */
  public get addressesByKey(): Record<string, string> {
    return this.mapOf(this.address);
  }

  /** The identities of all the machines, by index. For a cloud's host these are the instance ids. */
  public get ids(): string[] {
    return this.listOf(this.identity);
  }

  /** The identities of all the machines, by key. */
  public get idsByKey(): Record<string, string> {
    return this.mapOf(this.identity);
  }

  /** A command line that logs in to this machine. */
  public get sshCommand(): string {
    return within(this, () => sshCommandOf(this).argument);
  }

  /** The command lines that log in to all the machines, by index. */
  public get sshCommands(): string[] {
    return this.listOf(this.sshCommand);
  }

  /** The element of a list at this machine's index. In TypeScript, `list[host.index]` would be `undefined`. */
  public pick(list: readonly string[]): string {
    return within(this, () => {
      if (!Array.isArray(list) && !wholeToken(list)) {
        refuse(`pick was given ${show(list)}. Give a list or a list token.`);
      }
      return element(list, this.repetition.index).toString();
    });
  }

  /** A value of "this machine", for all the machines, by index. */
  public listOf(value: string): string[] {
    return Token.asList(ofMachine(this.repetition.list(value)));
  }

  /** A value of "this machine", for all the machines, by key. */
  public mapOf(value: string): Record<string, string> {
    return Token.asStringMap(ofMachine(this.repetition.map(value)));
  }
}

const machineValues = new Map<string, string>();

/** A user's string in which iterator tokens keep meaning "this machine" inside `addEach`. Equal strings stay equal. */
export function machineValue(value: string): string {
  if (!Token.isUnresolved(value)) return value;
  const wrapped = machineValues.get(value) ?? ofMachine(value).toString();
  machineValues.set(value, wrapped).set(wrapped, wrapped);
  return wrapped;
}
