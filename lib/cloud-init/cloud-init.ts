import type { ITerraformIterator } from "cdktf";
import { gzip } from "pako";
import type { Content } from "../content/content";
import { type Entry, pathOf } from "../content/entry";
import type {
  DirectoryOptions,
  EachFileOptions,
  FileOptions,
  FileSetOptions,
  LinkOptions,
  PermissionsOptions,
  RemovalOptions,
} from "../content/file-options";
import { FileSet } from "../content/file-set";
import { checkSize, MAX_TEXT_BYTES } from "../content/payload";
import { yamlLine } from "../content/structured";
import { withLinksFollowed } from "../content/operations/folder";
import { refuse, show, warn, within } from "../errors";
import { checkProps } from "../props/check";
import { commandWords } from "../shell/commands";
import { words } from "../shell/quote";
import type { Expression } from "../terraform/expression";
import { call, conditional, lazily, letting, operator } from "../terraform/functions";
import { type Text, text } from "../terraform/text";
import { cloudConfig, filesOf } from "./document";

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

  /**
   * Whether to write every file late: after users are made and packages are installed. It needs cloud-init 21.4.
   *
   * Root's files can come too early: one under `/home` makes that home root's, and a package may find its own file in
   * the way. Synth warns where that looks likely. Setting this or `gzipAtApply` later can change the user data, and so
   * replace the machine.
   *
   * @default - only a file with an owner is written late
   */
  readonly deferFiles?: boolean;

  /**
   * Whether Terraform may gzip a document that has tokens and is too large. Its gzip can change with its release, and
   * that replaces the machine. A document without tokens is gzipped at synth, and stays the same.
   *
   * @default true
   */
  readonly gzipAtApply?: boolean;
}

const UNFIT: Partial<Record<string, string>> = {
  edit: "edits",
  create: "edits",
  archive: "an archive",
  permissions: "recursive permissions",
};

const OWN_KEYS = { write_files: "files", runcmd: "commands", packages: "packages" };

/**
 * One `#cloud-config` document, for the user data of any cloud. It needs no SSH, and one object can serve many hosts.
 *
 * User data is not secret: it is stored in the state, and any process on the machine can read it.
 *
 * It works in this order, and from the fourth on, the first failure stops the rest:
 *
 * 1. Root's files.
 * 2. Users and packages.
 * 3. Other users' files, which needs cloud-init 21.4.
 * 4. Downloads, files with `ifMissing`, folders, links, removals and permissions.
 * 5. Each `onChange`, and then `commands`.
 *
 * It refuses `edits`, `purge`, `archive`, recursive `permissions`, a recursive `absent` with a token, an owner or a
 * group as a number, a URL with a login, and a private file without `mode`. A link in a `source` arrives as a copy.
 *
 * EC2 takes 16,384 bytes. A document that does not fit even gzipped fails the synth, which names the largest files. If
 * tokens decide the size, Terraform fails instead.
 *
 * @example
 * ```ts
 * const cloudInit = new CloudInit({ packages: ["nginx"], files: { "/etc/motd": Content.text("Welcome.\n") } });
 * ```
 */
export class CloudInit {
  private readonly set = new FileSet("CloudInit", (entry) => this.check(withLinksFollowed(entry)));
  private readonly commands?: Text;
  private readonly settings: Record<string, unknown>;
  private bytes = 0;

  public constructor(private readonly props: CloudInitProps = {}) {
    checkProps("CloudInit", "CloudInitProps", props);
    const { packages } = props;
    const config = props.config ?? {};
    this.commands = within("CloudInit", () => commandWords(props.commands, "commands"));
    this.settings = within("CloudInit", () => {
      for (const [key, prop] of Object.entries(OWN_KEYS)) {
        if (key in config) refuse(`config has ${key}. Use the prop ${prop}.`);
      }
      yamlLine(config, "config");
      return { ...config, ...(packages && words(packages, "packages").known !== "" && { packages }) };
    });
    this.set.addAll(props);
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
    this.set.addFile(path, file);
    return this;
  }

  /** Adds a folder at an absolute path. */
  public addDirectory(path: string, directory: DirectoryOptions): this {
    this.set.addDirectory(path, directory);
    return this;
  }

