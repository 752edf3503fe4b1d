import { Content, RemoteService, ServiceState } from "cdktf-provision";
import { declareLacks } from "../../lib/system/needs";
import { jsonOf, newStack, warningsOf } from "../support/synth";

const { MASKED, STOPPED, UNMANAGED } = ServiceState;
const program = { command: ["a"] };

function warningsFor(props) {
  const { stack, host } = newStack();
  new RemoteService(stack, "app", { host, name: "app", ...props });
  return warningsOf(stack);
}

test.each([
  ['state is "restarted". Use one of', { state: "restarted" }],
  ["ensure is not a prop. Write state", { ensure: "stopped" }],
  ["enable is not a prop. Write enabled", { enable: false }],
  ["unit and program are both given", { unit: Content.text("[Unit]"), program: { command: ["a"] } }],
  ["a masked service cannot start at boot", { state: ServiceState.MASKED, enabled: true }],
  ["a mask takes the place of the service's program", { state: ServiceState.MASKED, program: { command: ["a"] } }],
  ['name "a.timer" is not that of a service', { name: "a.timer", program: { command: ["a"] } }],
  ["program.command is undefined", { program: {} }],
  ["program.command is empty", { program: { command: [] } }],
  ['program.command[0] "./a" is not a program', { program: { command: ["./a"] } }],
  ['program.command[0] "a --port 80" is not a program', { program: { command: ["a --port 80"] } }],
  ['program.user "a b" is not a name', { program: { command: ["a"], user: "a b" } }],
  ['program.workingDirectory "~/a" is not', { program: { command: ["a"], workingDirectory: "~/a" } }],
  ['program.environment has the name "A-B"', { program: { command: ["a"], environment: { "A-B": "c" } } }],
  ["program is larger than 100 kB", { program: { command: ["a", "b".repeat(100_000)] } }],
  ["the text of unit is empty", { unit: Content.text("") }],
  ["the text of unit is empty", { unit: Content.text("\ufeff\r\n") }],
  ['name "getty@" is a template', { name: "getty@" }],
  ['schedule "30 2 * * *" is written for cron. Write it for systemd', { schedule: "30 2 * * *" }],
  ['schedule "*/5 9-17 * jan mon-fri" is written for cron', { schedule: "*/5 9-17 * jan mon-fri" }],
  ['schedule "@daily" is written for cron', { schedule: "@daily" }],
  ['schedule "daily\\nUnit=a" has a control character. Write it like', { schedule: "daily\nUnit=a" }],
  ["schedule is empty", { schedule: "" }],
  [
    'name "a.timer" is not that of a service, which is what schedule starts. Write "a"',
    { name: "a.timer", schedule: "daily" },
  ],
  ["with schedule, state is that of the timer, and cannot be MASKED", { schedule: "daily", state: MASKED }],
  ["with schedule, state is that of the timer, and cannot be UNMANAGED", { schedule: "daily", state: UNMANAGED }],
  ["UNMANAGED keeps only a service's files, and there are none. Give unit or program", { state: UNMANAGED }],
  ["UNMANAGED leaves alone whether a service starts at boot", { state: UNMANAGED, program, enabled: false }],
])("a service is refused: %s", (message, props) => {
  expect(() => warningsFor(props)).toThrow(`web/app: ${message}`);
});

test("props that ask for what happens anyway change no trigger", () => {
  const triggersFor = (props) => {
    const { stack, host } = newStack();
    new RemoteService(stack, "app", { host, name: "app", ...props });
    return JSON.stringify(jsonOf(stack)).match(/settings\W+[0-9a-f]{64}/)![0];
  };
  expect(triggersFor({ state: "running", enabled: true, reloadOn: [] })).toBe(triggersFor({}));
  expect(triggersFor({ state: "stopped", enabled: false })).not.toBe(triggersFor({}));
});

test.each([
  ['the state of "app.service"', { state: ServiceState.STOPPED }],
  ['the text of the unit "app.service"', { program, schedule: "daily" }],
  ['the state of "app.service"', { schedule: "daily" }],
  ['whether to enable "app.service"', { enabled: false }],
  ['the text of the unit "app.service"', { program: { command: ["b"] } }],
])("two steps cannot disagree on %s", (subject, props) => {
  const { stack, host } = newStack();
  new RemoteService(stack, "one", { host, name: "app", program: { command: ["a"] } });
  new RemoteService(stack, "same", { host, name: "app.service", program: { command: ["a"] } });
  expect(() => new RemoteService(stack, "other", { host, name: "app", ...props })).toThrow(`disagrees on ${subject}`);
});

test("a unit that nothing starts at boot gets a warning", () => {
  const service = "[Service]\nExecStart=/bin/app\n[Install]\n";
  expect(warningsFor({ unit: Content.text(`${service}#WantedBy=a.target`) })).toEqual([
    expect.stringContaining("no [Install] with WantedBy="),
  ]);
  expect(warningsFor({ unit: Content.text(`${service}WantedBy=a.target`) })).toEqual([]);
  expect(warningsFor({ unit: Content.text(service), enabled: false })).toEqual([]);
});

test.each(["daily", "*:0/15", "Mon..Fri *-*-* 02:30:00 Europe/Berlin", "*-*-1,15 4:00 UTC", "@4102444800"])(
  "the schedule %s is left to the host",
  (schedule) => expect(warningsFor({ program, schedule })).toEqual([]),
);

test.each([
  ["restartOn", { schedule: "daily" }],
  ["reloadOn", { state: UNMANAGED }],
])("a job cannot have %s", (prop, props) => {
  const { stack, host } = newStack();
  const other = new RemoteService(stack, "other", { host, name: "other" });
  expect(() => new RemoteService(stack, "app", { host, name: "app", program, ...props, [prop]: [other] })).toThrow(
    `is never restarted or reloaded. Write dependsOn in place of ${prop}.`,
  );
});

test.each([
  ['the text of the unit "app.timer"', { schedule: "weekly" }],
  ['the state of "app.timer"', { name: "app.timer", state: STOPPED }],
  ['the state of "app.service"', { state: STOPPED }],
])("no step can disagree with a schedule on %s", (subject, props) => {
  const { stack, host } = newStack();
  new RemoteService(stack, "one", { host, name: "app", program, schedule: "daily" });
  new RemoteService(stack, "files", { host, name: "app", program, state: UNMANAGED });
  expect(() => new RemoteService(stack, "other", { host, name: "app", ...props })).toThrow(`disagrees on ${subject}`);
});

test("a schedule is refused where the host is known to lack systemd", () => {
  const { stack, host } = newStack();
  declareLacks(host, (need) => (need === "systemd" ? "its image lacks." : undefined));
  new RemoteService(stack, "job", { host, name: "job", program, state: UNMANAGED });
  expect(() => new RemoteService(stack, "app", { host, name: "app", program, schedule: "daily" })).toThrow(
    "web/app: this needs systemd, which its image lacks.",
  );
});

test("a job's unit needs no [Install], and is refused if a timer could start it only once", () => {
  const oneshot = "[Service]\nType=oneshot\nExecStart=/bin/app\n";
  expect(warningsFor({ unit: Content.text(oneshot), schedule: "daily" })).toEqual([]);
  expect(warningsFor({ unit: Content.text(oneshot), state: UNMANAGED })).toEqual([]);
  expect(() => warningsFor({ unit: Content.text(`${oneshot}RemainAfterExit=yes\n`), schedule: "daily" })).toThrow(
    "schedule starts it only once",
  );
});
