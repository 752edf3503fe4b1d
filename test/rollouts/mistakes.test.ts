import { RemoteCommand, RemoteFiles, RemoteSequence } from "cdktf-provision";
import { builtIn, command, files, fleet, on } from "../support/mistakes";
import { newStack } from "../support/synth";

const inline = ["true"];
const once = (props, hostProps?) => () => command({ inline, once: "key", ...props }, hostProps);
const sequence =
  (props, hostProps: object = fleet) =>
  () =>
    on(RemoteSequence, hostProps)(props);

function twoCommands() {
  const { stack, host } = newStack();
  new RemoteCommand(stack, "first", { host, inline, once: "key" });
  new RemoteCommand(stack, "it", { host: new RemoteSequence(stack, "all", { host }), inline, once: "key" });
}

function labelledMember() {
  const { stack, host } = newStack();
  new RemoteFiles(stack, "it", { host: new RemoteSequence(stack, "all", { host }), label: "v1" });
}

test.each([
  [once({ onlyOn: 0 }, fleet), "once cannot go with onlyOn"],
  [() => once({ runOn: [files({})] })(), "once cannot go with runOn"],
  [once({ undo: inline }), "once cannot go with undo"],
  [once({ onlyIf: inline }), "once cannot go with onlyIf"],
  [once({ triggers: { a: 1 } }), "once cannot go with triggers"],
  [once({ onDestroy: inline }), "once cannot go with onDestroy"],
  [once({ onFailure: "continue" }), "once cannot go with onFailure"],
  [once({ once: "" }), "once is empty"],
  [once({ once: true }), "once is true. Give a key"],
  [once({}, builtIn), "once needs your own ssh"],
  [() => command({ inline, run_once: "key" }), "run_once is not a prop. Write once."],
  [() => command({ inline, undoScope: "fleet" }), "undoScope is not a prop. Give undoScope to a RemoteSequence"],
  [sequence({ triggers: { a: 1 } }), "triggers is not a prop. Give triggers to the member"],
  [twoCommands, 'web/first has the same once, "key"'],
  [labelledMember, "label covers a whole sequence, and not one member. Move it to web/all."],
  [sequence({ rollOutTo: ["0", "2"] }), 'rollOutTo[1] is "2", which is not an index of the fleet'],
  [sequence({ rollOutTo: ["web-0"] }), 'rollOutTo[0] is "web-0", which is not an index of the fleet'],
  [sequence({ rollOutTo: "0" }), 'rollOutTo is "0". Give a list of strings.'],
  [sequence({ rollOutTo: ["0"] }, {}), "rollOutTo is given, but the host is not a fleet"],
  [sequence({ rollOutTo: ["0"] }, { ...builtIn, count: 2 }), "rollOutTo needs your own ssh"],
  [sequence({ undoScope: "all" }), 'undoScope is "all". Use one of "machine", "fleet", "nothing".'],
  [sequence({ undoScope: "fleet" }, { ...builtIn, count: 2 }), "undoScope needs your own ssh"],
])("mistake %#", (make, message) => expect(make).toThrow(`web/it: ${message}`));
