import { word } from "../../shell/quote";
import { text } from "../../terraform/text";
import { destination } from "../destination";
import { attributesOf, type Entry, type Operation } from "../entry";
import type { ChangeOptions } from "../file-options";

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
  return { kind: "absent", ...attributesOf(destination(path, "folder"), { onChange }), operations: [ABSENT] };
}
