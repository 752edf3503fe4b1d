/** How the files of a set travel. Switching between the two changes no file and runs no command. */
export enum Delivery {
  /** One `null_resource` and one connection for each file or folder. An edit sends only what changed. */
  PER_FILE = "per-file",

  /** The whole set over one connection. A file over 1 MiB is uploaded on its own, and only when it changes. */
  BUNDLE = "bundle",
}
