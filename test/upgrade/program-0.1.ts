// A user's program from release 0.1, with each construct. Like the fixtures made from it, it is never edited: a later
// release adds a program and fixtures of its own.
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformIterator, TerraformVariable } from "cdktf";
import { CloudInit, Content, Delivery, LocalCommand, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { AwsHost } from "cdktf-provision/aws";
import { GridDeployment, GridNetwork, GridProvider, GridScheduler, GridVm } from "cdktf-provision/grid";
import type { Lab } from "../support/lab";

function content(stack, lab: Lab) {
  const token = new TerraformVariable(stack, "word", { default: "word", sensitive: true }).stringValue;
  const name = TerraformIterator.fromList(new TerraformVariable(stack, "names", { default: ["a", "b"] }).listValue);
  lab.write("site/sub/page", "page");
  lab.write("site/run", "#!/bin/sh\n", 0o755);
  const data = { text: "a: b\né", list: [1, true, null, "yes"], empty: {} };
  const fill = <T extends RemoteFiles | CloudInit>(set: T, folder: string) => {
    set.addFile(`${folder}/text`, {
      content: Content.text("text"),
      mode: "0600",
      owner: "deploy",
      onChange: ["echo changed >>log"],
    });
    set.addFile(`${folder}/json é`, Content.json(data));
    set.addFile(`${folder}/yaml`, Content.yaml(data));
    set.addFile(`${folder}/bytes`, Content.bytes(Uint8Array.of(0, 255)));
    set.addFile(`${folder}/large`, Content.text("A line of a large file.\n".repeat(50_000)));
    set.addDirectory(`${folder}/site`, { source: lab.path("site") });
    return set;
  };
  const compute = <T extends RemoteFiles | CloudInit>(set: T, folder: string) => {
    set.addFile(`${folder}/computed`, Content.yaml({ token, mixed: `é ${token}` }));
    set.addEach("each", name, {
      path: `${folder}/each-${name.key}`,
      content: Content.template(lab.write("t", "${name}"), { name: name.key }),
    });
    return set;
  };
  return { token, name, fill, compute };
}

export const ssh =
  (lab: Lab, hostProps, { emptied = false } = {}) =>
  (stack) => {
    const { token, name, fill, compute } = content(stack, lab);
    const host = new SshHost(stack, "box", hostProps);
    const sets = [Delivery.PER_FILE, Delivery.BUNDLE].map((delivery) => {
      const set = new RemoteFiles(stack, delivery, {
        host,
        delivery,
        validate: ["true"],
        afterFiles: ["echo after >>log"],
      });
      return emptied ? set : compute(fill(set, `/home/deploy/${delivery}`), `/home/deploy/${delivery}`);
    });
    const options = {
      arguments: ["a"],
      environment: { B: "b" },
      onDestroy: ["echo destroyed >>log"],
      workingDirectory: ".",
    };
    new RemoteCommand(stack, "command", {
      host,
      inline: [`echo ${token}`],
      triggers: { set: sets[0].digest },
      ...options,
    });
    new LocalCommand(stack, "local", { script: Content.text("true"), interpreter: ["sh"], onDestroy: ["true"] });
    for (const [id, repeat] of Object.entries({
      counted: { count: 2 },
      keyed: { forEach: TerraformIterator.fromList(["x", "y"]) },
    })) {
      const fleet = new SshHost(stack, id, { ...hostProps, ...repeat });
      const set = new RemoteFiles(fleet, "files", { host: fleet });
      set.addEach("each", name, {
        path: `/home/deploy/${id}/${fleet.key}-${name.key}`,
        content: Content.text(fleet.address),
      });
      new RemoteCommand(fleet, "leader", {
        host: fleet,
        onlyOn: id === "counted" ? 1 : "y",
        script: Content.text("true"),
      });
    }
  };

export const aws = (lab: Lab) => (stack) => {
  const { fill, compute } = content(stack, lab);
  new AwsProvider(stack, "aws");
  const machine = { ami: "ami-12c6146b", instanceType: "t3.micro" };
  const cloudInit = () =>
    new CloudInit({ packages: ["nginx"], commands: ["true"], config: { users: [{ name: "deploy" }] } });
  new AwsHost(stack, "gzipped", { ...machine, cloudInit: fill(cloudInit(), "/srv") });
  new AwsHost(stack, "computed", { ...machine, count: 1, cloudInit: compute(cloudInit(), "/srv") });
};

export const grid = () => (stack) => {
  new GridProvider(stack, "grid");
  const network = new GridNetwork(stack, "net", { name: "net", ipRange: "10.1.0.0/16" });
  const scheduler = new GridScheduler(stack, "scheduler", { requests: [{ name: "a" }] });
  const vm = { name: "vm", memory: 1024, mycelium: true, sshPublicKey: "ssh-ed25519 AAAA" };
  new GridVm(stack, "vm", { network, node: scheduler.nodeFor("a"), ...vm, disks: [{ size: 1, mountPoint: "/data" }] });
  new GridVm(stack, "fleet", { network, node: 1, ...vm, forEach: TerraformIterator.fromList(["x"]) });
  new GridDeployment(stack, "many", { network, node: 2, count: 1, vms: [vm] });
};
