import { type Text, text } from "../../terraform/text";
import type { FileContent } from "../payload";
import type { Source } from "./source";

/** Stands for content in a preview, which only compares it with what the host has. */
export function digestOnly(content: FileContent): { source: Source; digest: Text } {
  const [format, digest] =
    content.kind === "computed" ? ["base64", content.text.base64.digest] : ["bytes", text`${content.digest}`];
  return { source: { kind: "digest", fields: () => [format] }, digest };
}
