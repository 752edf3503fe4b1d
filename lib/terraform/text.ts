import { refuse, show } from "../errors";
import { assetOf, AssetText } from "./assets";
import { asWord, concatenate, Expression, hcl, quoted, splitTokens, wholeToken } from "./expression";
import { formatted } from "./holes";
import { sha256 } from "./ids";

/** A plain string here is literal, and is not searched for tokens. An expression must give a string. */
export type Piece = string | Expression | Text;

/** Longer literals go into assets: Terraform parses its JSON several times a run, and slowly. */
const LONGEST_INLINE_LITERAL = 2048;

/** Text of which some parts are known at synth and the rest only to Terraform. */
export class Text {
  /** A user's string, with any tokens in it. `name` says which, for errors. */
  public static of(value: unknown, name: string): Text {
    if (typeof value === "string") return new Text(splitTokens(value, name));
    const token = Array.isArray(value) ? undefined : wholeToken(value);
    if (token) return new Text([hcl`tostring(${token})`]);
    if (typeof value === "boolean" || Number.isFinite(value)) return new Text([String(value)]);
    const hint = value === undefined ? " For list[count.index], write host.pick(list)." : "";
    return refuse(`${name} is ${show(value)}. Give a string.${hint}`);
  }

  public static join(pieces: readonly Piece[], separator = ""): Text {
    const joined = new Text([]);
    pieces.forEach((piece, i) => {
      if (i) joined.append(separator);
      if (piece instanceof Text) piece.parts.forEach((part) => joined.append(part));
      else joined.append(piece);
    });
    return joined;
  }

  private readonly parts: (string | Expression)[] = [];

  private constructor(parts: readonly (string | Expression)[]) {
    parts.forEach((part) => this.append(part));
  }

  private append(part: string | Expression): void {
    const last = this.parts.length - 1;
    if (typeof part === "string" && typeof this.parts[last] === "string") this.parts[last] += part;
    else if (part !== "") this.parts.push(part);
  }

  /** The text itself, if it has no tokens. */
  public get known(): string | undefined {
    return this.unknowns.length ? undefined : (this.parts as string[]).join("");
  }

  public get unknowns(): Expression[] {
    return this.parts.filter((part) => typeof part !== "string");
  }

  /** The text with a stand-in for each token, to check and to show what is known of it. */
  public sketch(standIn = "<token>"): string {
    return this.parts.map((part) => (typeof part === "string" ? part : standIn)).join("");
  }

  public map(literal: (part: string) => Piece, unknown: (part: Expression) => Piece = (part) => part): Text {
    return Text.join(this.parts.map((part) => (typeof part === "string" ? literal(part) : unknown(part))));
  }

  /** The text as a Terraform string. Terraform normalises every string to NFC; `base64` avoids that. */
  public get expression(): Expression {
    return concatenate(this.pieces);
  }

  /** The literal runs and the expressions, with each long run moved to an asset. */
  public get pieces(): (string | Expression)[] {
    return this.parts.map((part) =>
      typeof part === "string" && part.length > LONGEST_INLINE_LITERAL ? new AssetText(assetOf(part)) : part,
    );
  }

  /** The text as the value of an argument in Terraform JSON, written plainly where that is safe. */
  public get argument(): string {
    const { known } = this;
    return known !== undefined && !/[$%]\{/.test(known) ? known : concatenate(this.parts).toString();
  }

  /** The text as a user would write it: literal, with tokens in it. */
  public get withTokens(): string {
    return this.parts.join("");
  }

  /** The base64 of the text's UTF-8, with every literal byte as it was given. */
  public get base64(): Text {
    const { known } = this;
    if (known !== undefined) return new Text([Buffer.from(known).toString("base64")]);
    if (!/[^\0-\x7f]/.test(this.sketch())) return new Text([hcl`base64encode(${this.fromAsset.expression})`]);
    // Read as Latin-1, each byte is a character that normalisation leaves alone.
    const latin = (base64: Expression): Expression => hcl`textdecodebase64(${base64}, "ISO-8859-1")`;
    const parts = this.parts.map((part) => (typeof part === "string" ? part : latin(hcl`base64encode(${part})`)));
    const bytes = formatted(parts, (asset) => latin(hcl`filebase64(${asset})`));
    return new Text([hcl`textencodebase64(${bytes}, "ISO-8859-1")`]);
  }

  /** The same ASCII text. If it has tokens, all that is literal is in an asset, and so not in the JSON. */
  public get fromAsset(): Text {
    return this.parts.length > 1 ? new Text([formatted(this.pieces, (asset) => new AssetText(asset))]) : this;
  }

  /** The SHA-256 of ASCII text. It is not sensitive, even if the text is. */
  public get digest(): Text {
    const { known } = this;
    return new Text([known === undefined ? asWord(hcl`nonsensitive(sha256(${this.expression}))`) : sha256(known)]);
  }

  /** The text as one ASCII word: all but `A-Za-z0-9_.~/-` is written `%XX`, the same way at synth and by Terraform. */
  public get percentEncoded(): Text {
    const encode = (run: string): string => Buffer.from(run).toString("hex").toUpperCase().replace(/../g, "%$&");
    return this.map(
      (part) => part.replace(/[^\w.~/-]+/g, encode),
      (part) => hcl`replace(replace(urlencode(${part}), "+", ${quoted("%20")}), ${quoted("%2F")}, "/")`,
    );
  }
}

/** Joins pieces, written as a template literal. */
export function text(literals: TemplateStringsArray, ...pieces: Piece[]): Text {
  const all: Piece[] = [literals[0]];
  pieces.forEach((piece, i) => all.push(piece, literals[i + 1]));
  return Text.join(all);
}

/** The value if it is a string without tokens. */
export function literal(value: unknown): string | undefined {
  return typeof value === "string" ? Text.of(value, "a value").known : undefined;
}
