import { isUtf8 } from "node:buffer";
import { refuse, show } from "../../errors";
import type { ShapeName } from "../../props/check";
import { encoded, shellText } from "../../shell/quote";
import { sha256 } from "../../terraform/ids";
import { type Piece, Text, text } from "../../terraform/text";
import { Content } from "../content";
import type {
  EditBlockOptions,
  EditLineOptions,
  EditMatchOptions,
  EditPlaceOptions,
  EditReplaceOptions,
  EditSettingOptions,
} from "../edit-options";
import { checkPattern, matches, refuseBackReference } from "../pattern";
import { checkSize, MAX_TEXT_BYTES, type Payload, payloadOfText } from "../payload";
import { differ, type Operation } from "./operation";

const EDIT = Symbol.for("cdktf-provision/Edit");

type Check = (shape: ShapeName, options: unknown) => void;

/**
 * A change to a part of a file that something else provides. Every other byte, the mode and the owner stay.
 *
 * The file must be there, unless `create` is set, and be text: UTF-16, and CR alone for line ends, are refused. A link
 * to it is followed. Several sets can edit one file, but none may take away a line that another keeps. If something
 * else changes the file meanwhile, the apply fails and leaves it alone. A private or sensitive edit of a file that all
 * can read is refused, unless `permissions` give it a mode.
 *
 * A pattern sees one line at a time, as bytes. `\d`, `\t` and escapes inside brackets are refused. The host needs
 * `grep`, `sed`, and room for four copies of the file.
 *
 * In `sshd_config` and `ssh_config`, a new line or block goes above the first `Match` or `Host`, unless it is indented,
 * or begins a section or follows a line that does. An edit of `sshd_config` is refused if sshd first reads another
 * value for that keyword, also in a file that it includes.
 *
 * @example
 * ```ts
 * site.addEdits("/etc/login.defs", [Edit.line("UMASK 027", { replacing: "^#?UMASK[[:space:]]" })]);
 * site.addEdits("/etc/hosts", [Edit.block("peers", Content.text(`${database.address} db\n`))]);
 * ```
 */
export class Edit {
  /** Makes sure of one line: it replaces a match of `replacing`, or is added. When dropped, it is taken back. */
  public static line(line: string, options: EditLineOptions = {}): Edit {
    return new Edit({ kind: "line", line, ...options }, (check) => {
      check("EditLineOptions", options);
      const pattern = options.replacing == null ? text`` : patternOf(options.replacing, "replacing");
      refuseBackReference(pattern, oneLine(line, "the line"), "the line");
      return new LineOperation(oneLine(line, "the line"), pattern, placeOf(options));
    });
  }

  /**
   * Keeps some lines between two marks, at the end of the file unless a place is given. When dropped, it is removed.
   *
   * The marks are `# BEGIN cdktf-provision NAME` and `# END cdktf-provision NAME`. No other edit changes what is
   * between them. A block on the wrong side of `before` or `after` is moved, and what is added beside a line of a block
   * goes beside the whole block.
   *
   * @param name - Tells the block from others in the file.
   */
  public static block(name: string, content: Content, options: EditBlockOptions = {}): Edit {
    return new Edit({ kind: "block", name, content, ...options }, (check) => {
      check("EditBlockOptions", options);
      const [mark, comment] = [
        encoded(oneLine(name, "a block's name")),
        encoded(oneLine(options.comment ?? "#", "comment")),
      ];
      const payload = Content.load(content, `block ${show(name)}`);
      const lines = textOf(payload, `block ${show(name)}`);
      const place = placeOf(options);
      return {
        ...COMMON,
        claim: mark.known === undefined ? ["edited", ""] : ["block", mark.known],
        contradicts: givesOtherContent,
        shownText: payloadOfText(lines, payload),
        fields: () => ["block", lines.base64, mark, comment, ...place],
        fingerprint: () => ["block", lines.base64.digest, mark, comment, ...digestsOf(place)],
        summary: () => text`block ${mark} ${lines.base64.digest}`,
      };
    });
  }

  /** Removes every line that matches, outside any block. When dropped, the lines do not come back. */
  public static removeLines(options: EditMatchOptions): Edit {
    return new Edit({ kind: "removeLines", ...options }, (check) => {
      check("EditMatchOptions", options);
      return matchOperation("remove", patternOf(options.matching, "matching"), text``);
    });
  }

  /** Replaces every match, outside any block. A file without one is left as it is. When dropped, the change stays. */
  public static replace(options: EditReplaceOptions): Edit {
    return new Edit({ kind: "replace", ...options }, (check) => {
      check("EditReplaceOptions", options);
      const [pattern, by] = [patternOf(options.matching, "matching"), oneLineOrEmpty(options.by, "by")];
      refuseBackReference(pattern, by, "by");
      return matchOperation("replace", pattern, by);
    });
  }