  /**
   * Adds a file for each item of a list or map that only Terraform knows.
   *
   * @param id - Tells this call from others.
   */
  public addEach(id: string, items: ITerraformIterator, file: EachFileOptions): this {
    this.set.addEach(id, items, file);
    return this;
  }

  /** Adds a symbolic link at an absolute path. It is made after the packages are installed. */
  public addLink(path: string, link: string | LinkOptions): this {
    this.set.addLink(path, link);
    return this;
  }

  /** Removes the file, link or folder at an absolute path, after the packages are installed. */
  public addAbsent(path: string, options?: RemovalOptions): this {
    this.set.addAbsent(path, options);
    return this;
  }

  /** Sets the mode and owner of the file or folder at an absolute path, after the packages are installed. */
  public addPermissions(path: string, options: PermissionsOptions): this {
    this.set.addPermissions(path, options);
    return this;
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
    if (this.props.gzipAtApply === false) {
      if (known.length <= limit) return text`${call("base64encode", document.expression)}`;
      refuse(
        `the user data has at least ${known.length} bytes, the limit is ${limit}, and gzipAtApply is false. Send large files with RemoteFiles.`,
      );
    }
    const smallest = (plain: Expression): Expression =>
      conditional(
        base64Fits(call("base64encode", plain), limit),
        call("base64encode", plain),
        call("base64gzip", plain),
      );
    return text`${letting(document.expression, smallest)}`;
  }

  private get document(): Text {
    return cloudConfig(
      this.set.entries.map(withLinksFollowed),
      this.commands,
      this.settings,
      Boolean(this.props.deferFiles),
    );
  }

  private check(entry: Entry): void {
    const path = show(entry.path.sketch());
    const unfit = entry.operations.find((operation) => !operation.atBoot);
    if (unfit) {
      refuse(
        `${path} has ${UNFIT[unfit.kind] ?? unfit.kind}, which a first boot cannot check, undo or repeat. Use RemoteFiles.`,
      );
    }
    for (const operation of entry.operations) {
      const { payload } = operation;
      this.bytes += payload?.kind === "bytes" ? payload.size : 0;
      checkSize("the content", this.bytes, MAX_TEXT_BYTES);
      if (payload?.kind === "fetched" && /^\w+:\/\/[^/]*@/.test(payload.url?.sketch() ?? "")) {
        refuse(`the URL of ${path} has a login, and any process can read user data. Use RemoteFiles.`);
      }
      if (payload?.kind === "fetched" && payload.hasHeaders) {
        refuse(`the download of ${path} has headers, and any process can read user data. Use RemoteFiles.`);
      }
      // What it refuses is refused now, and not at synth.
      operation.atBoot!(entry.path, entry);
    }
    // Its mode is in user data, so to close it unasked would replace machines.
    const exposed = filesOf(entry).find(({ isPrivate }) => isPrivate);
    if (exposed) {
      refuse(
        `${show(pathOf(entry, exposed.relative).sketch())} is private on this machine, and any process can read user data. Use RemoteFiles, or give a mode.`,
      );
    }
    const id = [entry.owner, entry.group].find((name) => /^\d+$/.test(name?.known ?? ""));
    if (id) refuse(`${path} is to belong to ${id.known}, but cloud-init takes only names. Give a name.`);
    if (filesOf(entry).length && !this.props.deferFiles) this.warnIfTooEarly(entry);
  }

  /** Which files a package ships is not known here, so its name in a path must do. */
  private warnIfTooEarly({ path, owner, group }: Entry): void {
    if ([owner, group].some((name) => name && name.known !== "root")) return;
    const parts = path.sketch().split("/");
    const rival = (Array.isArray(this.props.packages) ? (this.props.packages as string[]) : []).find((name) =>
      parts.includes(name.split("=")[0]),
    );
    const danger =
      parts[1] === "home"
        ? "users are made, so the home would be root's"
        : rival && `the package ${rival}, which may ship it too`;
    if (danger) {
      warn(
        "CloudInit",
        `${show(path.sketch())} is written before ${danger}. Set deferFiles: true, which replaces a machine that exists.`,
      );
    }
  }

  private largestFiles(): string {
    const sizes = this.set.entries.flatMap((entry) =>
      filesOf(entry).flatMap(({ relative, payload }) =>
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
