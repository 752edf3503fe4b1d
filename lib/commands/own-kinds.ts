import { Content } from "../content/content";
import { base64Of, checkSize, MAX_TEXT_BYTES } from "../content/payload";
import { refuse, show } from "../errors";
import type { Piece } from "../terraform/text";

// What a `RemoteResource` and a `RemoteKind` are both given.

export function checkLock(lock: string | undefined): string | undefined {
  if (lock == null || /^[A-Za-z][\w-]{0,63}$/.test(lock)) return lock;
  return refuse(`lock ${show(lock)} is not a plain name. Use letters, digits, _ and -, with a letter first.`);
}

/** Those that are given, in the order of their names. Each name becomes that of a file. */
export function byName<Value>(prop: string, all: Readonly<Record<string, Value>> | undefined): [string, Value][] {
  return Object.keys(all ?? {})
    .sort()
    .map((name) => {
      if (!/^\w[\w.-]{0,99}$/.test(name)) {
        refuse(`${prop} has the name ${show(name)}. Use letters, digits, _, . and -.`);
      }
      return [name, all![name]];
    });
}

/** Each file's name, and its base64. */
export function filesOf(files: Readonly<Record<string, Content>> | undefined): [string, Piece][] {
  return byName("files", files).map(([name, content]) => {
    const payload = Content.load(content, `files.${name}`);
    if (payload.kind === "bytes") checkSize(`files.${name}`, payload.size, MAX_TEXT_BYTES);
    return [name, base64Of(payload)];
  });
}
