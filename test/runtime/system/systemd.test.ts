import { Content, RemoteCommand, ServiceState } from "cdktf-provision";
import { Guest } from "../../support/guest";
import { Members } from "../../support/members";
import { testWith } from "../../support/needs";
import { following, overOneLogin, service, textStaysText, UNWELL } from "../../support/services";

const SLEEPS = "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n";
const { STOPPED, MASKED } = ServiceState;

testWith("ssh", "the QEMU guest")(
  "systemd runs programs, reloads, stops and masks, and each of those is undone",
  async (lab) => {
    const guest = await overOneLogin(lab, await Guest.start(lab));
    // Generators, and the listeners on the bus, make each daemon-reload slow.
    await guest.sh(`rm /lib/systemd/system-generators/*; systemctl stop systemd-logind dbus.socket dbus 2>&1
      cd /lib/systemd/system
      printf '${SLEEPS}Also=tray.service\n' >printer.service
      for name in tray formal; do printf '${SLEEPS}' >$name.service; done
      echo Alias=nick.service >>formal.service
      systemctl enable --no-reload printer formal 2>&1; systemctl start printer formal`);
    const members = new Members(guest);
    // Like "active enabled".
    const states = async (units: string) =>
      (await guest.sh(`systemctl show -p ActiveState,UnitFileState --value ${units} | xargs`)).trim();

    const programs = async () => {
      await textStaysText(guest, members);
      const program = { command: ["sh", "-c", "echo no such port; exit 3"], environment: { SECRET: "other" } };
      expect(await members.fail(service("teller", { program }))).toMatch(/did not stay up.*no such port.*is undone/);
      expect(await states("teller")).toBe("active enabled");
      expect(await guest.sh("systemctl show teller; systemctl cat teller")).not.toContain("hunter2");
      expect(await guest.sh("cd /etc/systemd/system; stat -c %a teller.service.env; grep SECRET teller*.env")).toBe(
        '600\nSECRET="hunter2"\n',
      );
      await members.ask("remove", service("teller", { program }));
      expect(await guest.sh("find /etc/systemd -name 'teller*'; pgrep -u teller || :")).toBe("");
    };

    const reloads = async () => {
      await members.apply(following("web", "reloadOn", "1"));
      await members.fail((stack, host) => [
        ...following("web", "reloadOn", "2")(stack, host),
        new RemoteCommand(stack, "last", { host, inline: ["false"] }),
      ]);
      expect(await guest.sh("cat /srv/web.log")).toBe("start 1\nreload 2\nreload 1\n");
      expect(await members.fail(following("web", "reloadOn", "bad"))).toContain("did not survive its reload");
      expect([await states("web"), await guest.sh("tail -n 1 /srv/web.log")]).toEqual(["active enabled", "start 1\n"]);
    };

    const stops = async () => {
      const stopped = { state: STOPPED, enabled: false };
      expect(await members.fail(service("printer", { ...stopped, healthCheck: UNWELL }))).toContain("disabled printer");
      expect(await states("printer tray")).toBe("active enabled inactive enabled");
      expect(await members.ask("check", service("printer", stopped))).toEqual([
        "printer.service is enabled",
        "printer.service is running",
      ]);
      await members.apply(service("printer", stopped));
      expect(await states("printer")).toBe("inactive disabled");
      await members.apply(service("idle", { state: STOPPED, enabled: true, unit: Content.text(SLEEPS) }));
      expect(await states("idle")).toBe("inactive enabled");
    };

    const masks = async () => {
      await members.apply(service("nick", { state: MASKED }));
      expect(await guest.sh("systemctl start formal 2>&1 || :")).toContain("is masked");
      expect(await members.fail(service("nick", { healthCheck: UNWELL }))).toMatch(/unmasked.*starting formal/);
      expect(await states("formal")).toBe("inactive masked");
      await members.ask("remove", service("nick", { state: MASKED }));
      expect(await states("formal")).toBe("inactive enabled");
    };

    // One at a time: systemctl gives up while systemd is busy with the reloads of others.
    for (const scene of [stops, masks, programs, reloads]) await scene();
  },
  900_000,
);
