import { refuse, show } from "../../errors";
import { encoded, word } from "../../shell/quote";
import { Text, text } from "../../terraform/text";
import { attributesOf, type Entry, modeOf } from "../entry";
import type { PermissionsOptions } from "../file-options";
import { hostPath } from "../host-path";
import { differ, type Operation } from "./operation";
import { checkReach } from "./purge";

/** The mode and owner of what is there. */
export function permissionsEntry(path: string, options: PermissionsOptions): Entry {
  const target = hostPath(path, "folder");
  const name = `the permissions of ${show(target.sketch())}`;
  const [mode, folderMode] = (["mode", "folderMode"] as const).map((key) =>
    options[key] == null ? undefined : modeOf(options[key], key, target),
  );
  const attributes = attributesOf(target, options);
  if (!(mode ?? folderMode ?? attributes.owner ?? attributes.group)) {
    refuse(`${name} are empty. Give a mode, an owner or a group.`);
  }
  if (folderMode && !options.recursive) refuse(`${name} have folderMode, which is for recursive. Give mode.`);
  if (options.recursive) checkReach("recursive", target);
  const reach = options.recursive ? "tree" : "path";
  const fields = [reach, encoded(mode), encoded(folderMode)];
  const operation: Operation = {
    kind: "permissions",
    relative: "",
    claim: ["permissions", reach],
    // A tree spares what other sets install, and an edit keeps the mode and the owner.
    goesWith: ({ kind }) => kind === "edit" || (reach === "tree" && kind === "folder"),
    contradicts: (other) =>
      [1, 2].some((i) => differ(text`${fields[i]}`.known, text`${other.fields("", "")[i]}`.known)),
    fields: () => fields,
    fingerprint: () => ["permissions", ...fields],
    summary: () =>
      Text.join(["permissions", ...(mode ? [mode] : []), ...(options.recursive ? ["recursive"] : [])], " "),
    atBoot: options.recursive
      ? undefined
      : (at, { owner, group }) => [
          text`[ ! -L ${word(at)} ] || { echo ${word(text`permissions follow no link, and ${at} is one`)} >&2; exit 1; }`,
          ...((owner ?? group)
            ? [text`chown -h ${word(text`${owner ?? ""}${group ? text`:${group}` : ""}`)} ${word(at)}`]
            : []),
          ...(mode ? [text`chmod ${word(text`0${mode}`)} ${word(at)}`] : []),
        ],
  };
  return { kind: "permissions", ...attributes, operations: [operation] };
}
