import { readdirSync, readlinkSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";

applyTest.quick.onEach(
  "shell",
  "client",
  "delivery",
)("every kind of operation takes tokens and onChange, and is undone with the rest", async (lab) => {
  const { box, project } = await setUp(lab);
  ["hosts", "stale", "www/stray"].forEach((name) => box.write(name, "theirs\n"));
  const told = (name: string) => ({ onChange: [`echo ${name} >>log`] });
  project.synth((stack) => {
    const [home, word] = ["home", "word"].map((name) => new TerraformVariable(stack, name, {}).stringValue);
    const healthCheck = { stableFor: "0s", inline: ["! grep -q bad hosts"], timeout: "1s" };
    new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: lab.delivery, healthCheck })
      .addLink(`${home}/token`, { target: word, ...told("link") })
      .addLink(box.path("plain"), `../${"long/".repeat(40)}é`)
      .addDirectory(`${home}/www`, { purge: true, folderMode: "0750", ...told("folder") })
      .addAbsent(`${home}/stale`, told("absent"))
      .addEdits(`${home}/hosts`, {
        edits: [Edit.block("b", Content.text(word)), Edit.line(`x=${word}`, { replacing: "^x=" })],
        ...told("edit"),
      });
  });
  const word = "it's ${good} é";
  await project.setVariables({ home: box.home, word }).apply();
  const expected = [
    word,
    `../${"long/".repeat(40)}é`,
    [],
    "750",
    false,
    `theirs\n# BEGIN cdktf-provision b\n${word}\n# END cdktf-provision b\nx=${word}\n`,
  ];
  const found = () => [
    ...["token", "plain"].map((name) => readlinkSync(box.path(name))),
    readdirSync(box.path("www")),
    box.mode("www"),
    box.has("stale"),
    box.read("hosts"),
  ];
  expect([found(), box.takeLog()]).toEqual([expected, ["link", "folder", "absent", "edit"]]);
  expect(await project.plan()).toContain("No changes");

  expect(await project.setVariables({ word: "bad" }).failToApply()).toContain("healthCheck failed");
  expect([found(), box.takeLog()]).toEqual([expected, ["link", "edit", "link", "edit"]]);
});
