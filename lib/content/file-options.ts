import type { Edit } from "./operations/edit";
import type { Content } from "./content";

/** What everything in a set can have. */
export interface ChangeOptions {
  /**
   * Commands to run only when this path, or a file in this folder, changed on the host. Equal lists run once.
   *
   * They do not run for a file that is dropped. If they are owed, they move with the file to another set.
   *
   * @default - none
   */
  readonly onChange?: readonly string[];
}

/** What files and folders have in common. */
export interface OwnershipOptions extends ChangeOptions {
  /**
   * The owner on the host, as a name or a number.
   *
   * A new owner brings its own group, in place of the old owner's own, and costs the file setuid and setgid. For a
   * folder, `owner` and `group` apply to its files and the folders that the set creates. With `folderMode`, or without
   * `source`, they also apply to a folder that was there. Without `sudo`, another user's file is replaced only if you
   * give `owner`, and the set has no check or hook.
   *
   * @default - that of what is there; for something new, the login user, or root with `sudo` and under cloud-init
   */
  readonly owner?: string;

  /**
   * The group on the host, as a name or a number.
   *
   * @default - that of what is there; for something new, that of a setgid folder, or else the owner's primary group
   */
  readonly group?: string;
}

/** A file with more than its content. */
export interface FileOptions extends OwnershipOptions {
  /** What the file holds. */
  readonly content: Content;

  /**
   * Permissions of the file on the host, in octal.
   *
   * Without it, private content is closed also in a file that was there, and the output names it. A file in a `source`
   * is private too if only you can read its folder.
   *
   * @default - that of the file that is there, or "0644"; executable if the local file is, and closed to others if it is private or has a sensitive value
   */
  readonly mode?: string;

  /**
   * Whether to write the file only if nothing is there. What is there keeps its content, mode and owner.
   *
   * That is not drift. A file that has been deleted is written again.
   *
   * @default false
   */
  readonly ifMissing?: boolean;
}

/** The file to make for each item of an iterator. Every field may use the iterator's tokens. */
export interface EachFileOptions extends FileOptions {
  /** The absolute path on the host. It must differ from item to item. */
  readonly path: string;
}

/** A folder on the host, and what goes in it. */
export interface DirectoryOptions extends OwnershipOptions {
  /**
   * A local folder to copy, with its subfolders and dotfiles. Links that lead out of it are followed, unless you give
   * `keepLinks`. A relative path starts at the folder where synth runs.
   *
   * @default - the folder alone
   */
  readonly source?: string;

  /**
   * A tar or a zip to unpack into the folder, in place of `source`. Its owners and special bits are dropped.
   *
   * Its format is told from its bytes. It is refused if an entry has `..` or an absolute name, goes through a link, is
   * a device or a pipe, or is a path that a set gives in another way. So is a link that leads out, without `keepLinks`,
   * and a zip with a name that the host's `unzip` would garble. Leave such entries out with `exclude`, which sees the
   * names after `strip`.
   *
   * An entry keeps its mode, less the right for its group and others to write, and its owner can always read and write it.
   * `permissions` can change that. A hard link becomes a copy. An entry cannot be edited: exclude it, and give the
   * whole file. The work folder needs room for the unpacked archive whenever the set runs.
   *
   * @default - none
   */
  readonly archive?: Content;

  /**
   * How many leading folders to take off the name of each entry of `archive`. A leading `./` does not count.
   *
   * @default 0
   */
  readonly strip?: number;

  /**
   * Whether every link of `source` or `archive` arrives as it is written, also one that is absolute, leads nowhere or leads
   * out, as in a Python virtualenv. No set writes through such a link.
   *
   * Without it, a link in `source` that leads nowhere is refused, and one that stays inside arrives as a link. With it,
   * a path through such a link, or an edit of it, is refused, and `name/` in `exclude` does not match it. Turning it on
   * or off swaps copies and links, but a folder with other files in it gives way only under `purge`.
   *
   * @default - a link that leads out of `source` is followed, and one that leads out of `archive` is refused
   */
  readonly keepLinks?: boolean;

  /**
   * Permissions of the folder and its subfolders, in octal.
   *
   * @default - "0755" for a new folder, or "0700" if the local one is private
   */
  readonly folderMode?: string;

