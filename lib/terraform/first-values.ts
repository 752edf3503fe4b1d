import type { TerraformStack } from "cdktf";
import { asWord, type Expression } from "./expression";
import { StackFact } from "./facts";
import { call, conditional } from "./functions";
import { sha256 } from "./ids";
import { Repetition } from "./repetition";
import { type Body, Resource } from "./resource";

const memories = new StackFact((stack) => new Memory(stack));

/** One resource, which keeps the words that the stack had when it was first applied with it. */
class Memory {
  public readonly words: (() => string[])[] = [];
  public readonly first: Expression;

  public constructor(stack: TerraformStack) {
    const body = (): Body => ({
      input: this.words.flatMap((words) => words()).join(" "),
      lifecycle: { ignore_changes: ["input"] },
    });
    const props = { type: "terraform_data", repetition: Repetition.ONCE, body } as const;
    this.first = new Resource(stack, "cdktf-provision-first", props).get("input");
  }
}

/**
 * For what a step must run for, but that its triggers in earlier releases left out. To add it would run the step at the
 * upgrade. So this gives something to append to a trigger that is empty for as long as the facts are as they first were.
 */
export function suffixOnceChanged(stack: TerraformStack, facts: () => readonly string[]): () => Expression | "" {
  const memory = memories.of(stack);
  const digests = (): string[] => {
    const all = facts().toSorted();
    return all.length ? [sha256(all.join("\n")).slice(0, 16)] : [];
  };
  memory.words.push(digests);
  return () => digests().map((digest) => conditional(call("strcontains", memory.first, digest), "", digest))[0] ?? "";
}

/** The plain words that a key first had, with spaces between. */
export function firstWords(stack: TerraformStack, key: string, words: () => readonly string[]): Expression {
  const memory = memories.of(stack);
  memory.words.push(() => words().map((word) => `${key}:${word}`));
  return asWord(call("join", " ", call("flatten", call("regexall", `${key}:(\\w+)`, memory.first))));
}
