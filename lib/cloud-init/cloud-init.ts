import type { ITerraformIterator } from "cdktf";
import { gzip } from "pako";
import type { Content } from "../content/content";
import type { DirectoryOptions, EachFileOptions, FileOptions, FileSetOptions } from "../content/file-options";
import { addAll, type Entry, FileSet, pathOf } from "../content/file-set";
import { checkSize, MAX_TEXT_BYTES } from "../content/payload";
import { yamlLine } from "../content/structured";
import { refuse, show, within } from "../errors";
import { commandWords } from "../shell/commands";
import { words } from "../shell/quote";
import type { Expression } from "../terraform/expression";
import { call, conditional, lazily, letting, operator } from "../terraform/functions";
import { type Text, text } from "../terraform/text";
import { cloudConfig } from "./document";

/** What a machine does on its first boot. */
export interface CloudInitProps extends FileSetOptions {
  /**
   * Commands to run as root, after the packages and the files. They share one shell, and the first to fail stops the rest.
   *
   * @default - none
   */
  readonly commands?: readonly string[];

  /**
   * Packages to install.
   *
   * @default - none
   */
  readonly packages?: readonly string[];

  /**
   * Any other cloud-config keys, under cloud-init's own names, such as `users` or `package_update`.
   *
   * @default - none
   */
  readonly config?: Readonly<Record<string, unknown>>;
}

const OWN_KEYS = { write_files: "files", runcmd: "commands", packages: "packages" };

/**
 * One `#cloud-config` document, for the user data of any cloud. It needs no SSH, and one object can serve many hosts.
 *
 * User data is not secret: it is stored in the state, and any process on the machine can read it.
 */
export class CloudInit {
  private readonly set = new FileSet();
  private readonly commands?: Text;
  private readonly settings: Record<string, unknown>;
  private bytes = 0;

  public constructor(props: CloudInitProps = {}) {
    const { packages, config = {} } = props;
    this.commands = within("CloudInit", () => commandWords(props.commands, "commands"));
    this.settings = within("CloudInit", () => {
      for (const [key, prop] of Object.entries(OWN_KEYS)) {
        if (key in config) refuse(`config has ${key}. Use the prop ${prop}.`);
      }
      yamlLine(config, "config");
      return { ...config, ...(packages && words(packages, "packages").known !== "" && { packages }) };
    });
    addAll(this, props);
  }

  /** The document, for a resource that takes user data as text. */
  public get userData(): string {
    return lazily(() => this.document.expression).toString();
  }

  /**
   * The document in base64, gzipped if it would not otherwise fit.
   *
   * @param limit - The most bytes that the cloud takes. Synth fails if the document is sure to be larger.
   */
  public userDataBase64(limit = 16_384): string {
    return lazily(() => within("CloudInit", () => this.encode(limit).expression)).toString();
  }

  /** Adds a file at an absolute path. */
  public addFile(path: string, file: Content | FileOptions): this {
    return this.add(() => this.set.addFile(path, file));
  }

  /** Adds a local folder at an absolute path. */
  public addDirectory(path: string, directory: DirectoryOptions): this {
    return this.add(() => this.set.addDirectory(path, directory));
  }

  /**
   * Adds a file for each item of a list or map that only Terraform knows.
   *
   * @param id - Tells this call from others.
   */
  public addEach(id: string, items: ITerraformIterator, file: EachFileOptions): this {
    return this.add(() => this.set.addEach(id, items, file));
  }

  /** @internal */
  public encode(limit: number): Text {
    const { document } = this;
    const known = Buffer.from(document.sketch(""));
    // A pinned deflate in JavaScript: Node's own changes between releases, and that would replace machines.
    const packed = known.length <= limit ? known : Buffer.from(gzip(known, { level: 9 }));
    if (packed.length > limit) {
      const size = `${document.known === undefined ? "at least " : ""}${packed.length}`;
      refuse(
        `the user data has ${size} bytes when gzipped, and the limit is ${limit}. ${this.largestFiles()}Send large files with RemoteFiles.`,
      );
    }
    if (document.known !== undefined) return text`${packed.toString("base64")}`;
    const smallest = (plain: Expression): Expression =>
      conditional(
        base64Fits(call("base64encode", plain), limit),
        call("base64encode", plain),
        call("base64gzip", plain),
      );
    return text`${letting(document.expression, smallest)}`;
  }

  private get document(): Text {
    return cloudConfig(this.set.entries, this.commands, this.settings);
  }

  private add(read: () => Entry): this {
    within("CloudInit", () => {
      const entry = read();
      const id = [entry.owner, entry.group].find((name) => /^\d+$/.test(name?.known ?? ""));
      if (id) {
        refuse(
          `${show(entry.path.sketch())} is to belong to ${id.known}, but cloud-init takes only names. Give a name.`,
        );
      }
      for (const { payload } of entry.files) this.bytes += payload.kind === "bytes" ? payload.size : 0;
      checkSize("the content", this.bytes, MAX_TEXT_BYTES);
    });
    return this;
  }

  private largestFiles(): string {
    const sizes = this.set.entries.flatMap((entry) =>
      entry.files.flatMap(({ relative, payload }) =>
        payload.kind === "bytes" ? [{ path: pathOf(entry, relative), size: payload.size }] : [],
      ),
    );
    const largest = sizes.sort((a, b) => b.size - a.size).slice(0, 3);
    return largest.length
      ? `The largest files: ${largest.map(({ path, size }) => `${path.sketch()} (${size} bytes)`).join(", ")}. `
      : "";
  }
}

/** Whether base64 stands for no more than `limit` bytes. */
export function base64Fits(base64: Expression, limit: number): Expression {
  return operator(call("length", call("replace", base64, "=", "")), "<=", Math.ceil((limit * 4) / 3));
}
