import { DataResource, TerraformOutput, TerraformStack } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, RemoteUser, sshConfig } from "cdktf-provision";
import { Construct } from "constructs";
import { builtIn, fleet, on } from "../support/mistakes";
import { jsonOf, newStack } from "../support/synth";

const inline = ["true"];

function synth(build, hostProps = {}) {
  const { stack, host: box } = newStack(hostProps);
  build(stack, new RemoteSequence(stack, "all", { host: box }));
  return jsonOf(stack);
}
const member = (Kind, props) => () => synth((stack, host) => new Kind(stack, "it", { host, ...props }), fleet);

test.each([
  [
    member(RemoteCommand, { inline, batchSize: 1 }),
    "web/it: batchSize covers a whole sequence, and not one member. Move it to web/all.",
  ],
  [member(RemoteFiles, { delivery: "per-file" }), "web/it: delivery is PER_FILE"],
  [member(RemoteSequence, {}), "web/it: host is the sequence web/all, and sequences do not nest"],
  [() => on(RemoteSequence)({ host: undefined }), "web/it: host is undefined that is not a host"],
  [() => on(RemoteSequence, builtIn)({ confirmLogin: true }), "confirmLogin needs your own ssh"],
  [() => on(RemoteFiles, builtIn)({ confirmLogin: true }), "confirmLogin needs your own ssh"],
  [() => on(RemoteSequence)({ confirmLogin: { timeout: "soon" } }), 'confirmLogin.timeout "soon"'],
  [() => on(RemoteSequence)({ confirmLogin: { timeout: "0s" } }), "no login can succeed"],
  [() => on(RemoteSequence, { ...builtIn, count: 2 })({ maxUnreachable: 1 }), "maxUnreachable needs your own ssh"],
  [() => on(RemoteSequence)({ maxUnreachable: 1 }), "maxUnreachable is given, but the host is not a fleet"],
  [() => on(RemoteSequence, fleet)({ maxUnreachable: -1 }), "maxUnreachable is -1. Give a whole number from 0."],
  [() => on(RemoteSequence)({ onlyIf: inline }), "onlyIf has no meaning for a RemoteSequence"],
  [
    () => synth((stack, host) => new RemoteCommand(stack, "it", { host, inline, dependsOn: [host] })),
    "its own sequence",
  ],
  [
    () =>
      synth((stack, host) => new RemoteCommand(new TerraformStack(stack.node.scope, "other"), "it", { host, inline })),
    "the sequence web/all is in another stack",
  ],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});

test("refuses a member that waits for a later one", () => {
  const build = (stack, host) =>
    new RemoteCommand(stack, "first", { host, inline }).node.addDependency(
      new RemoteCommand(stack, "second", { host, inline }),
    );
  expect(() => synth(build)).toThrow("web/first: dependsOn has web/second, which comes later in the sequence");
});

test("explains a circle through something outside", () => {
  const build = (stack, host) => {
    const { name } = new RemoteUser(stack, "user", { host, name: "app" });
    const between = new DataResource(stack, "between", { input: { name } });
    new RemoteFiles(stack, "site", { host, files: { "/a": Content.text(between.id) } });
  };
  expect(() => synth(build)).toThrow("the sequence waits for web/between, which waits for the sequence");
});

test("waits as a whole for what a member waits for, and is waited for through any member", () => {
  const json = synth((stack, host) => {
    const [before, also] = ["before", "also"].map((id) => new DataResource(stack, id, {}));
    const group = new Construct(stack, "group");
    const first = new RemoteCommand(group, "first", { host, inline, dependsOn: [before] });
    new RemoteCommand(stack, "second", { host, inline, dependsOn: [first, group] }).node.addDependency(also);
    new DataResource(stack, "after", { dependsOn: [first] });
    new DataResource(stack, "last", {}).node.addDependency(first);
    new TerraformOutput(stack, "config", { value: sshConfig(stack) });
  });
  const waitsOf = (name) =>
    Object.entries<{ depends_on }>(json.resource.terraform_data)
      .find(([id]) => id.replace(/_[0-9A-F]{8}$/, "") === name)![1]
      .depends_on.map((each) => each.replace(/^terraform_data\.|_[0-9A-F]{8}$/g, ""));
  expect(["all_run", "after", "last"].map(waitsOf)).toEqual([
    ["box_ready_check", "before", "also"],
    ["all_run_check"],
    ["all_run_check"],
  ]);
  expect(json.output.config.value.match(/Host \w+/g)).toEqual(["Host box"]);
});
