import type { Sshd } from "../../test/support/sshd";

export const heading = (text: string) => console.log(`\n== ${text}`);

/** The homes are temporary folders with long names, so each is shown as ~. */
export const printerFor =
  (...boxes: Sshd[]) =>
  (lines: string[]) =>
    console.log(boxes.reduce((text, box) => text.replaceAll(box.home, "~"), lines.join("\n")));

/** What the provisioners of the resources with that name have printed, without Terraform's prefix. */
export function linesOf(name: string, output: string) {
  const printed = new RegExp(`_${name}_\\w+ \\(local-exec\\): (?!local-exec)(.*)`, "g");
  return [...output.matchAll(printed)].map(([, line]) => line);
}
