import { refuse, show } from "../errors";
import { isPlainObject, wholeToken } from "../terraform/expression";
import { Text, text } from "../terraform/text";
import {
  checkSize,
  type FileContent,
  localPath,
  MAX_TEXT_BYTES,
  type Payload,
  payloadOfBytes,
  payloadOfFile,
  payloadOfText,
  sendable,
} from "./payload";
import { downloadOf, type UrlOptions } from "./sources/url";
import { jsonText, yamlText } from "./structured";
import { renderedTemplate } from "./template";

const CONTENT = Symbol.for("cdktf-provision/Content");

/** A file keeps its bytes. A script loses the BOM and the CRLF line ends that would keep it from running. */
type Use = "file" | "script";

/**
 * What a file holds. Text is always literal, and tokens inside it resolve; only `template` is a Terraform template.
 *
 * A `Content` is an immutable value. It is read and checked by the construct that it is given to.
 *
 * Terraform normalises the values of tokens to Unicode NFC. All other text is exact. A string that you pass through
 * `Fn` is escaped by CDKTF instead, so keep backslashes, quotes and `${` out of it.
 *
 * @example
 * ```ts
 * site.addFile("/etc/app/config.json", Content.json({ database: database.address }));
 * ```
 */
export class Content {
  /** Text, as UTF-8. `${HOME}` and `%{x}` arrive as they are written. */
  public static text(value: string): Content {
    return new Content((use) => {
      const content = Text.of(value, "the text");
      return payloadOfText(use === "script" ? withUnixLines(content) : content);
    });
  }

  /** A local file, byte for byte. A relative path starts at the folder where synth runs. */
  public static file(path: string): Content {
    return new Content((use) => {
      if (use === "file") return payloadOfFile(localPath(path));
      const file = payloadOfFile(localPath(path), MAX_TEXT_BYTES);
      return payloadOfBytes(runnable(file.read()), file);
    });
  }

  /** Any bytes. */
  public static bytes(data: Uint8Array): Content {
    const copy = ArrayBuffer.isView(data)
      ? Buffer.from(new Uint8Array(data.buffer, data.byteOffset, data.byteLength))
      : undefined;
    return new Content((use) => {
      if (!copy) refuse(`Content.bytes was given ${show(data)}. Give a Buffer or a Uint8Array.`);
      return payloadOfBytes(use === "script" ? runnable(copy) : copy);
    });
  }

  /**
   * A local file rendered by Terraform's `templatefile`. Terraform normalises the result to Unicode NFC.
   *
   * The language is Terraform's: `${port}`, `${join(",", peers)}`, `%{ for p in peers }…%{ endfor }` and
   * `%{ if tls }…%{ else }…%{ endif }`. Write `$${HOME}` for a literal `${HOME}`, and `%%{` for `%{`. The variables
   * themselves are literal. A BOM is dropped. Synth refuses a plain `${NAME}` that is not a variable, Jinja's braces,
   * and a CR alone.
   *
   * @param path - The template. A relative path starts at the folder where synth runs.
   * @param variables - Strings, numbers, booleans, lists, maps and tokens, at any depth.
   */
  public static template(path: string, variables: Readonly<Record<string, unknown>> = {}): Content {
    const copy = snapshot(variables);
    return new Content((use) => {
      const file = payloadOfFile(localPath(path), MAX_TEXT_BYTES);
      const source = use === "script" ? runnable(file.read()) : file.read();
      const template = { path: localPath(path), source: payloadOfBytes(source, file), variables: copy };
      return { ...payloadOfText(renderedTemplate(path, source, copy), file), template };
    });
  }

  /**
   * A value as indented JSON. A token on its own keeps its Terraform type. `undefined` is refused at any depth.
   */
  public static json(value: unknown): Content {
    const copy = snapshot(value);
    return new Content(() => payloadOfText(jsonText(copy)));
  }

  /** A value as YAML whose strings read the same under YAML 1.1 and 1.2. A token on its own keeps its Terraform type. */
  public static yaml(value: unknown): Content {
    const copy = snapshot(value);
    return new Content(() => payloadOfText(yamlText(copy)));
  }

