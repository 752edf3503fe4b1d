import { statSync } from "node:fs";
import { Fn, TerraformVariable, Token } from "cdktf";
import { CloudInit, Content, RemoteFiles, SshHost } from "cdktf-provision";
import { inspect } from "cdktf-provision/testing";
import { sha256 } from "../../lib/terraform/ids";
import { tarOf } from "../support/archives";
import { argumentsIn, redirect, serve } from "../support/downloads";
import { opensshTest, setUp } from "../support/needs";
import { newStack } from "../support/synth";

const withHeaders = (headers) => Content.url("https://example.com/a", { sha256: sha256(""), headers });

opensshTest("a download's headers take tokens, are no trigger, and reach only their own server", async (lab) => {
  const { box, project } = await setUp(lab);
  const [keys, running] = [[] as unknown[], [] as string[]];
  const noting = (answer) => (request, response) => {
    keys.push(request.headers["x-key"]);
    running.push(...argumentsIn(lab));
    answer(request, response);
  };
  const tar = tarOf({ name: "member", text: "packed" });
  const other = await serve(lab, { file: noting((_, response) => response.end("text")) });
  const server = await serve(lab, {
    file: noting(redirect(`${other.url}/file`)),
    tar: noting((_, response) => response.end(tar)),
  });
  project.synth((stack) => {
    const key = new TerraformVariable(stack, "key", { sensitive: true }).stringValue;
    const map = new TerraformVariable(stack, "map", { type: "map(string)", sensitive: true });
    const read = Fn.file(lab.write("key", "hunter2\n"));
    const sha = new TerraformVariable(stack, "sha", { default: sha256("text") }).stringValue;
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", { ...box.props, preview: true }),
      showDiff: true,
      detectDrift: true,
      files: {
        [box.path("file")]: Content.url(`${server.url}/file`, {
          sha256: sha,
          headers: { "X-Key": `${read} ${key}`, Accept: "*/*" },
        }),
      },
      directories: { [box.path("tree")]: { archive: server.content("tar", tar, Token.asStringMap(map.value)) } },
    });
  });
  const { output } = await project.setVariables({ key: "it's hunter2", map: { "X-Key": "hunter2\n" } }).apply();
  expect([box.read("file"), box.read("tree/member")]).toEqual(["text", "packed"]);
  expect([keys, running.join()]).toEqual([
    ["hunter2 it's hunter2", undefined, "hunter2"],
    expect.stringContaining("curl"),
  ]);
  expect(output + project.state + running.join()).not.toContain("hunter2");
  expect(statSync(project.folder).mode & 0o077).toBe(0);
  expect(await project.setVariables({ key: "hunter2\nX-Other: 1" }).plan()).toContain("No changes");

  const failure = await project.setVariables({ sha: sha256("new") }).failToApply();
  expect([failure, keys.length]).toEqual([expect.stringContaining("its header X-Key has a line break"), 3]);
  expect(failure + project.state).not.toContain("hunter2");
});

test.each([
  [{ "Authorization: hunter2": "" }, 'a name in headers begins with "Authorization:"'],
  [{ "": "hunter2" }, "a name in headers is empty"],
  [{ [Token.asString({ resolve: () => "x" })]: "hunter2" }, "a name in headers has a token"],
  [{ Key: "hunter2\n" }, 'the header "Key" has a line break'],
  [{ Key: "a\rhunter2" }, 'the header "Key" has a line break'],
  [{ Key: ["hunter2"] }, 'the header "Key" is not a string'],
  [{ Key: undefined }, 'the header "Key" is not a string'],
  ["Key: hunter2", "headers is not a map"],
  [["Key: hunter2"], "headers is not a map"],
])("bad headers are refused without their values: %#", (headers, message) => {
  const { stack, host } = newStack();
  const build = (id: string) => () => new RemoteFiles(stack, id, { host, files: { "/a": withHeaders(headers) } });
  expect(build("one")).toThrow(message);
  expect(build("two")).not.toThrow("hunter2");
});

test("CloudInit refuses headers, and inspect leaves them out", () => {
  const files = { "/a": withHeaders({ Key: "hunter2" }) };
  expect(() => new CloudInit({ files })).toThrow("has headers, and any process can read user data");
  expect(() => new CloudInit({ files: { "/a": withHeaders({}) } })).not.toThrow();
  const { stack, host } = newStack();
  new RemoteFiles(stack, "set", { host, files, directories: { "/b": { archive: files["/a"] } } });
  expect(JSON.stringify(inspect(stack))).not.toMatch(/hunter2|Key/);
});
