/** How the files of a set travel. Switching between the two changes no file and runs no command. */
export enum Delivery {
  /** One `null_resource` for each file or folder, and with the built-in client one connection. An edit sends only what changed. */
  PER_FILE = "per-file",

  /** The whole set over one connection. A file over 1 MiB is uploaded on its own, and only when it changes. */
  BUNDLE = "bundle",
}
