import { refuse, show } from "../errors";
import { GridAddress } from "./grid-address";
import type { GridMachineOptions, GridVmOutputs } from "./workloads";

interface AddressKind {
  readonly output: keyof GridVmOutputs;
  readonly switchedOnBy: string;
  readonly whyEmpty: string;
}

const LIGHT_NODE =
  "The node is probably a light one, which drops it without an error. Choose another node, or use Mycelium.";

const KINDS: Record<GridAddress, AddressKind> = {
  [GridAddress.PUBLIC_IPV4]: {
    output: "publicIp",
    switchedOnBy: "publicIp",
    whyEmpty: `The VM got no public IPv4 address. ${LIGHT_NODE}`,
  },
  [GridAddress.PUBLIC_IPV6]: {
    output: "publicIp6",
    switchedOnBy: "publicIp6",
    whyEmpty: `The VM got no public IPv6 address. ${LIGHT_NODE}`,
  },
  [GridAddress.MYCELIUM]: {
    output: "myceliumIp",
    switchedOnBy: "mycelium",
    whyEmpty: "The VM got no Mycelium address. The network probably had no Mycelium key for its node.",
  },
  [GridAddress.PLANETARY]: {
    output: "planetaryIp",
    switchedOnBy: "planetary",
    whyEmpty: `The VM got no planetary address. ${LIGHT_NODE}`,
  },
  [GridAddress.WIREGUARD]: {
    output: "ip",
    switchedOnBy: "the network's addWgAccess",
    whyEmpty: "The VM has no address on its network. Its contract may have been cancelled.",
  },
};

/** @internal */
export function usesMycelium(vm: GridMachineOptions): boolean {
  return vm.mycelium ?? vm.myceliumIpSeed !== undefined;
}

/**
 * The address that steps use, unless the VM has none that can be reached.
 *
 * @internal
 */
export function chooseAddress(vm: GridMachineOptions, hasWireGuard: boolean | undefined): AddressKind | undefined {
  const enabled = {
    [GridAddress.PUBLIC_IPV4]: vm.publicIp,
    [GridAddress.PUBLIC_IPV6]: vm.publicIp6,
    [GridAddress.MYCELIUM]: usesMycelium(vm),
    [GridAddress.PLANETARY]: vm.planetary,
    [GridAddress.WIREGUARD]: hasWireGuard,
  };
  const chosen = vm.address ?? Object.values(GridAddress).find((address) => enabled[address]);
  if (chosen && !enabled[chosen]) {
    refuse(`address is ${show(chosen)}, which is not enabled. Set ${KINDS[chosen].switchedOnBy}: true.`);
  }
  return chosen && KINDS[chosen];
}
