import { Content, RemoteService } from "cdktf-provision";
import { newStack, warningsOf } from "../support/synth";

function warningsFor(props) {
  const { stack, host } = newStack();
  new RemoteService(stack, "app", { host, name: "app", ...props });
  return warningsOf(stack);
}

test.each([
  ["state is not a prop: the unit is always enabled and running", { state: "stopped" }],
  ["enabled is not a prop: the unit is always enabled and running", { enabled: false }],
  ["the text of unit is empty", { unit: Content.text("") }],
  ["the text of unit is empty", { unit: Content.text("\ufeff\r\n") }],
  ['name "getty@" is a template', { name: "getty@" }],
])("a service is refused: %s", (message, props) => {
  expect(() => warningsFor(props)).toThrow(`web/app: ${message}`);
});

test("props of other tools that ask for what happens anyway get only a warning", () => {
  expect(warningsFor({ state: "started", enabled: true })).toHaveLength(2);
});

test("a unit that nothing starts at boot gets a warning", () => {
  const service = "[Service]\nExecStart=/bin/app\n[Install]\n";
  expect(warningsFor({ unit: Content.text(`${service}#WantedBy=a.target`) })).toEqual([
    expect.stringContaining("no [Install] with WantedBy="),
  ]);
  expect(warningsFor({ unit: Content.text(`${service}WantedBy=a.target`) })).toEqual([]);
});
