import { Content, RemoteService, ServiceState } from "cdktf-provision";
import { jsonOf, newStack, warningsOf } from "../support/synth";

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