  /**
   * Gives a key its value in its section, or adds it there. When dropped, it is taken back.
   *
   * It is for files of `KEY=VALUE` lines, with or without `[sections]`, and not for nested formats. A key keeps its
   * indent, its spacing and any `export`. The value replaces the rest of the line, with any comment. A new key goes
   * below a comment that has it, or else at the end of its section. Case matters only outside sections, and never in
   * `sshd_config` or `ssh_config`, where a `Match` or `Host` line is a header: `section: "Match User backup"`.
   *
   * It is refused where the program might not take it:
   *
   * - The key is there twice with different values. For a key that may rightly be so, use `Edit.line`.
   * - Its value goes on in the next line, or it has another separator, or `-` for `_`.
   * - It is in another section of a PHP file. Or you give no `section`, and all the file's keys are in sections.
   *
   * @param value - As the file is to have it, with any quotes that it needs.
   */
  public static setting(key: string, value: string, options: EditSettingOptions = {}): Edit {
    return new Edit({ kind: "setting", key, value, ...options }, (check) => {
      check("EditSettingOptions", options);
      const [name, given] = [oneLine(key, "a setting's key"), oneLineOrEmpty(value, `the value of ${show(key)}`)];
      const separator = oneLine(options.separator ?? "=", "separator");
      const section = options.section == null ? text`` : oneLine(options.section, "section");
      const mark = separator.known?.trim();
      if (/^[\s#;[]|\s$/.test(name.sketch()) || (mark && name.sketch().includes(mark))) {
        refuse(
          `the key ${show(name.sketch())} has its separator, a space at an end, or # ; [ first. Give the name alone.`,
        );
      }
      if (/^[\s[]|[\s\]]$/.test(section.sketch())) {
        refuse(`section ${show(section.sketch())} has brackets or spaces around it. Give the name alone.`);
      }
      const id = encoded(text`${section.map((part) => part.toLowerCase())}]${name}`);
      const details = [encoded(name), encoded(separator), encoded(section)];
      return {
        ...COMMON,
        claim: id.known === undefined ? ["edited", ""] : ["setting", id.known],
        contradicts: givesOtherContent,
        shownText: payloadOfText(text`${name}${separator}${given}`),
        fields: () => ["setting", given.base64, ...details, id],
        fingerprint: () => ["setting", given.base64.digest, ...details],
        summary: () => text`setting ${details[0]} ${given.base64.digest}`,
      };
    });
  }

  /** @internal */
  public static load(edit: unknown, name: string, check: Check): Operation {
    if (typeof edit === "object" && edit !== null && EDIT in edit) return (edit as unknown as Edit).read(check);
    return refuse(`${name} is ${show(edit)}. Give an Edit.line(...), or another Edit.`);
  }

  /** @internal */
  public readonly given: object;

  private constructor(
    given: object,
    private readonly read: (check: Check) => Operation,
  ) {
    this.given = given;
    Object.defineProperty(this, EDIT, { value: true });
    Object.freeze(this);
  }
}

const COMMON = { kind: "edit", relative: "" };

/** Comes before the edits of a file that is made if it is missing. */
export const CREATE: Operation = {
  kind: "create",
  relative: "",
  fields: () => [],
  fingerprint: () => ["create"],
  summary: () => text`create`,
};

class LineOperation implements Operation {
  public readonly kind = COMMON.kind;
  public readonly relative = COMMON.relative;
  public readonly claim: readonly [string, string];
  public readonly shownText: Payload;

  public constructor(
    public readonly line: Text,
    private readonly replacing: Text,
    private readonly place: Text[],
  ) {
    this.claim = ["line", line.known === undefined ? "" : sha256(`${line.known}\n`)];
    this.shownText = payloadOfText(line);
  }

  public contradicts(other: Operation): boolean {
    return other instanceof LineOperation && this.replaces(other) && other.replaces(this);
  }

  public fields(): Piece[] {
    return ["line", this.line.base64, this.replacing.base64, ...this.place];
  }

  public fingerprint(): Piece[] {
    return ["line", this.line.base64.digest, this.replacing.base64.digest, ...digestsOf(this.place)];
  }

  public summary(): Text {
    return text`line ${this.line.base64.digest}`;
  }

  private replaces({ line: { known } }: LineOperation): boolean {
    return differ(this.line.known, known) && matches(this.replacing, known!);
  }
}

function matchOperation(form: "remove" | "replace", pattern: Text, by: Text): Operation {
  const digests = [pattern.base64.digest, by.base64.digest];
  return {
    ...COMMON,
    claim: ["edited", ""],
    contradicts: (other) =>
      other instanceof LineOperation && other.line.known !== undefined && matches(pattern, other.line.known),
    shownText: payloadOfText(form === "remove" ? text`remove ${pattern}` : text`replace ${pattern} by ${by}`),
    fields: () => [form, by.base64, pattern.base64],
    fingerprint: () => [form, ...digests],
    summary: () => text`${form} ${Text.join(digests).digest}`,
  };
}

/** For what has a name in its file. Where it goes is not compared. */
function givesOtherContent(this: Operation, other: Operation): boolean {
  const [ours, theirs] = [this, other].map((each) => Text.join(each.fingerprint("").slice(0, 4)).known);
  return Boolean(this.claim?.[1]) && String(this.claim) === String(other.claim) && differ(ours, theirs);
}

/** The side and the anchor's pattern as fields, or none. */
function placeOf({ before, after }: EditPlaceOptions): Text[] {
  if (before != null && after != null) refuse("an edit has before and after. Keep one.");
  const [side, pattern] = before == null ? ["after", after] : ["before", before];
  return pattern == null ? [] : [text`${side}`, patternOf(pattern, side).base64];
}

function digestsOf(fields: Text[]): Text[] {
  return fields.map((field) => field.digest);
}

function patternOf(value: string, name: string): Text {
  const pattern = oneLine(value, name);
  checkPattern(pattern, name);
  return pattern;
}

function oneLineOrEmpty(value: string, name: string): Text {
  return value === "" ? text`` : oneLine(value, name);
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
