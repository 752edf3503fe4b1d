import { realDocker, REGISTRY } from "../support/docker";
import { Guest } from "../support/guest";
import { applicationTest } from "../support/needs";
import { addNeighbour } from "../support/neighbour";
import { Project } from "../support/project";

const PASSWORD = "c0ffee $HOME 'x'";

applicationTest(
  "the Compose example is installed, upgraded, saved from a bad image with the same tag, repaired, rebooted and removed",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { forApplications: true });
    const { publish } = await realDocker(guest);
    const project = new Project(lab).setVariables({
      ...{ ...guest.variables, packages: ["docker.io", "nftables"], registry: REGISTRY.server },
      ...{ registry_password: REGISTRY.password, store_password: PASSWORD },
    });
    const outputs: string[] = [];
    const apply = async (variables = {}) =>
      outputs[outputs.push((await project.setVariables(variables).apply()).output) - 1];
    const served = () =>
      guest.sh(
        "curl -fsS --retry 60 --retry-delay 2 --retry-all-errors localhost/version; cat /var/lib/docker/volumes/shop_data/_data/rows",
      );
    const PORTS = ["192.0.2.1:80", "192.0.2.1:9000"];
    let reaches = await addNeighbour(guest);

    for (const service of ["web", "store"]) await publish(`shop/${service}:live`, "1");
    await project.synthExample("compose");
    expect(await apply({ build: "1" })).toContain("a new login has confirmed");
    expect(await guest.sh(`docker exec shop-store-1 sh -c 'echo precious >/data/rows; echo "$PASSWORD"'`)).toBe(
      `${PASSWORD}\n`,
    );
    expect(await guest.sh("docker exec shop-web-1 wget -qO- store/version")).toBe("1\n");
    const store = await guest.sh(
      "docker inspect -f '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' shop-store-1",
    );
    expect(await reaches(...PORTS, `${store.trim()}:80`)).toEqual(["192.0.2.1:80"]);
    expect(await apply()).toMatch(/No changes(?![^]*Warning)/);

    for (const service of ["web", "store"]) await publish(`shop/${service}:live`, "2");
    await apply({ build: "2", office: ["192.0.2.2"] });
    expect([await served(), await reaches(...PORTS)]).toEqual(["2\nprecious\n", PORTS]);

    await publish("shop/web:live", "3", "is unhealthy");
    outputs.push(await project.setVariables({ build: "3", office: [] }).failToApply());
    expect(outputs.at(-1)).toMatch(
      /shop-web-1 is unhealthy.*shop: The change is undone.*firewall: The change is undone/,
    );
    expect([await served(), await reaches(...PORTS)]).toEqual(["2\nprecious\n", PORTS]);
    await apply({ build: "2" });

    await guest.sh("docker rm -f shop-web-1 shop-store-1");
    expect(await apply()).toContain("the container shop-store-1 is missing");
    expect(await served()).toBe("2\nprecious\n");

    await guest.reboot();
    reaches = await addNeighbour(guest);
    await guest.sh("curl -fsS --retry 60 --retry-delay 2 --retry-all-errors localhost:9000/version");
    expect([await served(), await reaches(...PORTS)]).toEqual(["2\nprecious\n", ["192.0.2.1:80"]]);
    expect(await apply()).toMatch(/No changes(?![^]*Warning)/);
    expect([...outputs, project.state].filter((each) => /c0ffee|\$word/.test(each))).toEqual([]);
    expect(
      await guest.sh(
        "find /home /tmp /etc /run -xdev -type f -perm -o=r -exec sudo -u nobody grep -ls c0ffee {} + || :",
      ),
    ).toBe("");

    await project.destroy();
    const left =
      "docker ps -aq; docker network ls -qf name=shop; nft list tables | grep cdktf; cat /var/lib/docker/volumes/shop_data/_data/rows";
    expect(await guest.sh(`set +e; ${left}`)).toBe("precious\n");
  },
  3_600_000,
);
