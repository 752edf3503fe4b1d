import { Content, RemoteCommand, RemoteUser, ServiceState } from "cdktf-provision";
import { Members } from "../../support/members";
import { testWith } from "../../support/needs";
import { until } from "../../support/process";
import { following, service, textStaysText, UNWELL } from "../../support/services";
import { zinitHost } from "../../support/zinit";

const zinitTest = testWith("root", "Debian's packages");
const sleeps = (seconds: number, more = {}) => ({ command: ["sleep", `${seconds}`], ...more });

async function start(lab, services?) {
  const machine = await zinitHost(lab, services);
  const running = (name: string) =>
    machine.sh(`ps -o user=,args= -p "$(zinit status ${name} | sed -n 's/^pid: //p')" 2>/dev/null | xargs`);
  return { machine, members: new Members(machine), running: async (name: string) => (await running(name)).trim() };
}

zinitTest.across("shell")("a program gets its text as it was written, as its user", async (lab) => {
  const { machine, members } = await start(lab);
  await textStaysText(machine, members);
});

zinitTest("a program is started, changed, undone, repaired, stopped and removed", async (lab) => {
  const { machine, members, running } = await start(lab);
  const app = (props) => service("app", { program: sleeps(1002), ...props });
  expect(await members.ask("preview", app({}))).toEqual(["create /etc/zinit/app.yaml", "start app"]);
  await members.apply(app({ program: sleeps(1001) }));
  expect(await members.apply(app({}))).toContain("restarting app");
  expect([await members.apply(app({})), await running("app")]).toEqual(["app is running\n", "root sleep 1002"]);

  const crashing = { command: ["sh", "-c", "echo no such port >&2; exit 3"] };
  expect(await members.fail(app({ program: crashing, enabled: false }))).toMatch(
    /app did not stay up.*app: no such port.*put the old \/etc\/zinit\/app.yaml back.*The change is undone/,
  );
  expect([await running("app"), await members.ask("check", app({}))]).toEqual(["root sleep 1002", []]);

  await machine.sh("zinit stop app; chmod 644 /etc/zinit/app.yaml");
  expect(await members.ask("check", app({}))).toEqual(["/etc/zinit/app.yaml differs", "app is not running"]);
  await members.apply(app({ enabled: false }));
  expect([await running("app"), await machine.sh("cd /etc/zinit; find . -type f -printf '%p %m'")]).toEqual([
    "root sleep 1002",
    "./not-at-boot/app.yaml 600",
  ]);

  const stopped = app({ state: ServiceState.STOPPED, enabled: true });
  expect(await members.ask("preview", stopped)).toEqual(["enable app", "stop app"]);
  await members.apply(stopped);
  expect([await running("app"), machine.has("/etc/zinit/app.yaml")]).toEqual(["", true]);
  await members.ask("remove", stopped);
  expect(await machine.sh("find /etc/zinit -type f; zinit list | grep app || :")).toBe("");
});

zinitTest.quick.across("shell")(
  "a schedule is refused, and an unmanaged program has only its file kept",
  async (lab) => {
    const { machine, members, running } = await start(lab);
    const job = (seconds: number, props = {}) =>
      service("job", { program: sleeps(seconds), state: ServiceState.UNMANAGED, ...props });
    expect(await members.fail(service("job", { program: sleeps(1), schedule: "daily" }))).toContain(
      "the host runs zinit, which has no timers",
    );
    expect(await members.ask("preview", job(1006))).toEqual(["create /etc/zinit/not-at-boot/job.yaml"]);
    await members.apply(job(1006));
    expect(await running("job")).toBe("");

    await machine.sh("zinit monitor not-at-boot/job");
    await until(async () => (await running("job")) === "root sleep 1006", "the job");
    await members.apply(job(1007));
    expect(await members.fail(job(1008, { healthCheck: UNWELL }))).toContain("put the old");
    expect(await members.ask("check", job(1007))).toEqual([]);
    expect(await members.ask("check", job(1008))).toEqual(["/etc/zinit/not-at-boot/job.yaml differs"]);
    expect(await members.ask("remove", job(1007))).toContain("job is not stopped: it is unmanaged");
    expect([await running("job"), await machine.sh("find /etc/zinit -type f")]).toEqual(["root sleep 1006", ""]);
  },
);

