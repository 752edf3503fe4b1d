import { Content, RemoteCommand, RemoteService, ServiceState } from "cdktf-provision";
import { Guest } from "../../support/guest";
import { Members } from "../../support/members";
import { testWith } from "../../support/needs";
import { until } from "../../support/process";
import { type Machine, overOneLogin, service, UNWELL } from "../../support/services";

const { STOPPED, UNMANAGED } = ServiceState;
const UNITS = "/etc/systemd/system";
const TIMER = "[Timer]\nOnCalendar=2099-01-01\n[Install]\nWantedBy=timers.target\n";
const [LATER, LATEST] = ["2098-01-01", "2098-02-02"];

/** It logs its start and its end, and lasts for as long as the test holds it. */
const JOB = `echo "start $2$MODE" >>/srv/$1.log; flock /srv/$1.hold true; echo end >>/srv/$1.log`;
const program = (name: string, MODE = "") => ({ command: ["sh", "/srv/job", name], environment: { MODE } });
const unit = (name: string, word: string) =>
  Content.text(`[Service]\nType=oneshot\nExecStart=/bin/sh /srv/job ${name} ${word}\n`);

function scenesOn(guest: Machine) {
  const members = new Members(guest);
  // Like "active enabled".
  const states = async (units: string) =>
    (await guest.sh(`systemctl show -p ActiveState,UnitFileState --value ${units} | xargs`)).trim();
  const log = async (name: string) => (await guest.sh(`cat /srv/${name}.log 2>/dev/null | xargs`)).trim();
  const traces = (name: string) =>
    guest.sh(`find /etc/systemd /run/systemd/system /var/lib/systemd -name '${name}.*' -o -name 'stamp-${name}.*'`);
  const calendar = (name: string) => guest.sh(`systemctl show -p TimersCalendar ${name}.timer`);
  const hold = (name: string) => guest.sh(`systemd-run -q -u hold-${name} flock /srv/${name}.hold sleep infinity`);
  const release = async (name: string) => {
    await guest.sh(`systemctl stop hold-${name}`);
    await until(async () => /^(inactive|failed)/.test(await states(name)), `the end of ${name}`, 60);
  };
  const begin = async (name: string) => {
    await hold(name);
    await guest.sh(`systemctl start --no-block ${name}`);
    await until(async () => /start \w$/.test(await log(name)), "the job", 60);
  };

  const life = async () => {
    const backup = (props = {}) => service("backup", { program: program("backup", "a"), schedule: LATER, ...props });
    expect(await members.fail(backup({ schedule: "dayly" }))).toContain('does not take the schedule "dayly"');
    expect(await members.fail(backup({ schedule: "2001-01-01" }))).toContain("never elapses");
    expect(await members.ask("preview", backup())).toEqual([
      `create ${UNITS}/backup.service`,
      `create ${UNITS}/backup.service.env`,
      `create ${UNITS}/backup.timer`,
      "enable backup.timer",
      "start backup.timer",
    ]);
    expect(await members.fail(backup({ healthCheck: UNWELL }))).toMatch(/starting backup.timer.*is undone/);
    expect([await traces("backup"), await states("backup.timer")]).toEqual(["", "inactive"]);

    await hold("backup");
    const healthCheck = { inline: ["true"], stableFor: "0s" };
    expect(await members.apply(backup({ schedule: "*:*:0/5", healthCheck }))).not.toContain("warning");
    await until(async () => (await log("backup")) === "start a", "the timer", 60);
    const changed = { program: { ...program("backup"), command: ["sh", "/srv/job", "backup", "b"] } };
    await members.apply(backup(changed));
    const failure = await members.fail((stack, host) => [
      backup({ schedule: LATEST })(stack, host),
      new RemoteCommand(stack, "last", { host, inline: ["false"] }),
    ]);
    expect(failure).toMatch(/installed \S+timer.*put the old \S+timer back.*put the old \S+service back/);
    expect(await calendar("backup")).toContain(LATER);
    expect(await members.ask("check", backup(changed))).toEqual([]);
    expect(await members.apply(backup(changed))).toBe("backup.timer is running\n");
    expect(await states("backup backup.timer")).toBe("activating static active enabled");
    await release("backup");
    expect(await log("backup")).toBe("start a end");

    // By this stamp, the new schedule has missed a run.
    await guest.sh("systemctl stop backup.timer; touch -d 2020-01-01 /var/lib/systemd/timers/stamp-backup.timer");
    expect(await members.ask("check", backup(changed))).toEqual(["backup.timer is not running"]);
    await guest.sh("systemctl start backup.timer");
    await members.apply(backup({ ...changed, schedule: "2021,2098-01-01" }));
    await members.apply(backup({ ...changed, schedule: "2021,2098-01-01", state: STOPPED }));
    expect([await log("backup"), await states("backup.timer")]).toEqual(["start a end", "inactive disabled"]);

    const renamed = (stack, host) =>
      new RemoteService(stack, "renamed", { host, name: "backup", ...changed, schedule: LATER });
    await members.apply(renamed);
    expect((await members.ask("remove", backup())).join()).toMatch(/backup.timer stays.*backup.service stays/);
    expect(await members.ask("check", renamed)).toEqual([]);
    await begin("backup");
    expect(await members.ask("remove", renamed)).toContain("backup.service is running, and is left to end");
    expect(await guest.sh("systemctl show -p TimeoutStartUSec --value backup")).toBe("infinity\n");
    await release("backup");
    expect([await log("backup"), await traces("backup")]).toEqual(["start a end start b end", ""]);
  };

  const daemons = async () => {
    const sync = (props = {}) => service("sync", { program: { command: ["sleep", "infinity"] }, ...props });
    await members.apply(sync());
    expect(await members.fail(sync({ schedule: LATER, healthCheck: UNWELL }))).toMatch(
      /stopping sync.service.*starting sync.timer.*starting sync.service again/,
    );
    expect(await states("sync sync.timer")).toBe("active enabled inactive");
    await members.apply(sync({ schedule: LATER }));
    expect(await states("sync sync.timer")).toBe("inactive static active enabled");
    expect(await members.fail(sync({ healthCheck: UNWELL }))).toMatch(/removed \S+timer.*starting sync.service/);
    expect(await states("sync sync.timer")).toBe("inactive static active enabled");
    await members.apply(sync());
    expect([await states("sync"), await traces("sync")]).toEqual([
      "active enabled",
      expect.not.stringMatching(/timer/),
    ]);
    await members.ask("remove", sync());
    expect([await states("sync"), await traces("sync")]).toEqual(["inactive", ""]);
  };

  const found = async () => {
    await guest.sh(`cd /lib/systemd/system
      for name in rotate tidy; do printf '[Service]\\nType=oneshot\\nExecStart=/bin/false\\n' >$name.service; done
      printf '[Service]\\nRemainAfterExit=yes\\nExecStart=/bin/true\\n' >stays.service
      printf '${TIMER}' | tee rotate.timer >${UNITS}/tidy.timer
      systemctl enable -q --now rotate.timer tidy.timer; systemctl start rotate 2>&1 || :`);
    const [rotate, tidy] = ["rotate", "tidy"].map((name) => service(name, { schedule: LATER }));
    expect(await members.fail(service("nemo", { schedule: LATER }))).toContain("the host has no unit nemo.service");
    expect(await members.fail(service("stays", { schedule: LATER }))).toContain("has RemainAfterExit=yes, so it stays");
    expect(await traces("stays")).toBe("");
    await members.apply(rotate);
    expect([await calendar("rotate"), await members.ask("check", rotate)]).toEqual([
      expect.stringContaining(LATER),
      [],
    ]);
    await members.ask("remove", rotate);
    expect(await calendar("rotate")).toContain("2099");
    expect(await states("rotate rotate.timer")).toBe("failed static active enabled");

    expect(await members.ask("preview", tidy)).toContain(`overwrite ${UNITS}/tidy.timer (not made by the library)`);
    await members.apply(tidy);
    expect((await members.ask("remove", tidy)).join()).toContain("tidy.timer stays");
    expect(await states("tidy.timer")).toBe("active enabled");
  };

  const unmanaged = async () => {
    const job = (word: string, props = {}) => service("job", { unit: unit("job", word), state: UNMANAGED, ...props });
    await hold("job");
    const startsIt = { inline: ["systemctl start --no-block job", "false"], timeout: "20s" };
    expect(await members.fail(job("a", { healthCheck: startsIt }))).toContain("is left to end");
    expect([await traces("job"), await log("job")]).toEqual(["/run/systemd/system/job.service\n", "start a"]);
    await members.apply(job("b"));
    expect(await members.fail(job("c", { healthCheck: UNWELL }))).toContain("put the old");
    expect(await members.ask("check", job("b"))).toEqual([]);
    expect(await members.ask("check", job("c"))).toEqual([`${UNITS}/job.service differs`]);
    await release("job");
    await members.ask("remove", job("b"));
    expect([await log("job"), await traces("job")]).toEqual(["start a end", ""]);
  };

  const twoStepsBecomeOne = async () => {
    const report = (props) => service("report", { unit: unit("report", "a"), ...props });
    const timer = service("report.timer", { unit: Content.text(TIMER) });
    await members.apply(report({ state: STOPPED }));
    await members.apply(timer);
    await begin("report");
    await members.apply(report({ schedule: LATER }));
    expect((await members.ask("remove", timer)).join()).toContain("report.timer stays, since web/report wants it");
    await members.apply(report({ state: UNMANAGED }));
    expect(await traces("report")).toBe(`${UNITS}/report.service\n`);
    await release("report");
    expect(await log("report")).toBe("start a end");
  };

  return { life, daemons, found, unmanaged, twoStepsBecomeOne };
}

testWith("ssh", "the QEMU guest")(
  "a timer starts a job, which outlasts each change, undo and removal",
  async (lab) => {
    const guest = await overOneLogin(lab, await Guest.start(lab));
    // Generators, and the listeners on the bus, make each daemon-reload slow.
    await guest.sh(`rm /lib/systemd/system-generators/*; systemctl stop systemd-logind dbus.socket dbus 2>&1
      rm ${UNITS}/timers.target ${UNITS}/timers.target.wants/*; systemctl daemon-reload
      echo '${JOB}' >/srv/job`);
    for (const scene of Object.values(scenesOn(guest))) await scene();
  },
  1_800_000,
);
