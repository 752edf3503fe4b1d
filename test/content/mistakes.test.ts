import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { TerraformCount } from "cdktf";
import { Content, Delivery } from "cdktf-provision";
import { files, x } from "../support/mistakes";
import { labTest } from "../support/needs";

const circular = {
  get self() {
    return circular;
  },
};

test.each([
  [
    { "~/app.conf": x },
    'web/it: destination "~/app.conf" is not absolute. Write the full path, such as "/home/deploy/app.conf".',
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
  [{ "/a": Content.file("no/such/file") }, /web\/it: local path ".*no\/such\/file" does not exist/],
  [{ "/a": Content.file(__dirname) }, "is a folder. List it under directories"],
  [{ "/a": Content.text(["a"][TerraformCount.of(2).index]) }, "the text is undefined"],
  [{ "/a": Content.json({ list: [{ a: undefined }] }) }, "the JSON.list[0].a is undefined"],
  [{ "/a": Content.yaml({ when: new Date() }) }, "that JSON cannot hold"],
  [{ "/a": Content.json(circular) }, "contains itself"],
  [{ "/a": Content.template(`${__dirname}/../../LICENSE`, { ip: undefined }) }, "web/it: variables.ip is undefined"],
  [{ "/a": Content.template(__filename, { "a b": 1 }) }, "is not a Terraform name"],
])("refuses bad files %#", (given, message) => {
  expect(() => files({ files: given })).toThrow(message);
});

labTest("refuses local files that are dangling, circular, not UTF-8 or past the limits", async (lab) => {
  const folder = (source: string) => () => files({ directories: { "/site": { source } } });
  mkdirSync(lab.path("dangling"));
  symlinkSync("nowhere", lab.path("dangling/link"));
  expect(folder(lab.path("dangling"))).toThrow('is a symlink to "nowhere", which does not exist');
  mkdirSync(lab.path("outer/loop"), { recursive: true });
  symlinkSync("..", lab.path("outer/loop/again"));
  expect(folder(lab.path("outer/loop"))).toThrow("links to a folder that holds it");
  expect(() => files({ files: { "/a": Content.template(lab.write("latin1", Buffer.from("é", "latin1"))) } })).toThrow(
    "is not UTF-8",
  );

  truncateSync(lab.write("sparse", ""), 2 ** 40);
  expect(() => files({ files: { "/a": Content.file(lab.path("sparse")) } })).toThrow("the limit is 1024 MiB");
  const many = Object.fromEntries(Array.from({ length: 20_001 }, (_, i) => [`/f${i}`, x]));
  expect(() => files({ files: many, delivery: Delivery.BUNDLE })).toThrow("more than 20000 files");
});

labTest("names a local name that is not UTF-8, and a member whose path is too long", async (lab) => {
  mkdirSync(lab.path("latin"));
  writeFileSync(Buffer.from(lab.path("latin/café"), "latin1"), "");
  expect(() => files({ directories: { "/a": { source: lab.path("latin") } } })).toThrow("is not UTF-8. Rename it");
  lab.write(`deep/${"n".repeat(200)}`, "");
  expect(() => files({ directories: { ["/long".repeat(780)]: { source: lab.path("deep") } } })).toThrow("is too long");
});

labTest("a template with the shell's variables, Jinja's braces or a lone CR is refused", async (lab) => {
  const template = (source: string) => () =>
    files({ files: { "/a": Content.template(lab.write("conf.j2", source), { port: 80, peers: [] }) } });
  expect(template("cd ${HOME}")).toThrow("has ${HOME}, which is not among its variables. Add it, or write $${HOME}");
  expect(template("${port:-80}")).toThrow("has ${port:-, which Terraform cannot read. So write $${port:-");
  template("${port} $${HOME} $${A:-b} {{ .Name }} %{ for i, peer in peers }${i}${peer}%{ endfor }")();
  expect(template("port={{ port }}")).toThrow("looks like Jinja");
  expect(template("a\r${port}")).toThrow("has a CR alone");
});
