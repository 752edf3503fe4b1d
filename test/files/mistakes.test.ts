import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { App, TerraformCount, TerraformIterator, TerraformStack, TerraformVariable } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { labTest } from "../support/needs";
import { jsonOf, newStack, warningsOf } from "../support/synth";

const x = Content.text("x");
const files = (props) => {
  const { stack, host } = newStack();
  return new RemoteFiles(stack, "site", { host, ...props });
};
const command = (props, hostProps = {}) => {
  const { stack, host } = newStack(hostProps);
  return new RemoteCommand(stack, "run", { host, ...props });
};
const circular = { self: {} };
circular.self = circular;

test.each([
  [
    { "~/app.conf": x },
    'web/site: destination "~/app.conf" is not absolute. Write the full path, such as "/home/deploy/app.conf".',
  ],
  [{ a: x }, 'destination "a" is not absolute'],
  [{ "/a/": x }, "ends in a slash"],
  [{ "/a/../b": x }, 'Write it as "/b"'],
  [{ "/a\0": x }, "NUL"],
  [{ [`/${"n".repeat(256)}`]: x }, "too long"],
  [{ "/a": x, "/a/b": x }, '"/a" is given as both a file and a folder'],
  [{ "/a": "text" }, 'the content of "/a" is a string. Give a Content'],
  [{ "/a": { content: x, mode: "0999" } }, 'mode "0999" of "/a"'],
  [{ "/a": { content: x, mode: 0o644 } }, "mode 420"],
  [{ "/a": { content: x, owner: "app:app" } }, "Give owner and group apart"],
  [{ "/a": { content: x, onChange: "restart" } }, "Give a list of strings"],
  [{ "/a": Content.file("no/such/file") }, /web\/site: local path ".*no\/such\/file" does not exist/],
  [{ "/a": Content.file(__dirname) }, "is a folder. List it under directories"],
  [{ "/a": Content.text(["a"][TerraformCount.of(2).index]) }, "the text is undefined"],
  [{ "/a": Content.json({ list: [{ a: undefined }] }) }, "the JSON.list[0].a is undefined"],
  [{ "/a": Content.yaml({ when: new Date() }) }, "that JSON cannot hold"],
  [{ "/a": Content.json(circular) }, "contains itself"],
  [{ "/a": Content.template(__filename, { ip: undefined }) }, "web/site: variables.ip is undefined"],
  [{ "/a": Content.template(__filename, { "a b": 1 }) }, "is not a Terraform name"],
])("refuses bad files %#", (given, message) => {
  expect(() => files({ files: given })).toThrow(message);
});

test.each([
  [() => files({ delivery: "rsync" }), 'web/site: delivery is "rsync". Use one of "per-file", "bundle".'],
  [() => files({ sudo: "false" }), 'sudo is "false". Give true or false'],
  [() => command({ script: Content.bytes(Buffer.from("# old Mac\rls\r")) }), "has CR alone for its line ends"],
  [() => files({ host: "203.0.113.7" }), "is not a host"],
  [() => files({ dependsOn: ["aws_instance.web"] }), "Give the resource or construct itself"],
  [() => files({ files: { "/a": x } }).addFile("/a", x), 'destination "/a" is given twice'],
  [() => files({}).addEach("each", ["a"] as never, { path: "/a", content: x }), "Give a TerraformIterator"],
  [
    () => files({}).addEach("each", TerraformIterator.fromList(["a"]), { path: "/a", content: x }),
    "is the same for every item",
  ],
  [() => command({ inline: [] }), "web/run: inline has no commands"],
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
  [() => newStack({ address: "root@203.0.113.7" }), "web/box: address"],
  [() => newStack({ count: 2, forEach: TerraformIterator.fromList([]) }), "count and forEach are both given"],
  [() => newStack({ ssh: { privateKey: "~/.ssh/id_ed25519" } }), "For a file, use privateKeyPath"],
  [() => newStack({ ssh: { privateKeyPath: "~/.ssh/id_ed25519.pub" } }), "is a public key"],
  [() => newStack({ ssh: { port: 70000 } }), "ssh.port is 70000"],
  [() => newStack({ ssh: { timeout: "5 minutes" } }), "is not a duration"],
  [
    () => newStack({ ssh: { hostKey: "ecdsa-sha2-nistp256 AAAA", bastion: { address: "jump" } } }),
    "cannot be used with a bastion",
  ],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});

labTest("refuses local files that are dangling, circular, not UTF-8 or past the limits", async (lab) => {
  const folder = (source: string) => () => files({ directories: { "/site": { source } } });
  mkdirSync(lab.path("dangling"));
  symlinkSync("nowhere", lab.path("dangling/link"));
  expect(folder(lab.path("dangling"))).toThrow('is a symlink to "nowhere", which does not exist');
  mkdirSync(lab.path("loop"));
  symlinkSync(".", lab.path("loop/again"));
  expect(folder(lab.path("loop"))).toThrow("links to a folder that holds it");
  expect(() => files({ files: { "/a": Content.template(lab.write("latin1", Buffer.from("é", "latin1"))) } })).toThrow(
    "is not UTF-8",
  );

  truncateSync(lab.write("sparse", ""), 2 ** 40);
  expect(() => files({ files: { "/a": Content.file(lab.path("sparse")) } })).toThrow("the limit is 1024 MiB");
  const many = Object.fromEntries(Array.from({ length: 20_001 }, (_, i) => [`/f${i}`, x]));
  expect(() => files({ files: many, delivery: Delivery.BUNDLE })).toThrow("more than 20000 files");
});

test("refuses a list token inside a string", () => {
  const { stack, host } = newStack();
  const list = new TerraformVariable(stack, "list", {}).listValue;
  expect(() => new RemoteCommand(stack, "run", { host, inline: [`echo ${list}`] })).toThrow("Use Fn.join");
});

labTest("refuses to be synthesized as HCL", async (lab) => {
  const app = new App({ outdir: lab.newFolder("out"), hclOutput: true });
  const stack = new TerraformStack(app, "web");
  new RemoteCommand(stack, "run", { host: new SshHost(stack, "box", { address: "box" }), inline: ["true"] });
  expect(() => app.synth()).toThrow("Run cdktf synth without --hcl");
});

test("warns of many uploads, of a background job and of a host key that Terraform may not ask for", () => {
  const { stack, host } = newStack({ ssh: { hostKey: "ssh-ed25519 AAAA" } });
  new RemoteFiles(stack, "site", {
    host,
    files: Object.fromEntries(Array.from({ length: 105 }, (_, i) => [`/f${i}`, x])),
  });
  new RemoteCommand(stack, "run", { host, inline: ["nohup server &"] });
  new RemoteCommand(stack, "fine", { host, inline: ["(trap '' HUP; server &)", "a && b"] });
  expect(warningsOf(stack)).toEqual(
    ["ssh-keyscan -t ecdsa", "Delivery.BUNDLE", "ends in &"].map((part) => expect.stringContaining(part)),
  );
});

test("content does not change when its data later does", () => {
  const data = { list: ["a"] };
  const content = Content.json(data);
  const digestOf = () => jsonOf(TerraformStack.of(files({ files: { "/a": content } }))).resource.null_resource;
  const before = digestOf();
  data.list.push("b");
  expect(digestOf()).toEqual(before);
});
