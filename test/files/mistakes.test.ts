import { TerraformIterator } from "cdktf";
import { Edit, RemoteFiles } from "cdktf-provision";
import { builtIn, files, fleet, on, x } from "../support/mistakes";

test.each([
  [() => files({ delivery: "rsync" }), 'web/it: delivery is "rsync". Use one of "per-file", "bundle".'],
  [() => files({ sudo: "false" }), 'sudo is "false". Give true or false'],
  [() => files({ host: "203.0.113.7" }), "is not a host"],
  [() => files({ dependsOn: ["aws_instance.web"] }), "Give the resource or construct itself"],
  [() => files({ files: { "/a": x } }).addFile("/a", x), 'destination "/a" is given twice'],
  [() => files({}).addEach("each", ["a"] as never, { path: "/a", content: x }), "Give a TerraformIterator"],
  [
    () => files({}).addEach("each", TerraformIterator.fromList(["a"]), { path: "/a", content: x }),
    "is the same for every item",
  ],
  [() => files({ directories: { "/etc": { purge: true } } }), "one of the system's top folders"],
  [() => files({ directories: { "/a/b": { source: undefined, purge: true } } }), "has no source"],
  [() => files({ links: { "/a": "" } }), "is empty"],
  [() => files({ files: { "/a": x }, absent: ["/a"] }), "is given twice"],
  [() => files({ files: { "/a": x }, edits: { "/a": [Edit.line("a")] } }), "is given twice"],
  [() => files({ edits: { "/a": ["a line"] } }), "Give an Edit.line"],
  [() => files({ edits: { "/a": [Edit.line("a\nb")] } }), "use Edit.block"],
  [() => files({ edits: { "/a": [Edit.line("a", { replacing: "^\\d+" })] } }), "is not a POSIX extended expression"],
  [
    () => on(RemoteFiles, builtIn)({ detectDrift: true }),
    "detectDrift needs your own ssh. On web/box, remove client: SshClient.BUILT_IN.",
  ],
  [() => on(RemoteFiles, { ...builtIn, count: 2 })({ batchSize: 1 }), "batchSize needs your own ssh"],
  [() => on(RemoteFiles, fleet)({ batchSize: 0 }), "batchSize is 0"],
  [
    () => on(RemoteFiles, { ssh: { client: "openssh", password: "p" } })({ detectDrift: true }),
    "cannot log in with password",
  ],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});
