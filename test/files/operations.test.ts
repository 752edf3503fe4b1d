import { readdirSync, readlinkSync, statSync } from "node:fs";
import { DataResource, TerraformIterator, TerraformLocal, TerraformVariable } from "cdktf";
import { Content, Delivery, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { applyTest, setUp } from "../support/needs";
import { Project } from "../support/project";

describe.each(Object.values(Delivery))("%s delivery", (delivery) => {
  applyTest("every kind of operation takes tokens and onChange, and is undone with the rest", async (lab) => {
    const { box, project } = await setUp(lab);
    ["hosts", "stale", "www/stray"].forEach((name) => box.write(name, "theirs\n"));
    const told = (name: string) => ({ onChange: [`echo ${name} >>log`] });
    project.synth((stack) => {
      const [home, word] = ["home", "word"].map((name) => new TerraformVariable(stack, name, {}).stringValue);
      const healthCheck = { inline: ["! grep -q bad hosts"], timeout: "1s" };
      new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery, healthCheck })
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
});

const watched = { content: Content.text("x"), onChange: ["echo changed >>log"] };

applyTest("removeOrphans prunes a set that leaves or is destroyed, and loses nothing to a rename", async (lab) => {
  const { box, project } = await setUp(lab);
  const build =
    (sets: Record<string, string[]>, removeOrphans = true) =>
    (stack) => {
      const host = new SshHost(stack, "box", { ...box.props, removeOrphans });
      for (const [id, names] of Object.entries(sets)) {
        const files = Object.fromEntries(names.map((name) => [box.path(`www/${name}`), Content.text(name)]));
        new RemoteFiles(stack, id, { host, files, afterFiles: [`echo ${id} >>log`] });
      }
    };
  const left = () => [box.has("www") ? readdirSync(box.path("www")) : "nothing", box.takeLog()];
  await new Project(lab).apply((stack) => {
    const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
    new RemoteFiles(stack, "other-state", { host, files: { [box.path("theirs")]: Content.text("x") } });
  });
  await project.apply(build({ one: ["a", "b"], two: ["c"] }, false));
  box.takeLog();
  await project.apply(build({ one: ["a", "b"], two: ["c"] }));
  const { ino } = statSync(box.path("www/a"));
  await project.apply(build({ renamed: ["a"], two: ["c"] }));
  expect([left(), statSync(box.path("www/a")).ino]).toEqual([[["a", "c"], ["one"]], ino]);
  await project.apply(build({}));
  expect(left()[0]).toBe("nothing");

  await project.apply(build({ three: ["d"] }));
  await project.destroy();
  expect([left(), box.has("theirs")]).toEqual([["nothing", ["three", "three"]], true]);
  await project.apply();
  await box.stop();
  expect(await project.destroy()).toContain("Destroy complete");
});

applyTest("a file stays when it moves to a sibling whose list is literal, or a local", async (lab) => {
  const { box, project } = await setUp(lab);
  const names = ["shop.example.com", "in.a.local"];
  const build = (hasMoved: boolean) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const first = new RemoteFiles(stack, "first", { host });
    const second = new RemoteFiles(stack, "second", { host, dependsOn: [first] });
    const lists = [[names[0]], new TerraformLocal(stack, "names", [names[1]]).asList].map((list) =>
      TerraformIterator.fromList(list),
    );
    if (hasMoved) {
      lists.forEach((each, i) => second.addEach(`each${i}`, each, { path: box.path(`${each.key}`), ...watched }));
    } else names.forEach((name) => first.addFile(box.path(name), watched));
    // This path comes from what waits for the first set, so to claim it there would close a cycle.
    const late = new DataResource(stack, "late", { dependsOn: [first] });
    second.addFile(box.path(`${new TerraformLocal(stack, "late_id", late.id).asString}`), Content.text("x"));
  };
  await project.apply(build(false));
  box.takeLog();
  const { output } = await project.apply(build(true));
  expect([output.includes("removed /"), box.takeLog()]).toEqual([false, []]);
});

applyTest("two sets that disagree about a path which only Terraform knows are refused", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (second: string) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const path = new TerraformVariable(stack, "path", { default: box.path("same") }).stringValue;
    ["1", second].forEach(
      (text, i) => new RemoteFiles(stack, `set${i}`, { host, files: { [path]: Content.text(text) } }),
    );
  };
  expect(await project.failToApply(build("2"))).toContain("another set on this host gives");
  await project.apply(build("1"));
  expect(box.read("same")).toBe("1");
});

