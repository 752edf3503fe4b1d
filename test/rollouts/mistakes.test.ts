import { DefaultTokenResolver, StringConcat, TerraformVariable, Tokenization } from "cdktf";
import * as library from "cdktf-provision";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { builtIn, command, files, fleet, on } from "../support/mistakes";
import { applyTest, setUp } from "../support/needs";
import { jsonOf, newStack } from "../support/synth";

const inline = ["true"];
const resolver = new DefaultTokenResolver(new StringConcat());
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

test.each(
  Object.entries({
    RemoteCommand: { inline },
    RemoteFiles: {},
    RemoteGroup: { name: "app" },
    RemoteMount: { device: "/dev/vdb", path: "/data" },
    RemotePackages: { install: ["nginx"] },
    RemoteReboot: {},
    RemoteRepository: {
      name: "app",
      url: "https://example.com/apt",
      suite: "stable",
      key: Content.text("-----BEGIN PGP PUBLIC KEY BLOCK-----"),
    },
    RemoteResource: { check: inline, apply: inline },
    RemoteService: { name: "app" },
    RemoteSysctl: { settings: { "vm.swappiness": "1" } },
    RemoteUser: { name: "app" },
  }),
)("triggers make a %s due, and no other member", (kind, props) => {
  const digestsWith = (triggers) => {
    const { stack, host: box } = newStack();
    const host = new RemoteSequence(stack, "all", { host: box, sudo: true });
    const steps = [
      new library[kind](stack, "it", { host, ...props, triggers }),
      new RemoteFiles(stack, "other", { host }),
    ];
    jsonOf(stack);
    return steps.map(({ member }) => Tokenization.resolve(member.digest.expression, { scope: stack, resolver }));
  };
  const [first, second] = [digestsWith({ round: 1 }), digestsWith({ round: 2 })];
  expect([first[0] === second[0], first[1] === second[1]]).toEqual([false, true]);
});

applyTest.soak("a variable makes one member due, and a scope that is none fails the plan", async (lab) => {
  const { box, project } = await setUp(lab);
  project.synth((stack) => {
    const [round, undoScope] = ["round", "undo"].map((id) => new TerraformVariable(stack, id, {}).stringValue);
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", box.props), undoScope });
    const set = (id: string, props = {}) =>
      new RemoteFiles(stack, id, { host, files: { [box.path(id)]: Content.text("wanted") }, ...props });
    set("due", { triggers: { round } });
    set("other");
  });
  expect((await project.setVariables({ round: "1", undo: "all" }).terraform("plan")).output).toContain(
    'test/all: undoScope is "all"',
  );
  await project.setVariables({ undo: "fleet" }).apply();
  for (const name of ["due", "other"]) box.write(name, "edited");
  await project.setVariables({ round: "2" }).apply();
  expect([box.read("due"), box.read("other")]).toEqual(["wanted", "edited"]);
});
