import { CloudInit, LocalCommand, Provisioner } from "cdktf-provision";
import { GridVm } from "cdktf-provision/grid";
import { checkProps } from "../../lib/props/check";
import shapes from "../../lib/props/shapes.json";
import { command, files, on, x } from "../support/mistakes";
import { newStack } from "../support/synth";

test.each([
  [() => files({ files: Promise.resolve({}) }), "web/it: files is a Promise. Add await."],
  [() => files({ files: new Map() }), "files is an object. Give a plain object."],
  [() => files({ files: null }), "files is null"],
  [
    () => files({ files: { "/a": { content: x, permissions: "0600" } } }),
    'files["/a"].permissions is not a prop. Write mode.',
  ],
  [() => files({}).addFile("/a", { content: x, onchange: ["a"] }), "Write onChange."],
  [() => files({ validation: ["false"] }), "validation is not a prop. Write validate."],
  [() => files({ dependsOn: command({ inline: ["a"] }) }), "dependsOn is an object. Give a list."],
  [() => files({ healthCheck: ["true"] }), "healthCheck is a list"],
  [() => command({ inline: ["a"], suod: true }), "Write sudo."],
  [() => command({ inline: [() => "a"] }), "inline[0] is a function"],
  [
    () => newStack({ ssh: { bastion: { address: "a", prot: 22 } } }),
    "web/box: ssh.bastion.prot is not a prop. Write port.",
  ],
  [() => on(LocalCommand)({ inline: ["a"], env: {} }), "Write environment."],
  [() => new CloudInit({ packages: "nginx" as never }), "CloudInit: packages is"],
  [() => Provisioner.localExec({ command: "a", quiet: "yes" as never }), "quiet is"],
  [
    () => new GridVm(newStack().stack, "vm", { name: "a", memory: 512, node: 1, disks: {} } as never),
    "web/vm: disks is an object",
  ],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});

test("every prop of every kind refuses a Promise, and all that it describes a function", () => {
  const props = Object.entries(shapes).flatMap(([shape, keys]) =>
    Object.entries<unknown[]>(keys).map(([key, forms]) => ({ shape, key, forms })),
  );
  expect(props.length).toBeGreaterThan(500);
  for (const { shape, key, forms } of props) {
    const check = (value) => () => checkProps("here", shape as never, { [key]: value });
    expect(check(Promise.resolve())).toThrow(`here: ${key} is a Promise`);
    if (!forms.includes("checked")) expect(check(() => 1)).toThrow(`here: ${key} is a function`);
  }
});

test.each([
  [() => command({ inline: ["true"], creates: "/a" }), 'creates is not a prop. Write unless: ["test -e PATH"].'],
  [() => newStack({ hostKey: "ssh-ed25519 AAAA" }), "Write ssh.hostKey."],
  [() => newStack({ user: "deploy" }), "Write ssh.user."],
  [() => newStack({ port: 2222 }), "Write ssh.port."],
  [() => files({ files: { "/a": { content: x, validate: ["true"] } } }), "Give validate to the set"],
  [() => files({ colour: "red" }), "colour is not a prop. Remove it."],
])("a prop that would be ignored is refused, with the right one %#", (make, message) => {
  expect(make).toThrow(message);
});
