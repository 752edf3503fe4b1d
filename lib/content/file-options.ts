import type { Content } from "./content";

/** What files and folders have in common. */
export interface OwnershipOptions {
  /**
   * The owner on the host, as a name or a number.
   *
   * @default - the user who installs: the login user, or root with `sudo` and under cloud-init
   */
  readonly owner?: string;

  /**
   * The group on the host, as a name or a number.
   *
   * @default - the owner's primary group
   */
  readonly group?: string;

  /**
   * Commands to run only when this file, or a file in this folder, changed on the host. Equal lists run once.
   *
   * @default - none
   */
  readonly onChange?: readonly string[];
}

/** A file with more than its content. */
export interface FileOptions extends OwnershipOptions {
  /** What the file holds. */
  readonly content: Content;

  /**
   * Permissions of the file on the host, in octal.
   *
   * @default "0644", or "0755" for a local file that is executable
   */
  readonly mode?: string;
}

/** The file to make for each item of an iterator. Every field may use the iterator's tokens. */
export interface EachFileOptions extends FileOptions {
  /** The absolute path on the host. It must differ from item to item. */
  readonly path: string;
}

/** A local folder to copy with its subfolders and dotfiles. Symlinks in it are followed. */
export interface DirectoryOptions extends OwnershipOptions {
  /** The local folder. A relative path starts at the folder where synth runs. */
  readonly source: string;

  /**
   * What to leave out, in the patterns of a `.gitignore`.
   *
   * @default - nothing
   */
  readonly exclude?: readonly string[];

  /**
   * Permissions of every file in the folder, in octal.
   *
   * @default "0644", or "0755" for a local file that is executable
   */
  readonly mode?: string;
}

/** Files and folders by their absolute path on the host. */
export interface FileSetOptions {
  /**
   * Files by their absolute path on the host.
   *
   * @default - none
   */
  readonly files?: Readonly<Record<string, Content | FileOptions>>;

  /**
   * Local folders by their absolute path on the host.
   *
   * @default - none
   */
  readonly directories?: Readonly<Record<string, DirectoryOptions>>;
}
