import { refuse, show } from "../../errors";
import { encoded, shellText, word } from "../../shell/quote";
import { type Text, text } from "../../terraform/text";
import { hostPath } from "../host-path";
import { attributesOf, type Entry } from "../entry";
import type { LinkOptions } from "../file-options";
import { differ, type Operation } from "./operation";

export function linkEntry(path: string, link: string | LinkOptions): Entry {
  const place = hostPath(path, "file");
  const options = typeof link === "object" && link !== null ? link : { target: link };
  const target = shellText(options.target, `the target of ${show(place.sketch())}`);
  if (target.known === "") refuse(`the target of ${show(place.sketch())} is empty. Give a path.`);
  const operations = [linkOperation("", target)];
  return { kind: "link", ...attributesOf(place, { onChange: options.onChange }), operations };
}

/** @param isKept - Whether it comes from `keepLinks`, so that the host lets nothing go through it. */
export function linkOperation(relative: string, target: Text, isKept = false): Operation {
  const marks = isKept ? ["kept"] : [];
  return {
    kind: "link",
    relative,
    occupies: "file",
    target,
    packedLink: target.known,
    claim: ["link", encoded(target).known ?? ""],
    contradicts: (other) => differ(target.known, other.packedLink),
    fields: (_, member) => [encoded(target), encoded(member), ...marks],
    fingerprint: () => ["link", encoded(target), ...marks],
    summary: () => text`link to ${target}`,
    atBoot: (at) => [text`mkdir -p "$(dirname ${word(at)})"`, text`ln -sfnT -- ${word(target)} ${word(at)}`],
  };
}
