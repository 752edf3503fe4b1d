import { App, type IResolvable, type IResolveContext, Token, Tokenization } from "cdktf";
import { refuse, show } from "../errors";
import { stringLiteral, templateOf, templateSource } from "./syntax";

/** HCL source, rendered when CDKTF resolves it. It stands in for CDKTF's `Fn`, which alters the strings it is given. */
export class Expression implements IResolvable {
  public readonly creationStack: string[] = [];

  /** @param isWord - See `asWord`. */
  public constructor(
    public readonly render: (context: IResolveContext) => string,
    public readonly isWord = false,
  ) {}

  public resolve(context: IResolveContext): string {
    refuseHclOutput(context);
    const source = this.render(context);
    return context.suppressBraces ? source : templateOf(source);
  }

  public toString(): string {
    return Token.asString(this);
  }
}

/** Marks text that is short and no secret, and that nothing needs to escape: an id, a digest or a few of those. */
export function asWord(value: Expression): Expression {
  return new Expression(value.render, true);
}

/** Source that the library wrote itself, such as `each.key`. */
export function raw(source: string): Expression {
  return new Expression(() => source);
}

/** Builds an expression. What is interpolated is always a value, as `valueOf` reads it, and never source. */
export function hcl(sources: TemplateStringsArray, ...values: unknown[]): Expression {
  const operands = values.map((value) => valueOf(value));
  return new Expression((context) =>
    operands.reduce((source, operand, i) => source + operand.render(context) + sources[i + 1], sources[0]),
  );
}

export function commaSeparated(items: Expression[]): Expression {
  return new Expression((context) => items.map((item) => item.render(context)).join(", "));
}

const MAX_DEPTH = 100;

/** Any JSON-like value with tokens at any depth. Strings are literal text. `name` says where it is, for errors. */
export function valueOf(value: unknown, name = "a value", depth = 0): Expression {
  const token = wholeToken(value);
  if (token) return token;
  checkData(value, name, depth);
  if (typeof value === "string") return concatenate(splitTokens(value, name));
  if (typeof value !== "object" || value === null) return raw(String(value));
  if (Array.isArray(value)) {
    return hcl`[${commaSeparated(Array.from(value, (item, i) => valueOf(item, `${name}[${i}]`, depth + 1)))}]`;
  }
  const entries = Object.entries(value).map(
    ([key, item]) => hcl`${keyOf(key)} = ${valueOf(item, `${name}.${key}`, depth + 1)}`,
  );
  return hcl`{${commaSeparated(entries)}}`;
}

function keyOf(key: string): Expression {
  return /^(?!(for|null|true|false)$)[A-Za-z_]\w*$/.test(key) ? raw(key) : hcl`(${key})`;
}

/** Refuses what JSON cannot hold. Looks at `value` itself, not at its members. */
export function checkData(value: unknown, name: string, depth: number): void {
  if (value === undefined) {
    refuse(`${name} is undefined. Give a value or null. For list[count.index], write host.pick(list).`);
  }
  if (depth > MAX_DEPTH) refuse(`${name.slice(0, 80)}... contains itself, or is more than ${MAX_DEPTH} levels deep.`);
  const isScalar = value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  if (!isScalar && !Array.isArray(value) && !isPlainObject(value)) {
    refuse(`${name} is ${show(value)} that JSON cannot hold. Use strings, numbers, booleans, lists, maps and tokens.`);
  }
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The expression behind a value that is one token, of any type, and nothing else. */
export function wholeToken(value: unknown): Expression | undefined {
  if (value instanceof Expression) return value;
  if (typeof value === "string") return /^\$\{TfToken\[[^\]]+\]\}$/.test(value) ? tokenExpression(value) : undefined;
  if (Array.isArray(value) && typeof value[0] === "string" && !/^#\{TfToken\[[^\]]+\]\}$/.test(value[0])) {
    return undefined;
  }
  const isToken = Tokenization.isResolvable(value) || (value != null && Token.isUnresolved(value));
  return isToken ? tokenExpression(value) : undefined;
}

const EMBEDDED_TOKEN = /([$#&]\{TfToken\[[\w:.-]+\]\}|-\d\.\d+e\+\d{3})/;

/** A user's string as its literal runs and its tokens. CDKTF encodes a number token as a huge negative number. */
export function splitTokens(text: string, name: string): (string | Expression)[] {
  return text.split(EMBEDDED_TOKEN).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith("$")) return hcl`tostring(${tokenExpression(piece)})`;
    if (!piece.startsWith("-")) refuse(`${name} has a list or map token inside a string. Use Fn.join or Fn.element.`);
    return Token.isUnresolved(Number(piece)) ? hcl`tostring(${Number(piece)})` : piece;
  });
}

const MOST_PIECES_OF_A_WORD = 4;

export function isWord(piece: string | Expression): boolean {
  return typeof piece === "string" ? /^[\w./-]{0,64}$/.test(piece) : piece.isWord;
}

export function concatenate(parts: readonly (string | Expression)[]): Expression {
  const pieces = parts.filter((part) => part !== "");
  const [first = ""] = pieces;
  if (pieces.length <= 1) return typeof first === "string" ? quoted(first) : first;
  const render = (context: IResolveContext): string => {
    const sources = pieces.map((piece) =>
      typeof piece === "string" ? stringLiteral(piece).slice(1, -1) : `\${${piece.render(context)}}`,
    );
    return `"${sources.join("")}"`;
  };
  return new Expression(render, pieces.length <= MOST_PIECES_OF_A_WORD && pieces.every(isWord));
}

export function quoted(literal: string): Expression {
  return new Expression(() => stringLiteral(literal), isWord(literal));
}

type Settings = Pick<IResolveContext, "suppressBraces" | "ignoreEscapes" | "warnEscapes" | "iteratorContext">;

/** Runs `work` with some of the context's settings changed. */
export function withContext<T>(context: IResolveContext, settings: Settings, work: () => T): T {
  const before = Object.fromEntries(Object.keys(settings).map((key) => [key, context[key as keyof Settings]]));
  Object.assign(context, settings);
  try {
    return work();
  } finally {
    Object.assign(context, before);
  }
}

function tokenExpression(token: unknown): Expression {
  const topLevel = { suppressBraces: false, ignoreEscapes: false, warnEscapes: false };
  return new Expression((context) => withContext(context, topLevel, () => resolvedSource(context.resolve(token))));
}

function resolvedSource(resolved: unknown): string {
  if (typeof resolved === "string") return templateSource(resolved);
  if (Array.isArray(resolved)) return `[${resolved.map(resolvedSource).join(", ")}]`;
  if (!isPlainObject(resolved)) return JSON.stringify(resolved ?? null);
  const entries = Object.entries(resolved).map(([key, item]) => `(${templateSource(key)}) = ${resolvedSource(item)}`);
  return `{${entries.join(", ")}}`;
}

function refuseHclOutput({ scope }: IResolveContext): void {
  const root = scope.node.root;
  if (process.env.SYNTH_HCL_OUTPUT !== "1" && !(App.isApp(root) && root.hclOutput)) return;
  throw new Error(
    `${scope.node.path}: cdktf-provision cannot be synthesized as HCL, because CDKTF's HCL writer alters provisioners. ` +
      "Run cdktf synth without --hcl; Terraform reads the JSON as it is",
  );
}
