import { isUtf8 } from "node:buffer";
import { refuse, show } from "../../errors";
import { encoded, shellText } from "../../shell/quote";
import { literal, type Text, text } from "../../terraform/text";
import { Content } from "../content";
import type { Operation } from "../entry";
import { checkSize, MAX_TEXT_BYTES, type Payload, payloadOfText } from "../payload";

/** Where a line goes. */
export interface EditLineOptions {
  /**
   * A POSIX extended expression. The first line that matches it is replaced.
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
 * site.addEdits("/etc/ssh/sshd_config", [Edit.line("PermitRootLogin no", { replacing: "^#?PermitRootLogin" })]);
 * site.addEdits("/etc/hosts", [Edit.block("peers", Content.text(`${database.address} db\n`))]);
 * ```
 */
export class Edit {
  /** Makes sure of one line: it replaces the first match of `replacing`, or is appended. When dropped, it stays. */
  public static line(line: string, options: EditLineOptions = {}): Edit {
    return new Edit((check) => {
      check("EditLineOptions", options);
      const [content, pattern] = [oneLine(line, "the line"), options.replacing];
      if (/\\[dD]|\(\?|[*+]\?/.test(literal(pattern)?.replace(/\\[^dD]/g, "") ?? "")) {
        refuse(
          `replacing ${show(pattern)} is not a POSIX extended expression. Write [0-9] for \\d, and use no (?: or *?.`,
        );
      }
      const replacing = pattern == null ? text`` : oneLine(pattern, "replacing");
      return {
        ...COMMON,
        claim: ["edit", ""],
        preview: payloadOfText(content),
        fields: () => ["line", content.base64, replacing.base64],
        fingerprint: () => ["line", content.base64.digest, replacing.base64.digest],
        summary: () => text`line ${content.base64.digest}`,
      };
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
        claim: mark.known === undefined ? ["edit", ""] : ["block", mark.known],
        preview: payloadOfText(lines, payload),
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
