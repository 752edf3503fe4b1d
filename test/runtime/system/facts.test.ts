import { scriptSource } from "../../../lib/shell/scripts";
import { testWith } from "../../support/needs";
import { ThrowawayHost } from "../../support/throwaway-host";

const RELEASES = [
  ['VERSION_ID="12"\nVERSION_CODENAME=bookworm\nID=debian\n', "debian/debian/12/bookworm"],
  ['VERSION_ID="24.04"\nVERSION_CODENAME=noble\nID=ubuntu\nID_LIKE=debian\n', "debian/ubuntu/24.04/noble"],
  ['ID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.4"\nPLATFORM_ID="platform:el9"\n', "rhel/rocky/9.4/"],
  ['ID="amzn"\r\nID_LIKE="fedora"\r\nVERSION_ID="2023"', "rhel/amzn/2023/"],
  ['ID=fedora\nVERSION_ID=40\nVERSION_CODENAME=""\n', "rhel/fedora/40/"],
  ["ID=alpine\nVERSION_ID=3.20.3\n", "alpine/alpine/3.20.3/"],
  ["ID='nixos'\n", "nixos/nixos//"],
];

/** The start of a little-endian ELF file. */
function elf(bits: number, processor: number, flags = 0) {
  const header = Buffer.alloc(64);
  header.set([0x7f, ...Buffer.from("ELF"), bits / 32, 1, 1]);
  header.writeUInt16LE(processor, 18);
  header.writeUInt32LE(flags, 36);
  return header;
}

testWith("root", "Debian's packages", "setarch").across("shell")(
  "facts name the distribution, the programs' architecture and the init",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    await machine.sh('ln -s "$(readlink -f /bin/sh)" /opt/sh');
    machine.write("/run/facts.sh", scriptSource("kinds/system/facts.sh"));
    const facts = async (before = "") => {
      const lines = (await machine.sh(`${before} /opt/sh -e /run/facts.sh`)).trim().split("\n");
      return Object.fromEntries(lines.map((line) => line.split("=")));
    };
    await machine.sh("rm /etc/os-release");
    for (const [release, wanted] of RELEASES) {
      machine.write("/usr/lib/os-release", release);
      const { family, distribution, version, codename } = await facts();
      expect([family, distribution, version, codename].join("/")).toBe(wanted);
    }

    const native = (await machine.sh("dpkg --print-architecture")).trim();
    expect(await machine.sh("setarch linux32 uname -m")).not.toBe(await machine.sh("uname -m"));
    expect(await facts("OMP_NUM_THREADS=999 setarch linux32")).toMatchObject({
      architecture: native,
      processors: (await machine.sh("nproc")).trim(),
      init: "other",
    });
    const others = {
      arm64: elf(64, 183),
      i386: elf(32, 3),
      armhf: elf(32, 40, 0x5000400),
      armel: elf(32, 40, 0x5000200),
    };
    await machine.sh("rm /bin/sh");
    for (const [architecture, header] of Object.entries(others)) {
      machine.write("/bin/sh", header, 0o755);
      expect(await facts()).toMatchObject({ architecture });
    }

    expect((await facts("mkdir /run/openrc;")).init).toBe("openrc");
    const socket = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("/var/run/zinit.sock")';`;
    expect((await facts(socket)).init).toBe("zinit");
    expect((await facts("mkdir -p /run/systemd/system;")).init).toBe("systemd");
  },
);
