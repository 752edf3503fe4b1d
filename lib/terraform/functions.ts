import type { ITerraformDependable } from "cdktf";
import type { IConstruct } from "constructs";
import { asWord, commaSeparated, Expression, hcl, raw, valueOf } from "./expression";

/** Calls a Terraform function. */
export function call(name: string, ...args: unknown[]): Expression {
  return hcl`${raw(name)}(${commaSeparated(args.map((arg) => valueOf(arg)))})`;
}

/** Follows a path that the library wrote, such as `triggers.digest`. */
export function attribute(of: unknown, path: string): Expression {
  return hcl`${of}.${raw(path)}`;
}

export function element(collection: unknown, key: unknown): Expression {
  return hcl`${collection}[${key}]`;
}

export function operator(left: unknown, sign: "==" | "!=" | "<=" | "+" | "%", right: unknown): Expression {
  return hcl`(${left} ${raw(sign)} ${right})`;
}

export function conditional(condition: unknown, then: unknown, otherwise: unknown): Expression {
  const [first, second] = [valueOf(then), valueOf(otherwise)];
  const either = hcl`(${condition} ? ${first} : ${second})`;
  return first.isWord && second.isWord ? asWord(either) : either;
}

/** A list made of each element of `list`, changed. */
export function mapList(list: unknown, change: (item: Expression) => unknown): Expression {
  return hcl`[for listed in ${list} : ${change(raw("listed"))}]`;
}

/** The elements of `list` for which `condition` holds. */
export function filterList(list: unknown, condition: (item: Expression) => unknown): Expression {
  return hcl`[for listed in ${list} : listed if ${condition(raw("listed"))}]`;
}

/** A map with a key and a value for each element of `list`. */
export function mapFrom(list: unknown, entry: (item: Expression) => [unknown, unknown]): Expression {
  const [key, value] = entry(raw("listed"));
  return hcl`{for listed in ${list} : ${key} => ${value}}`;
}

/** The items of a list, by names that are `prefix` and a number from 0. The list is computed once. */
export function numbered(prefix: string, list: unknown): Expression {
  return hcl`{for at, listed in ${list} : format("%s%d", ${prefix}, at) => listed}`;
}

/** `value`, unchanged and as known as it was, for a user that must also wait for `dependency`. */
export function after(dependency: unknown, value: unknown): Expression {
  return hcl`[${value}, ${dependency}][0]`;
}

const awaitedNames = new Map<string, { step: IConstruct; name: string }>();

/** The same for a name that users pass on, and that waits for its step. */
export function nameAfter(step: IConstruct & ITerraformDependable, name: string): string {
  const token = after(step.fqn, name).toString();
  awaitedNames.set(token, { step, name });
  return token;
}

/** Gives such a name back, for what only looks at a host, or is sure to come after that step anyway. */
export function withoutWaiting(value: string, needNotWait: (step: IConstruct) => boolean = () => true): string {
  const awaited = awaitedNames.get(value);
  return awaited && needNotWait(awaited.step) ? awaited.name : value;
}

/** An expression that is built at synth, when every construct has been added. */
export function lazily(build: () => unknown): Expression {
  return new Expression((context) => valueOf(build()).render(context));
}

/** Evaluates `value` once, however often `use` mentions it. */
export function letting(value: unknown, use: (value: Expression) => unknown): Expression {
  return hcl`[for given in [${value}] : ${use(raw("given"))}][0]`;
}

/** An error that quotes `message`, in the place of a string. Terraform has no function that only fails. */
export function failing(message: unknown): Expression {
  return hcl`tostring(tobool(${message}))`;
}

/** A string, or if it is null or empty such an error. */
export function filledOrFailing(text: unknown, message: string): Expression {
  return hcl`(nonsensitive(length(compact([${text}])) > 0) ? ${text} : ${failing(message)})`;
}

/** The contents of a file on the machine that runs Terraform, read when it runs. */
export function readLocalFile(path: unknown): Expression {
  return hcl`file(pathexpand(${path}))`;
}

/** An attribute of the resource that a provisioner belongs to. */
export function self(path: string): Expression {
  return new Expression(() => `self.${path}`, path === "id");
}

export function workspace(): Expression {
  return raw("terraform.workspace");
}

/** A list made of each entry of `map` that is not null. */
export function mapEntries(map: unknown, entry: (key: Expression, value: Expression) => unknown): Expression {
  return hcl`[for name, setting in ${map} : ${entry(raw("name"), raw("setting"))} if setting != null]`;
}

/** ASCII text cut into pieces of `size`, by names that are `prefix` and a number from 0. */
export function chunks(text: unknown, size: number, prefix: string): Expression {
  const piece = hcl`format("%s%d", ${prefix}, at) => substr(given, at * ${size}, ${size})`;
  return letting(text, (whole) => hcl`{for at in range(ceil(length(${whole}) / ${size})) : ${piece}}`);
}

/** The text, or "" where the condition fails. Unlike a conditional, it is then not even computed. */
export function computedOnlyIf(condition: unknown, text: unknown): Expression {
  return hcl`join("", [for computed in [0] : ${text} if ${condition}])`;
}

/** A map from each value of `map` that is not "" to the list of its keys. */
export function groupedKeys(map: unknown): Expression {
  return hcl`{for grouped, by in ${map} : by => tostring(grouped)... if by != ""}`;
}

/** The same, with the part of `map` that has those keys in place of each list. */
export function groupedEntries(map: unknown): Expression {
  return hcl`{for by, names in ${groupedKeys(map)} : by => {for name in names : name => by}}`;
}

/** Always the same value, but unknown in a plan that does not know all of `value`. */
export function asKnownAs(value: unknown): Expression {
  return hcl`length(sha1(jsonencode(${value})))`;
}

/** The elements of a list that another does not have, in their order. */
export function without(list: unknown, others: unknown): Expression {
  return hcl`[for others in [${others}] : ${filterList(list, (item) => hcl`!contains(others, ${item})`)}][0]`;
}

/** The first key of a map of numbers whose value is the greatest. */
export function greatestKey(map: unknown): Expression {
  return letting(map, (all) => hcl`keys(${all})[index(values(${all}), max(values(${all})...))]`);
}

/** True if the condition is false or unknown. Terraform reports an error in a branch only once it knows the condition. */
export function isNotCertain(condition: Expression): Expression {
  return hcl`can(length([${condition} ? [][0] : 0]))`;
}
