import { TerraformVariable } from "cdktf";
import { Content, RemoteCommand, RemoteValue } from "cdktf-provision";
import { builtIn, command, fleet, on, x } from "../support/mistakes";
import { newStack } from "../support/synth";

test.each([
  [() => command({ script: Content.bytes(Buffer.from("# old Mac\rls\r")) }), "has CR alone for its line ends"],
  [() => command({ inline: [] }), "web/it: inline has no commands"],
  [() => command({ inline: ["a", ""] }), "inline[1] is empty"],
  [() => command({ inline: ["a"], script: x }), "Found inline and script"],
  [() => command({ scripts: [] }), "Give a list of at least one"],
  [() => command({ script: Content.bytes(Buffer.from("\ufeffls", "utf16le")) }), "saved as UTF-16"],
  [() => command({ inline: ["a"], environment: { "A-B": "c" } }), 'has the name "A-B"'],
  [() => command({ inline: ["a"], environment: { A: undefined } }), "environment.A is undefined"],
  [() => command({ inline: ["a"], interpreter: ["bash", "-c"] }), 'Leave "-c" out'],
  [() => command({ inline: ["a"], workingDirectory: "~/app" }), "not expanded"],
  [() => command({ inline: ["a"], onFailure: "retry" }), 'onFailure is "retry"'],
  [() => command({ inline: ["a"], onlyOn: 0 }), "the host is not a fleet"],
  [() => command({ inline: ["a"], onlyOn: 3 }, { count: 3 }), "not an index of the fleet"],
  [() => command({ inline: ["a"], onDestroy: ["b"] }, { ssh: { password: "p" } }), "cannot log in with password"],
  [() => on(RemoteValue, builtIn)({ path: "/a" }), "RemoteValue needs your own ssh"],
  [() => on(RemoteValue, fleet)({ path: "/a", inline: ["a"] }), "Found path and inline"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});

test("refuses a list token inside a string", () => {
  const { stack, host } = newStack();
  const list = new TerraformVariable(stack, "list", {}).listValue;
  expect(() => new RemoteCommand(stack, "run", { host, inline: [`echo ${list}`] })).toThrow("Use Fn.join");
});
