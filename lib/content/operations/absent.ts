import { refuse, show } from "../../errors";
import { word } from "../../shell/quote";
import { text } from "../../terraform/text";
import { hostPath } from "../host-path";
import { attributesOf, type Entry } from "../entry";
import type { RemovalOptions } from "../file-options";
import type { Operation } from "./operation";
import { checkReach } from "./purge";

const ABSENT: Operation = {
  kind: "absent",
  relative: "",
  occupies: "file",
  fields: () => [],
  fingerprint: () => ["absent"],
  summary: () => text`absent`,
  atBoot: (path) => [text`rm -f ${word(path)} 2>/dev/null || rmdir ${word(path)}`],
};

const ABSENT_TREE: Operation = {
  ...ABSENT,
  fields: () => ["tree"],
  fingerprint: () => ["absent", "tree"],
  summary: () => text`absent, recursive`,
  atBoot(path) {
    if (path.known === undefined) {
      refuse(`${show(path.sketch())} is recursive and has a token, which a first boot cannot check. Use RemoteFiles.`);
    }
    return [text`if [ -e ${word(path)} ] || [ -L ${word(path)} ]; then find ${word(path)} -xdev -depth -delete; fi`];
  },
};

export function absentEntry(path: string, { onChange, recursive }: RemovalOptions): Entry {
  const target = hostPath(path, "folder");
  if (recursive) checkReach("recursive", target);
  return { kind: "absent", ...attributesOf(target, { onChange }), operations: [recursive ? ABSENT_TREE : ABSENT] };
}
