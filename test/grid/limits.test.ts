import { readFileSync } from "node:fs";
import { Content, Edit, RemoteFiles, RemoteUser } from "cdktf-provision";
import { GridDeployment, GridImage, GridProvider, GridScheduler, GridVm } from "cdktf-provision/grid";
import { networkIn } from "../support/grid-stack";
import { testWith } from "../support/needs";
import { jsonOf, newStack, warningsOf } from "../support/synth";

testWith("ssh-keygen")("a step is warned of the files that a micro VM gets anew at each boot", async (lab) => {
  const key = await lab.newKey();
  const { stack, host: other } = newStack();
  const place = { network: networkIn(stack), node: 1 };
  const vm = { name: "vm", memory: 256, mycelium: true, ssh: {} };
  const disks = [{ size: 10, mountPoint: "/data" }];
  const hosts = {
    micro: new GridVm(stack, "micro", { ...place, ...vm }),
    deployed: new GridDeployment(stack, "deployed", { ...place, vms: [vm] }).host(),
    full: new GridVm(stack, "full", { ...place, ...vm, disks, image: GridImage.UBUNTU_22_04_FULL }),
    other,
  };
  for (const [name, host] of Object.entries(hosts)) {
    new RemoteFiles(stack, `${name}_set`, { host, edits: { "/etc/hosts": [Edit.line("10.1.2.3 db")] } })
      .addFile("/etc/resolv.conf", Content.text(""))
      .addFile("/etc/motd", Content.text(""));
  }
  for (const name of ["root", "app"]) {
    new RemoteUser(stack, name, { host: hosts.micro, name, authorizedKeys: [readFileSync(`${key}.pub`, "utf8")] });
  }
  expect(warningsOf(stack).map((warning) => warning.split(" anew at each boot")[0])).toEqual([
    'web/micro writes "/etc/hosts"',
    'web/micro writes "/etc/resolv.conf"',
    'web/deployed/vm_0 writes "/etc/hosts"',
    'web/deployed/vm_0 writes "/etc/resolv.conf"',
    'web/micro writes "/root/.ssh/authorized_keys"',
  ]);
});

test("a scheduler is refused with the build of the provider that cannot take its requests", () => {
  const synth = (version: string) => {
    const { stack } = newStack();
    new GridScheduler(stack, "nodes", { requests: [{ name: "a" }] });
    new GridProvider(stack, "grid", { version });
    return jsonOf(stack);
  };
  expect(() => synth("1.11.2-dev")).toThrow(/web\/nodes.*refuses a request's yggdrasil and wireguard/);
  expect(synth("1.11.3-dev").resource.grid_scheduler.nodes.requests).toMatchObject([{ yggdrasil: true }]);
});
