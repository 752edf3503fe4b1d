import { statSync } from "node:fs";
import { TerraformVariable, Token } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { historyOn } from "../support/rollout";

const FILE = ".cdktf-provision/history.jsonl";

applyTest.onEach("client", "shell")(
  "each run that changes or fails adds a line, and the file stays small",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (text: string) => (stack) => {
      const machine = new SshHost(stack, "box", box.props);
      const label = new TerraformVariable(stack, "commit", { type: "string", default: Token.nullValue() }).stringValue;
      const host = new RemoteSequence(stack, "web", { host: machine, label });
      const set = (id: string, content: string, props = {}) =>
        new RemoteFiles(stack, id, { host, files: { [box.path(id.slice(0, 4))]: Content.text(content) }, ...props });
      set("same", "same");
      set('conf "é\\', text, { afterFiles: ["! grep -q secret-bad conf"] });
      new RemoteCommand(stack, "lone", {
        host: machine,
        dependsOn: [host],
        label: "by hand",
        inline: [`test ${text} != odd`],
      });
    };
    const [same, conf] = ["test/same", 'test/conf "é\\'];
    const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    const web = (label, members, outcome) => ({ time, path: "test/web", label, members, outcome });
    const lone = (outcome) => ({ time, path: "test/lone", label: "by hand", members: ["test/lone"], outcome });
    const label = 'it\'s "v2"\n$(touch pwned) ${x} \\ é';

    await project.apply(program("secret"));
    expect((await project.setVariables({ commit: label }).apply()).created).toEqual([]);
    await project.failToApply(program("secret-bad"));
    await project.setVariables({ commit: "x".repeat(300) }).failToApply(program("odd"));
    expect(historyOn(box)).toEqual([
      web(null, [same, conf], "kept"),
      lone("kept"),
      web(label, [conf], "undone"),
      web("x".repeat(200), [conf], "kept"),
      lone("failed"),
    ]);
    expect(box.read(FILE)).not.toContain("secret");

    // A full disk has cut the last line short.
    box.write(FILE, `${box.read(FILE).repeat(400)}{"time":"20`);
    box.write(`${FILE}.torn`, "");
    await project.apply(program("last"));
    expect(historyOn(box).slice(-3)).toEqual([lone("failed"), web("x".repeat(200), [conf], "kept"), lone("kept")]);
    expect(statSync(box.path(FILE)).size).toBeLessThan(256 * 1024);
  },
);
