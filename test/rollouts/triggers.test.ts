import { DefaultTokenResolver, StringConcat, TerraformVariable, Tokenization } from "cdktf";
import * as library from "cdktf-provision";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { jsonOf, newStack } from "../support/synth";

const inline = ["true"];
const resolver = new DefaultTokenResolver(new StringConcat());

test.each(
  Object.entries({
    RemoteCommand: { inline },
    RemoteCompose: { name: "shop", file: Content.text("") },
    RemoteFiles: {},
    RemoteFirewall: { allow: [] },
    RemoteHostname: { name: "web" },
    RemoteRelease: { root: "/srv/app", version: "1", archive: Content.text("") },
    RemoteSwap: { sizeMb: 1 },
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

for (const form of ["lone", "a member"]) {
  applyTest.soak(`triggers run a command with runOn that is ${form}, and a new text does not`, async (lab) => {
    const { box, project } = await setUp(lab);
    const logAfter = async (word: string, triggers?) => {
      await project.apply((stack) => {
        const machine = new SshHost(stack, "box", box.props);
        const host = form === "lone" ? machine : new RemoteSequence(stack, "all", { host: machine });
        const set = new RemoteFiles(stack, "set", { host, files: { [box.path("conf")]: Content.text("") } });
        new RemoteCommand(stack, "restart", { host, runOn: [set], triggers, inline: [`echo ${word} >>log`] });
      });
      return box.takeLog();
    };
    expect(await logAfter("first")).toEqual(["first"]);
    expect(await logAfter("added", { round: 1 })).toEqual(["added"]);
    expect(await logAfter("reworded", { round: 1 })).toEqual([]);
    expect(await logAfter("changed", { round: 2 })).toEqual(["changed"]);
    expect(await logAfter("removed")).toEqual([]);
  });
}
