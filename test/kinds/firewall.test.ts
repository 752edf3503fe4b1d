import { RemoteCommand, RemoteFirewall, RemoteSequence, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { Members } from "../support/members";
import { applicationTest, rootTest } from "../support/needs";
import { addNeighbour } from "../support/neighbour";
import { addStandIns, openPorts } from "../support/stand-ins";
import { setUpSudo } from "../support/sudo";

const wall =
  (allow: object[], props = {}, id = "wall") =>
  (stack, host) =>
    new RemoteFirewall(stack, id, { host, allow: allow as [], ...props });
const failing = { healthCheck: { inline: ["false"], timeout: "1ms" } };

applicationTest(
  "the table drops what is not allowed, adds up, goes back, follows sshd, outlasts a boot, and leaves other tables alone",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { forApplications: true });
    const members = new Members(guest);
    const listen = "for port in 80 443 8001; do busybox httpd -p $port -h /srv; done";
    await guest.sh(`${listen}; nft add table inet theirs`);
    let reaches = await addNeighbour(guest);
    const ALL = [22, 80, 443, 8001].flatMap((port) => [`192.0.2.1:${port}`, `[2001:db8::1]:${port}`]);
    const open = async () =>
      (await reaches(...ALL)).map((each) => each.replace(/^\[.*\]/, "6").replace("192.0.2.1", "4")).join(" ");
    const tables = () => guest.sh("nft list tables | xargs");

    await guest.sh("sed -i s/^ENABLED=no/ENABLED=yes/ /etc/ufw/ufw.conf");
    expect(await members.fail(wall([]))).toContain("ufw is active");
    await guest.sh("sed -i s/^ENABLED=yes/ENABLED=no/ /etc/ufw/ufw.conf");
    expect(await members.fail(wall([], failing))).toContain(
      "healthCheck failed with exit status 1. The change is undone.",
    );
    expect([await reaches(...ALL), await tables()]).toEqual([ALL, "table inet theirs\n"]);

    expect(await members.fail(wall([{ port: 22, from: ["192.0.2.0/24"] }]))).toContain("SSH listens there");
    const first = [
      { port: 443 },
      { port: 8000, toPort: 8009, from: ["192.0.2.0/24", "2001:db8:1::/48"] },
      { port: 80, protocol: "udp" },
    ];
    await members.apply(wall(first));
    expect(await open()).toBe("4:22 6:22 4:443 6:443 4:8001");
    expect(
      await guest.sh(
        "ip netns exec neighbour busybox ping -c 1 -W 5 192.0.2.1 >/dev/null; curl -so /dev/null 127.0.0.1:80; echo ok",
      ),
    ).toBe("ok\n");
    expect(await members.apply(wall(first))).toContain("as wanted");
    expect(await members.ask("preview", wall([...first.slice(1), { port: 80, from: [] }, { port: 81 }]))).toEqual([
      "open 81/tcp",
      "close 443/tcp",
    ]);
    expect(await members.fail(wall([{ port: 80 }], failing))).toContain(
      "healthCheck failed with exit status 1. The change is undone.",
    );
    expect([await open(), await members.ask("check", wall(first))]).toEqual(["4:22 6:22 4:443 6:443 4:8001", []]);

    const second = wall([{ port: 80, from: ["2001:db8::2"] }], {}, "second");
    expect(await members.apply(second)).toContain("more is allowed by web/wall");
    expect([await open(), await members.ask("check", wall(first))]).toEqual(["4:22 6:22 6:80 4:443 6:443 4:8001", []]);

    await guest.sh("nft insert rule inet cdktf_provision allowed accept");
    expect([await reaches(...ALL), await members.ask("check", second)]).toEqual([
      ALL,
      ["the table in force is not the one in its files"],
    ]);
    await members.apply(second);
    await members.ask("remove", wall(first));
    expect([await open(), await tables()]).toEqual([
      "4:22 6:22 6:80",
      "table inet theirs table inet cdktf_provision\n",
    ]);

    await guest.sh("printf 'Port 22\\nPort 2222\\n' >/etc/ssh/sshd_config.d/ports.conf; systemctl reload ssh; sleep 8");
    expect(await reaches("192.0.2.1:2222", "192.0.2.1:443")).toEqual(["192.0.2.1:2222"]);
    for (const verb of ["enable --now", "reload", "stop"]) {
      await guest.sh(`systemctl ${verb} nftables`);
      expect([verb, await reaches("192.0.2.1:22", "192.0.2.1:443")]).toEqual([verb, ["192.0.2.1:22"]]);
    }
    await guest.reboot();
    await guest.sh(listen);
    reaches = await addNeighbour(guest);
    expect([await open(), await members.ask("check", second)]).toEqual(["4:22 6:22 6:80", []]);

    await members.ask("remove", second);
    expect([await reaches(...ALL), await guest.sh("find /etc -name 'cdktf-provision*'")]).toEqual([ALL, ""]);
  },
  1_200_000,
);

rootTest.on({ client: "openssh" })(
  "on stand-ins, a change is confirmed unasked, and a step that leaves its sequence closes its ports unless it is the last",
  async (lab) => {
    const { machine, as, project } = await setUpSudo(lab);
    await addStandIns(machine);
    const apply = (walls: Record<string, number>) =>
      project.apply((stack) => {
        const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", as("deploy")), sudo: true });
        new RemoteCommand(stack, "other", { host, inline: ["true"] });
        for (const [id, port] of Object.entries(walls)) wall([{ port }], {}, id)(stack, host);
      });
    expect((await apply({ web: 443, database: 5432 })).output).toContain("a new login has confirmed the change");
    expect(openPorts(machine)).toBe("443 5432");
    await apply({ renamed: 80 });
    expect(openPorts(machine)).toBe("80");
    expect((await apply({})).output).toContain("the firewall stays as it is");
    expect(openPorts(machine)).toBe("80");
    await apply({ web: 443 });
    expect(openPorts(machine)).toBe("443");
  },
);
