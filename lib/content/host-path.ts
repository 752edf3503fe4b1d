import { posix } from "node:path";
import { refuse, show } from "../errors";
import { shellText } from "../shell/quote";
import type { Text } from "../terraform/text";

/** A path on the host. What tokens add to it is checked there. */
export function hostPath(path: string, kind: "file" | "folder"): Text {
  const given = kind === "folder" && typeof path === "string" ? path.replace(/(?<=[^/])\/$/, "") : path;
  const result = shellText(given, "a destination");
  const shown = show(result.sketch());
  const sketch = result.sketch("/x").startsWith("/") ? result.sketch("x").replace(/^x/, "/x") : result.sketch();
  if (!sketch.startsWith("/")) {
    const example = posix.join("/home/deploy", sketch.replace(/^~[^/]*/, ""));
    refuse(`destination ${shown} is not absolute. Write the full path, such as ${show(example)}.`);
  }
  if (sketch === "/") refuse('destination "/" is the root folder. Name a path below it.');
  if (sketch.endsWith("/")) refuse(`destination ${shown} ends in a slash. Add the name of the file.`);
  if (/\/\.{0,2}(\/|$)/.test(sketch)) {
    refuse(
      `destination ${shown} has an empty, "." or ".." part. Write it as ${show(posix.normalize(result.sketch()))}.`,
    );
  }
  checkLength(sketch);
  return result;
}

export function checkLength(path: string): void {
  if (Buffer.byteLength(path) > 4000 || path.split("/").some((name) => Buffer.byteLength(name) > 255)) {
    refuse(`destination ${show(path)} is too long. A name can have 255 bytes, and a path 4,000.`);
  }
}

/** Finds paths that cannot both exist. */
export class OccupiedPaths {
  private readonly files = new Set<string>();
  private readonly folders = new Set<string>();

  public addFile(path: string): void {
    if (this.files.has(path)) refuse(`destination ${show(path)} is given twice. Keep one.`);
    if (this.folders.has(path)) refuse(`destination ${show(path)} is given as both a file and a folder. Rename one.`);
    this.addFolder(posix.dirname(path));
    this.files.add(path);
  }

  public addFolder(path: string): void {
    if (this.files.has(path)) refuse(`destination ${show(path)} is given as both a file and a folder. Rename one.`);
    if (this.folders.has(path) || path === "/") return;
    this.addFolder(posix.dirname(path));
    this.folders.add(path);
  }
}
