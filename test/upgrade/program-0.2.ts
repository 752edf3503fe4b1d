// A user's program from release 0.2, with each thing that it added. Like the fixtures made from it, it is never edited.
import { DataResource, TerraformVariable } from "cdktf";
import {
  CloudInit,
  Content,
  Delivery,
  Edit,
  RemoteCommand,
  RemoteFiles,
  RemotePackages,
  RemoteReboot,
  RemoteService,
  RemoteUser,
  RemoteValue,
  SshClient,
  SshHost,
} from "cdktf-provision";

const ssh = { client: SshClient.OPENSSH, user: "deploy", port: 22, privateKeyPath: "~/key" };

export const server =
  ({ emptied = false } = {}) =>
  (stack) => {
    const word = new TerraformVariable(stack, "word", { default: "word" }).stringValue;
    const host = new SshHost(stack, "box", { address: "127.0.0.1", ssh, removeOrphans: true });
    const sets = Object.values(Delivery).flatMap((delivery) => {
      if (emptied) return [];
      const folder = `/home/deploy/${delivery}`;
      return new RemoteFiles(stack, delivery, {
        host,
        delivery,
        showDiff: true,
        files: { [`${folder}/file`]: Content.text("text") },
        directories: { [`${folder}/data`]: { folderMode: "0750", purge: true, exclude: ["*.log"] } },
        links: { [`${folder}/link`]: "file", [`${folder}/computed`]: { target: word, onChange: ["true"] } },
        absent: [`${folder}/gone`],
        edits: {
          "/home/deploy/.profile": [
            Edit.block(delivery, Content.text(`: ${word}`)),
            Edit.line(": é", { replacing: "^: é" }),
          ],
        },
        healthCheck: { inline: ["true"] },
      });
    });
    const asRoot = { host, sudo: true };
    new RemotePackages(stack, "packages", { ...asRoot, install: ["dash"], remove: ["no-such-package"] });
    const user = new RemoteUser(stack, "user", {
      ...asRoot,
      name: "web",
      groups: ["app"],
      authorizedKeys: ["ssh-ed25519 AAAA"],
    });
    new RemoteCommand(stack, "command", {
      host,
      user: user.name,
      inline: ["true"],
      unless: ["false"],
      timeout: "1m",
      showDiff: true,
    });
    new RemoteValue(stack, "value", { host, inline: ["echo value"] });
    new RemoteValue(stack, "file", { host, path: "/etc/debian_version" });
    const fleet = new SshHost(stack, "fleet", { address: "127.0.0.1", count: 2, ssh });
    new RemoteCommand(stack, "rolling", { host: fleet, batchSize: 1, inline: ["true"] });
    return { asRoot, sets };
  };

/** These need systemd, so their state is recorded without running them. */
export const services = (stack) => {
  const { asRoot, sets } = server()(stack);
  new RemoteService(stack, "service", { ...asRoot, name: "app", unit: Content.text("[Service]"), restartOn: sets });
  new RemoteReboot(stack, "reboot", { ...asRoot, triggers: { set: sets[0].digest } });
  const cloudInit = new CloudInit({
    deferFiles: true,
    files: { "/a/file": Content.text("text") },
    directories: { "/a/data": { folderMode: "0750", owner: "app" } },
    links: { "/a/link": "file" },
    absent: ["/a/gone"],
  });
  new DataResource(stack, "user_data", { input: { text: cloudInit.userData } });
};
