import { type ITerraformIterator, Token } from "cdktf";
import type { Construct } from "constructs";
import type { Content } from "../content/content";
import type {
  DirectoryOptions,
  EachFileOptions,
  EditsOptions,
  FileOptions,
  LinkOptions,
  PermissionsOptions,
  RemovalOptions,
} from "../content/file-options";
import { FileSet } from "../content/file-set";
import type { Edit } from "../content/operations/edit";
import { refuse, within } from "../errors";
import { addMember } from "../runs/add-member";
import { Sequence, withSequenceDefaults } from "../runs/sequence";
import { warnOfBackgroundJobs } from "../shell/commands";
import { addDiff } from "../steps/diff";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import { inItsStack } from "../terraform/cross-stack";
import type { Expression } from "../terraform/expression";
import { after, lazily } from "../terraform/functions";
import { asProperty } from "../terraform/shown";
import { Delivery } from "./delivery";
import { Installation } from "./installation";
import type { RemoteFilesProps } from "./remote-files-props";

/**
 * A set of files, folders, links and edits on a host. They are installed together or not at all, and removed when they
 * are dropped from the set.
 *
 * Paths on the host may hold tokens. Local paths and `exclude` may not. Sets on one login are installed one at a time,
 * as are all that run as root.
 *
 * A replaced file has a new inode, so it loses its hard links, and its extended attributes other than the ACL. With
 * BusyBox it loses that too. A link at the destination is replaced, and one in a parent folder is followed. A
 * bind-mounted file cannot be replaced. The files of one run get one time, and `restorecon` runs on them where the host
 * has it. A missing parent folder is made with the mode `0755`. It belongs to the file's owner if the folder above it
 * does.
 *
 * A file can become a folder or a link in one apply, also on its way to another set. If its path comes from another
 * resource and the old set runs first, it is removed and then created. A folder that a set created goes when it is
 * empty and no set needs it. A set that is applied empty skips `validate` and its health check.
 *
 * Another state's set counts for as long as its content is on the machine, and the error names the record to remove.
 * Root sees the sets of every login, but believes only users who may use sudo. Another login sees its own and its
 * stack's. A set with the same stack name and construct path counts as this one's past, and causes only a warning.
 *
 * An undo keeps a copy of whatever was written to the set's paths during the change. In an edited file it takes back
 * only the set's edit, unless the two overlap. After a kill, what was written since stays in place, and the copy is of
 * the old file.
 *
 * @example
 * ```ts
 * new RemoteFiles(stack, "site", {
 *   host,
 *   sudo: true,
 *   files: { "/etc/nginx/sites-available/app": Content.file("app.conf") },
 *   links: { "/etc/nginx/sites-enabled/app": "../sites-available/app" },
 *   validate: ["nginx -t"],
 *   afterFiles: ["systemctl reload nginx"],
 * });
 * ```
 */
export class RemoteFiles extends RemoteStep {
  /** @internal */
  public readonly member: Member;
  private installation!: Installation;
  private readonly set: FileSet;

  public constructor(scope: Construct, id: string, props: RemoteFilesProps) {
    super(scope, id, "RemoteFilesProps", props);
    warnOfBackgroundJobs(this, props.afterFiles);
    if (Sequence.of(props.host)) props = within(this, () => asBundle(withSequenceDefaults(this, props)));
    const define = (member: Member): Installation => (this.installation = new Installation(this, props, member));
    this.member = within(this, () => addMember(this, props, Installation.kindOf(props), define));
    if (props.showDiff) addDiff(this, this.member.machines, this.member.step.last, () => this.installation.texts());
    this.set = new FileSet(this, (entry) => {
      this.installation.add(entry);
      warnOfBackgroundJobs(this, entry.given.onChange);
    });
    this.set.addAll(props);
  }

  /**
   * A digest of the paths, contents, modes and owners on this machine, for the `triggers` of a command. Whatever uses it
   * also waits until the files are installed.
   */
  public get digest(): string {
    return this.digestExpression().toString();
  }

  /** The digests of all the machines of a fleet, by index, for a step that is not on that fleet. */
  public get digests(): string[] {
    return Token.asList(this.member.machines.list(this.digestExpression()));
  }

  /** Adds a file at an absolute path. */
  public addFile(path: string, file: Content | FileOptions): this {
    this.set.addFile(path, file);
    return this;
  }

  /** Adds a folder at an absolute path. Without `purge`, files that the host has there already are left alone. */
  public addDirectory(path: string, directory: DirectoryOptions): this {
    this.set.addDirectory(path, directory);
    return this;
  }

  /**
   * Adds a file for each item of a list or map that only Terraform knows.
   *
   * With `Delivery.PER_FILE`, each item is a resource. The plan must then know the list, which may not be sensitive,
   * and its time grows faster than the list. Past about 100 items, use a bundle.
   *
   * @param id - Names the resource, so keep it the same.
   */
  public addEach(id: string, items: ITerraformIterator, file: EachFileOptions): this {
    this.set.addEach(id, items, file);
    return this;
  }

  /** Adds a symbolic link at an absolute path. */
  public addLink(path: string, link: string | LinkOptions): this {
    this.set.addLink(path, link);
    return this;
  }

  /** Removes the file, link or folder at an absolute path. */
  public addAbsent(path: string, options?: RemovalOptions): this {
    this.set.addAbsent(path, options);
    return this;
  }

  /** Sets the mode and owner of the file or folder at an absolute path. */
  public addPermissions(path: string, options: PermissionsOptions): this {
    this.set.addPermissions(path, options);
    return this;
  }

  /** Edits the file at an absolute path, which something else provides. */
  public addEdits(path: string, edits: readonly Edit[] | EditsOptions): this {
    this.set.addEdits(path, edits);
    return this;
  }

  private digestExpression(): Expression {
    const digest = after(
      this.fqn,
      lazily(() => this.installation.digest.expression),
    );
    return asProperty(this, "digest", inItsStack(this, "digest", this.member.target.repetition, digest));
  }
}

function asBundle(props: RemoteFilesProps): RemoteFilesProps {
  if (props.delivery === Delivery.PER_FILE) {
    refuse("delivery is PER_FILE, but the members of a sequence travel together, as a bundle. Remove delivery.");
  }
  return { ...props, delivery: Delivery.BUNDLE };
}
