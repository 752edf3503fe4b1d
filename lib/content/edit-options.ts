/** Where a line or a block goes. Each pattern is a POSIX extended expression. */
export interface EditPlaceOptions {
  /**
   * It belongs above the first line that matches this, and is added just there. Without such a line, it is appended.
   *
   * @default - at the end of the file
   */
  readonly before?: string;

  /**
   * It belongs below the first line that matches this, and is added just there. Without such a line, adding it fails.
   *
   * @default - at the end of the file
   */
  readonly after?: string;
}

/** Where a line goes. */
export interface EditLineOptions extends EditPlaceOptions {
  /**
   * A POSIX extended expression. The live line that matches it, or else the first comment, is replaced. Two live ones in a
   * section are refused. With `before` or `after`, only a line on that side counts.
   *
   * @default - the line is added, unless the file has it
   */
  readonly replacing?: string;
}

/** How a block is marked, and where it goes. */
export interface EditBlockOptions extends EditPlaceOptions {
  /**
   * What starts a comment in this file.
   *
   * @default "#"
   */
  readonly comment?: string;
}

/** What to look for. */
export interface EditMatchOptions {
  /** A POSIX extended expression, which sees one line at a time. */
  readonly matching: string;
}

/** What to look for, and what to put in its place. */
export interface EditReplaceOptions extends EditMatchOptions {
  /**
   * Literal text, without a line break. `&` means nothing, and a `\1` for a group is refused. It may be empty.
   */
  readonly by: string;
}

/** Where a setting is, and how it is written. */
export interface EditSettingOptions {
  /**
   * The name between the brackets of its section's header, in any case. A section that is missing is added.
   *
   * @default - the part of the file above the first header
   */
  readonly section?: string;

  /**
   * What stands between a key and its value. `" "` stands for any run of spaces and tabs.
   *
   * @default "="
   */
  readonly separator?: string;
}
