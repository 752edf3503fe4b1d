import { isUtf8 } from "node:buffer";
import { refuse, show } from "../../errors";
import { encoded, shellText } from "../../shell/quote";
import { sha256 } from "../../terraform/ids";
import { type Piece, Text, text } from "../../terraform/text";
import { Content } from "../content";
import { checkPattern, matches } from "../pattern";
import { checkSize, MAX_TEXT_BYTES, type Payload, payloadOfText } from "../payload";
import { differ, type Operation } from "./operation";

/** Where a line goes. */
export interface EditLineOptions {
  /**
   * A POSIX extended expression. The first line that matches it, outside any block, is replaced.
   *
   * @default - the line is appended, unless the file has it
   */
  readonly replacing?: string;
}

/** How a block is marked. */
export interface EditBlockOptions {
  /**
   * What starts a comment in this file.
   *
   * @default "#"
   */
  readonly comment?: string;
}

const EDIT = Symbol.for("cdktf-provision/Edit");

type Check = (shape: "EditLineOptions" | "EditBlockOptions", options: unknown) => void;

/**
 * A change to a part of a file that something else provides. Every other byte, the mode and the owner stay.
 *
 * @example
 * ```ts
 * site.addEdits("/etc/login.defs", [Edit.line("UMASK 027", { replacing: "^#?UMASK[[:space:]]" })]);
 * site.addEdits("/etc/hosts", [Edit.block("peers", Content.text(`${database.address} db\n`))]);
 * ```
 */
export class Edit {
  /** Makes sure of one line: it replaces the first match of `replacing`, or is appended. When dropped, it stays. */
  public static line(line: string, options: EditLineOptions = {}): Edit {
    return new Edit((check) => {
      check("EditLineOptions", options);
      const pattern = options.replacing == null ? text`` : oneLine(options.replacing, "replacing");
      checkPattern(pattern, "replacing");
      return new LineOperation(oneLine(line, "the line"), pattern);
    });
  }

  /**
   * Keeps some lines between two marks, at first at the end of the file. When dropped, it is removed.
   *
   * @param name - Tells the block from others in the file.
   */
  public static block(name: string, content: Content, options: EditBlockOptions = {}): Edit {
    return new Edit((check) => {
      check("EditBlockOptions", options);
      const [mark, comment] = [
        encoded(oneLine(name, "a block's name")),
        encoded(oneLine(options.comment ?? "#", "comment")),
      ];
      const payload = Content.load(content, `block ${show(name)}`);
      const lines = textOf(payload, `block ${show(name)}`);
      return {
        ...COMMON,
        claim: mark.known === undefined ? ["edited", ""] : ["block", mark.known],
        contradicts(other) {
          const [ours, theirs] = [this, other].map((each) => Text.join(each.fingerprint("")).known);
          return String(this.claim) === String(other.claim) && differ(ours, theirs);
        },
        shownText: payloadOfText(lines, payload),
        fields: () => ["block", lines.base64, mark, comment],
        fingerprint: () => ["block", lines.base64.digest, mark, comment],
        summary: () => text`block ${mark} ${lines.base64.digest}`,
      };
    });
  }

  /** @internal */
  public static load(edit: unknown, name: string, check: Check): Operation {
    if (typeof edit === "object" && edit !== null && EDIT in edit) return (edit as unknown as Edit).read(check);
    return refuse(`${name} is ${show(edit)}. Give an Edit.line(...) or an Edit.block(...).`);
  }

  private constructor(private readonly read: (check: Check) => Operation) {
    Object.defineProperty(this, EDIT, { value: true });
    Object.freeze(this);
  }
}

const COMMON = { kind: "edit", relative: "" };

class LineOperation implements Operation {
  public readonly kind = COMMON.kind;
  public readonly relative = COMMON.relative;
  public readonly claim: readonly [string, string];
  public readonly shownText: Payload;

  public constructor(
    private readonly line: Text,
    private readonly replacing: Text,
  ) {
    this.claim = ["line", line.known === undefined ? "" : sha256(`${line.known}\n`)];
    this.shownText = payloadOfText(line);
  }

  public contradicts(other: Operation): boolean {
    return other instanceof LineOperation && this.replaces(other) && other.replaces(this);
  }

  public fields(): Piece[] {
    return ["line", this.line.base64, this.replacing.base64];
  }

  public fingerprint(): Piece[] {
    return ["line", this.line.base64.digest, this.replacing.base64.digest];
  }

  public summary(): Text {
    return text`line ${this.line.base64.digest}`;
  }

  private replaces({ line: { known } }: LineOperation): boolean {
    return differ(this.line.known, known) && matches(this.replacing, known!);
  }
}

function oneLine(value: string, name: string): Text {
  const result = shellText(value, name);
  if (/^$|[\r\n]/.test(result.sketch())) {
    refuse(`${name} is empty or has a line break. For several lines, use Edit.block.`);
  }
  return result;
}

function textOf(payload: Payload, name: string): Text {
  if (payload.kind === "computed") return payload.text;
  checkSize(name, payload.size, MAX_TEXT_BYTES);
  const bytes = payload.read();
  if (!isUtf8(bytes) || bytes.includes(0)) refuse(`${name} is not text. Save it as UTF-8.`);
  return text`${new TextDecoder().decode(bytes)}`;
}
