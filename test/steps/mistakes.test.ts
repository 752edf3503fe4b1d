import { LocalCommand, RemoteCommand, RemoteFiles, RemoteReboot, RemoteResource, RemoteValue } from "cdktf-provision";
import { builtIn, command, files, fleet, on, x } from "../support/mistakes";

const resource = (props, hostProps?) => () => on(RemoteResource, hostProps)({ check: ["a"], apply: ["b"], ...props });
const inline = ["a"];

test.each([
  [() => command({ inline, detectDrift: true }), "web/it: detectDrift has no meaning for a RemoteCommand. Remove it."],
  [() => command({ inline, removalPolicy: "retain" }), "removalPolicy has no meaning"],
  [() => on(RemoteReboot, fleet)({ detectDrift: true }), "detectDrift has no meaning"],
  [() => on(RemoteValue, fleet)({ inline, batchSize: 1 }), "batchSize has no meaning"],
  [() => on(LocalCommand)({ inline, onlyIf: inline }), "onlyIf has no meaning"],
  [() => files({ undo: inline }), "undo has no meaning"],
  [() => command({ inline, onlyIf: inline, unless: inline }), "onlyIf and unless are both given"],
  [() => command({ inline, runOn: [] }), "runOn is empty"],
  [() => on(RemoteCommand)({ inline, runOn: [files({})] }), "runOn[0] is an object that is not a step on this host"],
  [() => files({ removalPolicy: "destroy" }), "needs removeOrphans: true on web/box"],
  [() => on(RemoteFiles, { ...builtIn, preview: true })({}), "preview needs your own ssh"],
  [resource({ check: undefined }), "check is missing"],
  [resource({ apply: "b" }), "apply is"],
  [resource({ removalPolicy: "destroy" }, { removeOrphans: true }), "Give remove"],
  [resource({ lock: "../a" }), "is not a plain name"],
  [resource({ files: { "a/b": x } }), 'files has the name "a/b"'],
  [resource({ environment: { UNDO: "a" } }), "which the library sets"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});