applyTest(
  "onlyOn gives one machine a set, and a fleet's token means the machine however early it was read",
  async (lab) => {
    const boxes = await startFleet(lab, 2);
    await new Project(lab).apply((stack) => {
      const machine = TerraformIterator.fromMap(
        Object.fromEntries(boxes.map(({ address, home }) => [address, { home }])),
      );
      const [early, home] = [machine.key, machine.getString("home")];
      const host = new SshHost(stack, "fleet", {
        forEach: machine,
        address: early,
        ssh: boxes[0].ssh,
        removeOrphans: true,
      });
      const item = TerraformIterator.fromList(["item"]);
      for (const [id, { address }] of Object.entries({ leader: boxes[0], follower: boxes[1] })) {
        new RemoteFiles(stack, id, { host, onlyOn: address, files: { [`${home}/role`]: Content.text(id) } }).addEach(
          "each",
          item,
          {
            path: `${home}/${id}-${item.key}`,
            content: Content.text(early),
          },
        );
      }
    });
    expect(boxes.map((box) => [readdirSync(box.home).slice(1), box.read("role")])).toEqual([
      [["leader-item", "role"], "leader"],
      [["follower-item", "role"], "follower"],
    ]);
    expect(boxes[1].read("follower-item")).toBe("127.0.0.2");
  },
);

applyTest("showDiff shows changed lines and a folder's files, and digests for the rest", async (lab) => {
  const { box, project } = await setUp(lab);
  const build =
    (word: string, showDiff = true) =>
    (stack) => {
      const secret = new TerraformVariable(stack, "secret", { sensitive: true, default: `hunter2-${word}` })
        .stringValue;
      const open = new TerraformVariable(stack, "open", { default: word }).stringValue;
      lab.write("site/page", `same\npage ${word}\n`);
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        showDiff,
        afterFiles: ["echo after >>log"],
      })
        .addDirectory(box.path("www"), { source: lab.path("site") })
        .addFile(box.path("open"), Content.text(`same\nvalue ${open}\n`))
        .addFile(box.path("secret"), Content.template(lab.write("t", "${secret}"), { secret }))
        .addFile(box.path("binary"), Content.bytes(Buffer.from(`\0binary ${word}`)))
        .addFile(box.path("large"), Content.text(`large ${word}\n`.repeat(10_000)));
    };
  await project.apply(build("old", false));
  const logins = box.logins;
  await project.apply(build("old"));
  expect([box.takeLog(), box.logins]).toEqual([["after"], logins]);
  const { output } = await project.apply(build("new"));
  expect(output).toMatch(/www\/page" += <<-EOT\n +same\n +- page old\n +\+ page new/);
  expect(output).toMatch(/- value old\n +\+ value new/);
  expect(output + project.state).not.toMatch(/hunter2|binary new|large new/);
});

applyTest("a trace shows each action on the host, and no content or command", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (stack) =>
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", box.props),
      files: { [box.path("file")]: Content.text("hunter2") },
      afterFiles: [": hunter2"],
    });
  process.env.CDKTF_PROVISION_TRACE = "1";
  project.synth(build);
  delete process.env.CDKTF_PROVISION_TRACE;
  const { output } = await project.apply();
  expect(output).toMatch(/trace .*planning: install[^]*trace swap: mv -f[^]*trace .*starting afterFiles/);
  expect([output.includes("hunter2"), output.includes(btoa("hunter"))]).toEqual([false, false]);
  expect(await project.plan(build)).toContain("No changes");
});