  /**
   * A file that the host downloads with curl or wget, for a file or an archive of a set, or a script of a `RemoteCommand`.
   * It is checked against `sha256`, and only a new digest runs the step again.
   *
   * It also serves `CloudInit`'s files and a `RemoteResource`'s `apply`. The host keeps it for as long as the set wants
   * it, so a repair or an undo fetches nothing, and nor does a preview. A failure is tried three times, unless the
   * server refuses the request. It follows 20 redirects, and gives up after 60 silent seconds. A proxy comes from the
   * program's own settings, such as root's `.curlrc`.
   *
   * The URL is not in the state, and an error names only its server. A login in it is not sent on to another server.
   * BusyBox's wget takes a URL only as an argument, so there one with a login or a query is refused, and silence has no
   * limit.
   *
   * @param url - Begins with `http://` or `https://`. A login in it is in no log and in no process's arguments.
   */
  public static url(url: string, options: UrlOptions): Content {
    const copy = { sha256: options?.sha256, headers: snapshot(options?.headers) } as UrlOptions;
    return new Content(() => downloadOf(url, copy));
  }

  /** @internal */
  public static isContent(value: unknown): value is Content {
    return typeof value === "object" && value !== null && CONTENT in value;
  }

  /** @internal */
  public static load(content: unknown, name: string, use: Use = "file"): Payload {
    return sendable(Content.loadAny(content, name, use), name);
  }

  /** @internal */
  public static loadAny(content: unknown, name: string, use: Use = "file"): FileContent {
    if (!Content.isContent(content)) {
      refuse(
        `${name} is ${typeof content === "string" ? "a string" : show(content)}. Give a Content, such as Content.text(...) or Content.file(...).`,
      );
    }
    const loaded = content.read(use);
    if (use === "script" && loaded.kind === "bytes") checkSize(name, loaded.size, MAX_TEXT_BYTES);
    return loaded;
  }

  private constructor(private readonly read: (use: Use) => FileContent) {
    Object.defineProperty(this, CONTENT, { value: true });
    Object.freeze(this);
  }
}

/** A script given as a local path or as content. */
export function loadScript(script: string | Content, name: string): FileContent {
  return Content.loadAny(typeof script === "string" ? Content.file(script) : script, name, "script");
}

/** Only a script whose first line ends in CRLF is changed: any other CR may be data. `runtime/downloaded-scripts.sh` does the same. */
function withUnixLines(script: Text): Text {
  const isCrlf = /^[^\n]*\r\n/.test(script.sketch());
  let isFirst = true;
  return script.map((part) => {
    const bare = isFirst ? part.replace(/^\ufeff/, "") : part;
    isFirst = false;
    return isCrlf ? bare.replaceAll("\r\n", "\n") : bare;
  });
}

function runnable(script: Buffer): Buffer {
  const bytes = script.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  if (/^(\xff\xfe|\xfe\xff)/.test(bytes)) {
    refuse("a script is saved as UTF-16, which no shell reads. Save it as UTF-8.");
  }
  // It would be one long line: after a first "#", a script that does nothing and succeeds.
  if (/\r./s.test(bytes) && !bytes.includes("\n")) {
    refuse("a script has CR alone for its line ends. Save it with LF or CRLF.");
  }
  return Buffer.from(withUnixLines(text`${bytes}`).known!, "latin1");
}

/** Copies lists and maps, so that a later change to them does not reach the content. */
function snapshot(value: unknown, copies = new Map<unknown, object>()): unknown {
  if (wholeToken(value) || !(Array.isArray(value) || isPlainObject(value))) return value;
  if (copies.has(value)) return copies.get(value);
  const copy = Array.isArray(value) ? new Array<unknown>(value.length) : (Object.create(null) as object);
  copies.set(value, copy);
  for (const [key, item] of Object.entries(value)) Reflect.set(copy, key, snapshot(item, copies));
  return copy;
}
