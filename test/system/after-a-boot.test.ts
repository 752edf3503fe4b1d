import { Content, RemoteFiles, RemoteMount, RemoteSysctl, ServiceState, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { Members } from "../support/members";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";
import { service } from "../support/services";

// What a step leaves must hold after the next boot too.

const SLEEPS = "[Service]\nExecStart=/bin/sleep infinity\n";
const INIT_SCRIPT = `#!/bin/sh
### BEGIN INIT INFO
# Provides: legacy
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
case $1 in
start) start-stop-daemon -S -b -m -p /run/legacy.pid -x /bin/sleep -- infinity ;;
stop) start-stop-daemon -K -o -p /run/legacy.pid ;;
status) start-stop-daemon -T -p /run/legacy.pid ;;
esac`;

guestTest(
  "a service that is missing, cannot start at boot, changes its target or has lost its daemon",
  async (lab) => {
    const guest = await Guest.start(lab);
    const members = new Members(guest);
    expect(await members.fail(service("ngnix", { state: ServiceState.STOPPED }))).toContain(
      "the host has no service ngnix",
    );
    expect(await members.fail(service("static", { unit: Content.text(SLEEPS), enabled: true }))).toContain(
      "will not start at boot",
    );

    const wantedBy = (target: string, more = {}) =>
      service("app", { unit: Content.text(`${SLEEPS}[Install]\nWantedBy=${target}.target\n`), ...more });
    const links = () => guest.sh("cd /etc/systemd/system; echo */app.service");
    await members.apply(wantedBy("multi-user"));
    await members.fail(wantedBy("graphical", { healthCheck: { inline: ["false"], timeout: "1ms" } }));
    expect(await links()).toBe("multi-user.target.wants/app.service\n");
    await members.apply(wantedBy("graphical"));
    expect(await links()).toBe("graphical.target.wants/app.service\n");

    await guest.sh(
      `cat >/etc/init.d/legacy <<'END'\n${INIT_SCRIPT}\nEND\nchmod +x /etc/init.d/legacy; systemctl daemon-reload`,
    );
    expect(await members.apply(service("legacy"))).not.toContain("warning");
    expect(await guest.sh("kill $(cat /run/legacy.pid); systemctl show -P SubState legacy")).toBe("exited\n");
    await members.apply(service("legacy"));
    expect(await guest.sh("ps -o comm= -p $(cat /run/legacy.pid)")).toBe("sleep\n");
  },
  900_000,
);

guestTest(
  "a disk that reads as noise is formatted by its serial, and after a boot without it nothing can write in its place",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { disks: ["16M"], fstab: true, serial: "vol0123" });
    const members = new Members(guest);
    // A stand-in for SELinux's program.
    await guest.sh(`yes | head -c 16M >/dev/vdb; modprobe nf_conntrack
      printf '#!/bin/sh\\necho "$*" >>/labelled\\n' >/usr/sbin/restorecon; chmod +x /usr/sbin/restorecon`);
    const data =
      (props = {}) =>
      (stack, host) =>
        new RemoteMount(stack, "data", {
          host,
          device: "/dev/vdb",
          path: "/data",
          type: "ext4",
          format: true,
          ...props,
        });
    expect(await members.fail(data())).toContain('give its serial as blankSerial: "vol0123"');
    await members.fail(data({ blankSerial: "vol-4567" }));
    await members.apply(data({ blankSerial: "vol-0123" }));
    expect(await guest.sh("touch /data/file; cat /labelled")).toContain("-R /data\n");
    await guest.sh("sed -i s/nofail/commit=60,nofail/ /etc/fstab; mount -o remount /data");
    expect(await members.apply(data({ blankSerial: "vol-0123" }))).toContain("commit=60 is gone from /etc/fstab");

    const settings = { "net.netfilter.nf_conntrack_max": "77777" };
    await new Project(lab).apply(
      (stack) =>
        new RemoteSysctl(stack, "kernel", { host: new SshHost(stack, "box", guest.props), sudo: true, settings }),
    );
    await guest.sh("umount /data; yes | head -c 16M >/dev/vdb; sync");
    expect(await members.fail(data({ blankSerial: "vol-0123" }))).toContain("is not formatted");
    await guest.sh("sync");
    await guest.cutPower();
    await guest.powerOn();
    expect(await guest.sh("sysctl -n net.netfilter.nf_conntrack_max; touch /data/file 2>&1 || :")).toMatch(
      /^77777\n.*Operation not permitted/,
    );
  },
  900_000,
);

/** Like Ubuntu's, it has the socket listen on the port that sshd's configuration names. */
const GENERATOR = `#!/bin/sh
mkdir -p $1/ssh.socket.d
printf '[Socket]\\nListenStream=\\nListenStream=%s\\n' $(sed -n 's/^Port //p' /etc/ssh/sshd_config.d/port.conf) >$1/ssh.socket.d/port.conf`;

guestTest(
  "where systemd listens for sshd, a login is tried against the port that a boot would give",
  async (lab) => {
    const guest = await Guest.start(lab);
    await guest.sh(`mkdir -p /etc/systemd/system-generators; cd /etc/systemd/system-generators
      cat >port <<'END'\n${GENERATOR}\nEND\nchmod +x port; echo Port 22 >/etc/ssh/sshd_config.d/port.conf
      systemctl disable --now ssh.service; systemctl enable --now ssh.socket`);
    const failure = await new Project(lab).failToApply((stack) => {
      const files = { "/etc/ssh/sshd_config.d/port.conf": Content.text("Port 2222\n") };
      new RemoteFiles(stack, "port", {
        host: new SshHost(stack, "box", guest.props),
        sudo: true,
        confirmLogin: { timeout: "15s" },
        files,
      });
    });
    expect(failure).toContain("no new login succeeded");
    expect(await guest.sh("systemctl show -P Listen ssh.socket")).toMatch(/:22 /);
  },
  900_000,
);
