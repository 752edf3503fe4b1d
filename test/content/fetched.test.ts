import { readdirSync } from "node:fs";
import { TerraformStack, Testing } from "cdktf";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { fetchedBy } from "../../lib/content/sources/fetched";
import { word } from "../../lib/shell/quote";
import { sha256 } from "../../lib/terraform/ids";
import { text } from "../../lib/terraform/text";
import { applyTest, setUp } from "../support/needs";

/** All that a new kind of content takes: a script for the host, and a function that gives it to `fetchedBy`. */
function copyOf(path: string, expected: string): Content {
  const script = text`echo fetched >>${word(`${path}.log`)}; cat ${word(path)} >"$1"`;
  return Reflect.construct(Content, [() => fetchedBy(script, text`${sha256(expected)}`)]);
}

applyTest.onEach("delivery")(
  "content that the host fetches is checked, fetched once, and kept while it is wanted",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const set = (expected: string, mode: string) => (stack) =>
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        delivery: lab.delivery,
        files: { [box.path("file")]: { content: copyOf(box.path("origin"), expected), mode } },
      });
    box.write("origin", "one");
    await project.apply(set("one", "0644"));
    await project.apply(set("one", "0600"));
    expect([box.read("file"), box.read("origin.log")]).toEqual(["one", "fetched\n"]);

    const { output } = await project.synth(set("two", "0600")).terraform("apply", "-auto-approve");
    expect(output).toContain(`what was fetched has the SHA-256 ${sha256("one")}`);
    expect(box.read("file")).toBe("one");

    box.write("origin", "two");
    await project.apply(set("two", "0600"));
    expect(box.read("file")).toBe("two");
    const kept = readdirSync(`${box.workFolder}/inbox`).filter((name) => !name.endsWith(".sh"));
    expect(kept).toEqual([expect.stringContaining(sha256("two"))]);
  },
);

test("content that the host fetches is refused where its text is needed", () => {
  const stack = new TerraformStack(Testing.app(), "stack");
  const host = new SshHost(stack, "host", { address: "127.0.0.1" });
  const edits = { "/etc/conf": [Edit.block("name", copyOf("/origin", ""))] };
  expect(() => new RemoteFiles(stack, "set", { host, edits })).toThrow("works only for a file of RemoteFiles");
});
