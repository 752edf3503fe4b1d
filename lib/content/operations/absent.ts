import { word } from "../../shell/quote";
import { text } from "../../terraform/text";
import { hostPath } from "../host-path";
import { attributesOf, type Entry } from "../entry";
import type { ChangeOptions } from "../file-options";
import type { Operation } from "./operation";

const ABSENT: Operation = {
  kind: "absent",
  relative: "",
  occupies: "file",
  fields: () => [],
  fingerprint: () => ["absent"],
  summary: () => text`absent`,
  atBoot: (path) => [text`rm -f ${word(path)} 2>/dev/null || rmdir ${word(path)}`],
};

export function absentEntry(path: string, { onChange }: ChangeOptions): Entry {
  return { kind: "absent", ...attributesOf(hostPath(path, "folder"), { onChange }), operations: [ABSENT] };
}
