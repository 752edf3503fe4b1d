import { relative, sep } from "node:path";
import type { TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { Content } from "../content/content";
import { pathOf } from "../content/entry";
import type { NamedEntry } from "../content/file-set";
import { Edit } from "../content/operations/edit";
import type { Operation } from "../content/operations/operation";
import { type FileContent, readableText } from "../content/payload";
import { shownUrl } from "../content/sources/url";
import { wholeToken } from "../terraform/expression";
import { readable, shownText, shownToken } from "../terraform/shown";
import { literal, type Text } from "../terraform/text";

/** A `Content` as plain data. It has one of `text`, `template`, `url` and `private`, or else only `sha256`. */
export interface InspectedContent {
  /** Its text, if that is UTF-8 of up to 64 KiB. */
  readonly text?: string;
  /** The template's path, from the folder where the test runs. */
  readonly template?: string;
  /** The template's variables. */
  readonly variables?: unknown;
  /** Where the host downloads it, without any login, query or header. */
  readonly url?: string;
  /** The digest of a download, or of bytes that are not shown. */
  readonly sha256?: string;
  /** Whether it comes from a local file that only its owner can read. Nothing else of it is shown. */
  readonly private?: boolean;
}

/** What a step does to one path: the content, and the options that were given for it, such as `mode` and `owner`. */
export interface InspectedFile extends InspectedContent {
  /** For a set: `file`, `each`, `folder`, `link`, `absent`, `edits` or `permissions`. */
  readonly kind?: string;
  readonly [option: string]: unknown;
}

/** Props that name something in the checkout. */
const LOCAL_PATHS = ["source", "script", "scripts"];

/** Turns what users give into what JSON can hold. */
export class PlainData {
  public constructor(private readonly stack: TerraformStack) {}

  public object(given: object): Record<string, unknown> {
    const entries = Object.entries(given).filter(([, value]) => value !== undefined);
    return Object.fromEntries(entries.map(([key, value]) => [this.text(readable(key)), this.value(value)]));
  }

  /** The same for the library's own props. */
  public props(given: object): Record<string, unknown> {
    const local = (path: unknown): unknown =>
      Array.isArray(path) ? path.map(local) : literal(path) === undefined ? path : fromProject(path as string);
    const entries = Object.entries(given).map(([key, value]: [string, unknown]) => {
      if (key === "healthCheck" && value) return [key, this.props(value)];
      return [key, LOCAL_PATHS.includes(key) ? local(value) : value];
    });
    return this.object(Object.fromEntries(entries) as object);
  }

  public files(entries: readonly NamedEntry[]): Record<string, InspectedFile> {
    const files = new Map<string, InspectedFile>();
    const add = (path: Text, file: InspectedFile): unknown =>
      files.set(this.text(path), { ...file, ...files.get(this.text(path)) });
    for (const entry of entries) {
      const { content, ...options }: Record<string, unknown> = { ...entry.given, path: undefined };
      add(entry.path, { kind: entry.kind, ...(this.value(content) as object), ...this.props(options) });
      for (const operation of entry.operations.filter((each) => each.relative)) {
        add(pathOf(entry, operation.relative), this.inFolder(operation));
      }
    }
    return Object.fromEntries(files);
  }

  private inFolder({ kind, payload, target }: Operation): InspectedFile {
    return {
      kind,
      ...(payload && this.content(payload)),
      ...(payload?.executable && { executable: true }),
      ...(target && { target: this.text(target) }),
    };
  }

  private value(value: unknown): unknown {
    if (typeof value === "string") return this.text(readable(value));
    if (Construct.isConstruct(value)) return value.node.path;
    if (Content.isContent(value)) return this.content(Content.loadAny(value, "content"));
    if (value instanceof Edit) return this.object(value.given);
    const token = wholeToken(value);
    if (token) return shownToken(this.stack, token);
    if (Array.isArray(value)) return value.map((each) => this.value(each));
    return typeof value === "object" && value !== null ? this.object(value) : value;
  }

  private content(content: FileContent): InspectedContent {
    if (content.isPrivate) return { private: true };
    if (content.kind === "fetched") {
      const url = content.url && this.text(shownUrl(content.url));
      return { ...(url && { url }), sha256: this.text(content.digest) };
    }
    const { template } = content;
    if (template) return { template: fromProject(template.path), variables: this.value(template.variables) };
    if (content.kind === "computed") return { text: this.text(content.text) };
    const shown = readableText(content);
    return shown === undefined ? { sha256: content.digest } : { text: shown };
  }

  private text(value: Text): string {
    return shownText(this.stack, value);
  }
}

function fromProject(path: string): string {
  return relative(".", path).split(sep).join("/") || ".";
}
