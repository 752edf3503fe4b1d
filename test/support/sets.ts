import { Content, RemoteFiles, type RemoteFilesProps, SshHost } from "cdktf-provision";
import type { Sshd } from "./sshd";

/** A set of text files, by their names in the login folder. */
export const textSet =
  (box: Sshd, files: Record<string, string | object>, props: Partial<RemoteFilesProps> = {}, host = {}) =>
  (stack) => {
    const entries = Object.entries(files).map(([name, file]) => [
      box.path(name),
      typeof file === "string" ? Content.text(file) : file,
    ]);
    return new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", { ...box.props, ...host }),
      delivery: box.lab.delivery,
      files: Object.fromEntries(entries),
      afterFiles: ["echo after >>log"],
      ...props,
    });
  };

export const watched = (text: string, more = {}) => ({
  content: Content.text(text),
  onChange: ["echo changed >>log"],
  ...more,
});
