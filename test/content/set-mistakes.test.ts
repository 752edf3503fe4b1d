import { CloudInit, Content, Edit, RemoteFiles, RemoteResource, RemoteService } from "cdktf-provision";
import { command, files, on, x } from "../support/mistakes";
import { newStack } from "../support/synth";

const sha256 = "0".repeat(64);
const url = Content.url("http://127.0.0.1/tool", { sha256 });
const download = (...given: Parameters<typeof Content.url>) => ({ files: { "/a": Content.url(...given) } });
const edit = (given: Edit) => ({ edits: { "/a": [given] } });

test.each([
  [download("file:///etc/shadow", { sha256 }), "does not begin with http://"],
  [download("http://127.0.0.1/a b", { sha256 }), "Percent-encode it"],
  [download("http://127.0.0.1/", { sha256: `${sha256}  tool` }), "Give the first word"],
  [download("http://127.0.0.1/", undefined as never), "has no sha256"],
  [{ directories: { "/a": { archive: x, source: "." } } }, "has a source and an archive"],
  [{ directories: { "/a": { archive: undefined } } }, "has no source"],
  [{ directories: { "/a": { archive: "app.tar" } } }, 'the archive of "/a" is a string'],
  [{ directories: { "/a": { archive: x, strip: -1 } } }, "is not a whole number"],
  [{ directories: { "/a": { strip: 1 } } }, "has strip, but no archive"],
  [{ absent: [{ path: "/usr", recursive: true }] }, 'recursive is refused for "/usr"'],
  [{ permissions: { "/var/lib": { mode: "0755", recursive: true } } }, 'recursive is refused for "/var/lib"'],
  [{ permissions: { "/a": {} } }, "Give a mode, an owner or a group"],
  [{ permissions: { "/a": { folderMode: "0700" } } }, "which is for recursive"],
  [edit(Edit.line("a", { before: "b", after: "c" })), "has before and after"],
  [edit(Edit.block("a", x, { after: "\\d" })), "is not a POSIX extended expression"],
  [edit(Edit.removeLines({ matching: "" })), "matching is empty"],
  [edit(Edit.replace({ matching: "a" } as never)), "by is undefined"],
  [edit(Edit.setting("a=b", "c")), "Give the name alone"],
  [edit(Edit.setting("a", "b\nc")), "has a line break"],
  [edit(Edit.setting("a", "b", { section: "[server]" })), "has brackets"],
])("a set refuses mistake %#", (props, message) => {
  expect(() => files(props)).toThrow(message);
});

test.each([
  () => command({ inline: ["true"], healthCheck: { script: url } }),
  () => on(RemoteService)({ name: "app", unit: url }),
  () => on(RemoteResource)({ check: url, apply: ["true"] }),
  () => on(RemoteResource)({ check: ["true"], apply: ["true"], files: { tool: url } }),
  () => files(edit(Edit.block("a", url))),
])("a URL is refused where the content itself is needed %#", (make) => {
  expect(make).toThrow("is fetched by the host");
});

test.each([
  [{ directories: { "/a": { archive: url } } }, '"/a" has an archive'],
  [{ permissions: { "/a/b": { owner: "app", recursive: true } } }, "has recursive permissions"],
  [{ edits: { "/a": { create: true, edits: [Edit.setting("a", "b")] } } }, '"/a" has edits'],
  [download("http://me:secret@127.0.0.1/", { sha256 }), "any process can read user data"],
])("CloudInit refuses what a first boot cannot do well %#", (props, message) => {
  expect(() => new CloudInit(props)).toThrow(message);
});

test.each([
  [edit(Edit.line("swap")), edit(Edit.removeLines({ matching: "^sw" })), false],
  [edit(Edit.setting("a", "1")), edit(Edit.setting("a", "2")), false],
  [edit(Edit.setting("a", "1")), edit(Edit.setting("a", "2", { section: "s" })), true],
  [{ permissions: { "/a": { mode: "0600" } } }, { permissions: { "/a": { mode: "0644" } } }, false],
  [{ permissions: { "/a": { mode: "0600" } } }, { files: { "/a": x } }, false],
  [{ permissions: { "/a": { mode: "0600" } } }, edit(Edit.line("a")), true],
  [{ files: { "/a": { content: x, ifMissing: true } } }, { files: { "/a": x } }, false],
])("two sets on a host may share a path only if they agree %#", (one, two, agree) => {
  for (const order of [
    [one, two],
    [two, one],
  ]) {
    const { stack, host } = newStack();
    const make = () => order.map((props, i) => new RemoteFiles(stack, `set${i}`, { host, ...props }));
    if (agree) expect(make()).toHaveLength(2);
    else expect(make).toThrow("wants something else");
  }
});
