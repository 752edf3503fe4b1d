// The rows of the table for the kinds that are one script. Docker, nftables and swap are stand-ins here.

import { readdirSync, readlinkSync, statSync } from "node:fs";
import type { TerraformStack } from "cdktf";
import {
  Content,
  type Host,
  RemoteCompose,
  RemoteFirewall,
  RemoteHostname,
  RemoteRelease,
  RemoteSwap,
} from "cdktf-provision";
import { tarOf } from "../support/archives";
import { dockerStandIn, REGISTRY } from "../support/docker";
import { addStandIns, openPorts } from "../support/stand-ins";
import type { ThrowawayHost } from "../support/throwaway-host";

export interface KindRow {
  add(stack: TerraformStack, host: Host, version: string): unknown;
  setUp?(host: ThrowawayHost): Promise<unknown>;
  /** The version that the machine is on, if all that the kind keeps agrees. Otherwise what it finds. */
  look(host: ThrowawayHost): string;
  /** Commands for what it keeps outside /srv, run in the folder of a saved state. */
  save?: string;
  restore?: string;
}

const VERSIONS = ["old", "new", "bad", "fixed"];
const numberOf = (version: string) => VERSIONS.indexOf(version) + 1;
const versionOf = (number: unknown) => VERSIONS[Number(number) - 1] ?? `(${number})`;
const agreed = (...found: string[]) => [...new Set(found)].join(" and ");
const textOf = (host: ThrowawayHost, path: string) => (host.has(path) ? host.read(path) : `(no ${path})`);

function keeping(paths: string, [save, restore] = [":", ":"]) {
  return {
    save: `tar -cPf kind.tar --ignore-failed-read ${paths}; ${save}`,
    restore: `rm -rf ${paths}; tar -xPf kind.tar; ${restore}`,
  };
}

export const KINDS = {
  release: {
    add(stack, host, version) {
      const archive = Content.bytes(tarOf({ name: "version", text: version }));
      const props = { root: "/srv/release", user: "app", shared: ["data"], keep: 1 };
      new RemoteRelease(stack, "own", {
        host,
        version,
        archive,
        build: ["cp version built", "test -d data/"],
        ...props,
      });
    },
    // The link is read by hand, since this process has another root.
    look(host) {
      const live = `/srv/release/${readlinkSync(host.path("/srv/release/current"))}`;
      return agreed(textOf(host, `${live}/version`), textOf(host, `${live}/built`));
    },
  },

  compose: {
    add(stack, host, version) {
      const file = Content.json({ services: { web: { image: `${REGISTRY.server}/web:${version}` } } });
      new RemoteCompose(stack, "own", { host, name: "shop", file, registries: [REGISTRY] });
    },
    async setUp(host) {
      const { publish } = await dockerStandIn(host);
      for (const version of VERSIONS) await publish(`web:${version}`, version);
      // Nothing changes in a stand-in while the step waits for it.
      host.write("/opt/test/sleep", '#!/bin/sh\n[ "$1" = 3 ] || exec /bin/sleep "$@"\n', 0o755);
    },
    look(host) {
      const { containers, images } = JSON.parse(host.read("/run/stand-ins/docker.json"));
      return images[containers["shop-web-1"]?.image]?.version ?? "(no container)";
    },
    ...keeping("/run/stand-ins"),
  },

  firewall: {
    add: (stack, host, version) => new RemoteFirewall(stack, "own", { host, allow: [{ port: numberOf(version) }] }),
    setUp: addStandIns,
    look(host) {
      const place = "/etc/cdktf-provision/firewall";
      const files = readdirSync(host.path(place)).filter((name) => name.endsWith(".rules"));
      const atBoot = files.map((name) => /dport (\d+)/.exec(host.read(`${place}/${name}`))?.[1]).join();
      return agreed(versionOf(openPorts(host)), versionOf(atBoot));
    },
    ...keeping("/run/stand-ins /run/cdktf-provision-firewall /etc/cdktf-provision"),
  },

  hostname: {
    add: (stack, host, version) => new RemoteHostname(stack, "own", { host, name: version }),
    // This process would read the kernel's name of its own machine.
    look: (host) =>
      agreed(
        host.read("/etc/hostname").trim(),
        ...[...host.read("/etc/hosts").matchAll(/(\w+) # cdktf/g)].map(([, name]) => name),
      ),
    ...keeping("/etc/hostname /etc/hosts /var/lib/cloud", ["hostname >name", "hostname -F name"]),
  },

  swap: {
    add: (stack, host, version) =>
      new RemoteSwap(stack, "own", { host, path: "/run/swap/file", sizeMb: numberOf(version) }),
    setUp: (host) => addStandIns(host).then(() => host.sh("chmod 755 /run; mkdir /run/swap")),
    look(host) {
      const inUse = host
        .read("/run/swaps")
        .match(/^\/\S+/gm)
        ?.join();
      return inUse === "/run/swap/file" ? versionOf(statSync(host.path(inUse)).size / 2 ** 20) : `(${inUse} in use)`;
    },
    ...keeping("/etc/fstab /run/swap", ["cat /run/swaps >swaps", "cat swaps >/run/swaps"]),
  },
} satisfies Record<string, KindRow>;