zinitTest.soak("a service that was there is managed as it is, and what cannot work changes nothing", async (lab) => {
  const stubborn = `exec: sh -c 'trap "" TERM; sleep 1004 & wait'\n`;
  const { machine, members, running } = await start(lab, { found: "exec: sleep 1003\n", stubborn });
  const killing = members.apply(service("stubborn", { state: ServiceState.STOPPED }));
  expect(await members.apply(service("found"))).toBe("found is running\n");
  await members.fail(service("found", { state: ServiceState.STOPPED, healthCheck: UNWELL }));
  expect([await running("found"), machine.read("/etc/zinit/found.yaml")]).toEqual([
    "root sleep 1003",
    "exec: sleep 1003\n",
  ]);
  await members.ask("remove", service("found"));
  for (const [props, message] of [
    [{ program: { command: ["/no/such/program"] } }, "/no/such/program: not found"],
    [{ program: sleeps(1, { user: "nemo" }) }, 'the host has no user "nemo"'],
    [{ unit: Content.text("[Service]"), enabled: false }, "unit is for systemd. Give program"],
    [{ state: ServiceState.MASKED }, "zinit, which has no masks"],
    [{}, "has no /etc/zinit/new.yaml. Give program"],
  ] as const) {
    expect(await members.fail(service("new", props))).toContain(message);
  }
  expect(await killing).toContain("stubborn has not ended in 10 s, and is killed");
  expect(await machine.sh("ls /etc/zinit; pgrep -af '^sleep 100[34]' | cut -d ' ' -f 2-")).toBe(
    "found.yaml\nnot-at-boot\nsleep 1003\n",
  );
});

zinitTest.soak("after a failure in one transaction, a service runs on the old files", async (lab) => {
  const { machine, members, running } = await start(lab);
  const log = (name: string) =>
    machine
      .read(`/srv/${name}.log`)
      .replace(/(start bad\n)+/g, "crash\n")
      // It may start by itself between the undo of its config and its restart.
      .replace(/crash\n(start 1\n)+/, "crash\nstart 1\n")
      .trim()
      .split("\n");
  const thenFailing = (build) => (stack, host) => [
    ...build(stack, host),
    new RemoteCommand(stack, "last", { host, inline: ["false"] }),
  ];
  const restarted = async () => {
    await members.apply(following("a", "restartOn", "1"));
    expect(await members.fail(following("a", "restartOn", "bad"))).not.toContain("RemoteSequence");
    expect(await members.apply(following("a", "restartOn", "1"))).toContain("a is running");
    expect(log("a")).toEqual(["start 1", "crash", "start 1"]);
    await members.apply(following("a", "restartOn", "bad").only(0));
    expect(await members.fail(following("a", "restartOn", "bad").only(1))).toContain(
      "its change stays. Make both members of one RemoteSequence, and such a failure brings the old files and the running service back",
    );
  };
  const reloaded = async () => {
    await members.apply(following("b", "reloadOn", "1"));
    expect(await members.ask("preview", following("b", "reloadOn", "2"))).toContain("reload b");
    await members.apply(following("b", "reloadOn", "2"));
    await members.fail(thenFailing(following("b", "reloadOn", "3")));
    expect(log("b")).toEqual(["start 1", "reload 2", "reload 3", "reload 2"]);
    expect(await members.fail(following("b", "reloadOn", "bad"))).toContain("b did not survive its reload");
    expect([log("b").at(-1), await members.ask("preview", following("b", "reloadOn", "2"))]).toEqual(["start 2", []]);
  };
  const downBeforeItsTurn = async () => {
    await members.apply(following("c", "restartOn", "1"));
    expect(await members.fail(following("c", "restartOn", "bad", ["zinit stop c; sleep 1"]))).toContain("starting c ");
    expect(log("c")).toEqual(["start 1", "crash", "start 1"]);
  };
  const asANewUser = async () => {
    await members.apply(service("d", { program: sleeps(1005) }));
    await members
      .fail(
        thenFailing((stack, host) => [
          new RemoteUser(stack, "fresh", { host, name: "fresh", system: true }),
          service("d", { program: sleeps(1005, { user: "fresh" }) })(stack, host),
        ]),
      )
      .then((output) => expect(output).toContain("restarting d"));
    expect([await running("d"), await machine.sh("getent passwd fresh || :")]).toEqual(["root sleep 1005", ""]);
  };
  await Promise.all([restarted(), reloaded(), downBeforeItsTurn(), asANewUser()]);
});
