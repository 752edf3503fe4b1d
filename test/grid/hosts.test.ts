import { RemoteCommand } from "cdktf-provision";
import { GridAddress, GridDeployment } from "cdktf-provision/grid";
import { networkIn, standIn } from "../support/grid-stack";
import { testWith } from "../support/needs";
import { Sshd } from "../support/sshd";

testWith("terraform", "sshd").quick(
  "each VM of a deployment is a host: masks are stripped, and an empty address names its cause",
  async (lab) => {
    const box = await Sshd.start(lab);
    const build = (address: GridAddress) => (stack) => {
      const vms = [
        { name: "other", memory: 256 },
        { name: "web", memory: 256, planetary: true, publicIp: true, address, ssh: box.ssh },
      ];
      const host = new GridDeployment(stack, "many", { network: networkIn(stack), node: 1, vms }).host("web");
      new RemoteCommand(stack, "hello", { host, inline: [`echo ${host.address} >>log`] });
    };
    const project = standIn(lab, { addresses: { planetary_ip: "" } });
    expect(await project.failToApply(build(GridAddress.PLANETARY))).toContain(
      "the address is empty. The VM got no planetary address. The node is probably a light one",
    );
    await project.apply(build(GridAddress.PUBLIC_IPV4));
    expect(box.takeLog()).toEqual(["127.0.0.1"]);
  },
);