  /**
   * Whether to remove from the folder what the source lacks. What `exclude` names and what any set has are spared.
   *
   * It also spares pipes, sockets and devices, and the files of a `RemoteRepository`, `RemoteService`, `RemoteSysctl`
   * or `RemoteUser`. The first three are known only to a set that runs as root. The files of packages and commands are
   * not spared. It follows no link, crosses no mount, and enters no excluded folder. It refuses `/`, the system's top
   * folders and the login folder.
   *
   * @default false
   */
  readonly purge?: boolean;

  /**
   * What to leave out, in the patterns of a `.gitignore`.
   *
   * @default - nothing
   */
  readonly exclude?: readonly string[];

  /**
   * Permissions of every file in the folder, in octal.
   *
   * @default - as for a file; an archive's own, without the right for group and others to write
   */
  readonly mode?: string;
}

/** A symbolic link. */
export interface LinkOptions extends ChangeOptions {
  /** What it points to: an absolute path, or one that starts at the link's folder. It need not exist. */
  readonly target: string;
}

/** How far a removal goes. */
export interface RemovalOptions extends ChangeOptions {
  /**
   * Whether a folder goes with all that it holds. What `purge` spares stays.
   *
   * @default false
   */
  readonly recursive?: boolean;
}

/** Something that must not be there. */
export interface AbsentOptions extends RemovalOptions {
  /** The absolute path of a file, a link or a folder. The folder must be empty, unless `recursive` is set. */
  readonly path: string;
}

/** The mode and owner of a file or folder that is there. */
export interface PermissionsOptions extends ChangeOptions {
  /**
   * Permissions in octal. With `recursive`, those of the files.
   *
   * @default - as it is
   */
  readonly mode?: string;

  /**
   * With `recursive`, the permissions of the folders.
   *
   * @default - `mode`, and whoever may read a folder may enter it
   */
  readonly folderMode?: string;

  /**
   * The owner, as a name or a number.
   *
   * @default - as it is
   */
  readonly owner?: string;

  /**
   * The group, as a name or a number.
   *
   * @default - as it is
   */
  readonly group?: string;

  /**
   * Whether all that a folder holds gets them too. Links, mounts and what a set installs are spared.
   *
   * It spares and refuses what `purge` does, and what has permissions of its own. The output names a spared file that
   * differs. For a folder in the same set's `directories`, it covers all the files.
   *
   * @default false
   */
  readonly recursive?: boolean;
}

/** Changes to a part of a file. */
export interface EditsOptions extends ChangeOptions {
  /** The edits, in order. */
  readonly edits: readonly Edit[];

  /**
   * Whether a file that is missing is made, with the mode "0644", or "0600" if an edit is private or sensitive. It stays when the edits are dropped.
   *
   * @default false
   */
  readonly create?: boolean;
}

/** What a host should have, by absolute path. */
export interface FileSetOptions {
  /**
   * Files by their absolute path on the host.
   *
   * @default - none
   */
  readonly files?: Readonly<Record<string, Content | FileOptions>>;

  /**
   * Folders by their absolute path on the host.
   *
   * @default - none
   */
  readonly directories?: Readonly<Record<string, DirectoryOptions>>;

  /**
   * Symbolic links by their absolute path on the host, each with its target.
   *
   * A link that is in the way is replaced. A file or a folder is refused, unless the set made it, or it is a folder
   * that `purge` reaches.
   *
   * @default - none
   */
  readonly links?: Readonly<Record<string, string | LinkOptions>>;

  /**
   * Files, links and folders to remove, whoever made them.
   *
   * What it removes in a set's first apply is kept as a copy. If something in a folder is spared, the folder stays, and
   * the output names it.
   *
   * @default - none
   */
  readonly absent?: readonly (string | AbsentOptions)[];

  /**
   * Edits of files that something else provides, by their absolute path on the host.
   *
   * @default - none
   */
  readonly edits?: Readonly<Record<string, readonly Edit[] | EditsOptions>>;

  /**
   * Modes and owners of files and folders that are there, by their absolute path on the host.
   *
   * They are changed in place, and win over what the same set installs, edits or unpacks. A link is refused. So is what
   * another set installs, unless it has them already, and a file of root's with several hard links in a folder that
   * another user can change.
   *
   * As with `chown`, a new owner or group costs a file setuid, setgid and its capabilities. An undo does not bring
   * capabilities back. Nor does it give an owner, setuid or setgid back to a file that was changed while another user
   * could write to it, but it names that file. Over 1 MiB, or 1 GiB for a program, a file counts as changed only if its
   * size or time has.
   *
   * @default - none
   */
  readonly permissions?: Readonly<Record<string, PermissionsOptions>>;
}
