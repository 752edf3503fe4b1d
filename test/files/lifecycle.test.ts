import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { randomBytes } from "node:crypto";
import { TerraformIterator, TerraformVariable } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, type RemoteFilesProps, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { nextSecond } from "../support/process";
import { Project } from "../support/project";
import type { Sshd } from "../support/sshd";

describe.each(Object.values(Delivery))("%s delivery", (delivery) => {
  /** A set of text files, by their names in the login folder. */
  const set =
    (box: Sshd, files: Record<string, string | object>, props: Partial<RemoteFilesProps> = {}, host = {}) =>
    (stack) => {
      const entries = Object.entries(files).map(([name, file]) => [
        box.path(name),
        typeof file === "string" ? Content.text(file) : file,
      ]);
      return new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", { ...box.props, ...host }),
        delivery,
        files: Object.fromEntries(entries),
        afterFiles: ["echo after >>log"],
        ...props,
      });
    };
  const watched = (text: string, more = {}) => ({
    content: Content.text(text),
    onChange: ["echo changed >>log"],
    ...more,
  });

  applyTest("add, edit, chmod and remove each do what they must, over the promised connections", async (lab) => {
    const { box, project } = await setUp(lab);
    const step = async (files) => {
      const before = box.logins;
      const { output } = await project.apply(set(box, files));
      return { output, connections: box.logins - before, log: box.takeLog() };
    };
    const isBundle = delivery === Delivery.BUNDLE;
    const files = { "a/a.conf": watched("one"), "a/aconf": "two", "deep/er/empty": "" };

    expect(await step(files)).toMatchObject({
      connections: lab.loginsFor(isBundle ? 2 : 5),
      log: ["changed", "after"],
    });
    expect(Object.keys(files).map((name) => box.read(name))).toEqual(["one", "two", ""]);
    expect([box.mode("a/a.conf"), box.mode("deep/er")]).toEqual(["644", "755"]);
    const reordered = Object.fromEntries(Object.entries(files).reverse());
    expect(await step(reordered)).toMatchObject({ connections: 0, output: expect.stringContaining("No changes") });

    const untouched = statSync(box.path("a/a.conf")).ino;
    const edit = await step({ ...files, "a/aconf": "edited" });
    expect(edit).toMatchObject({ connections: lab.loginsFor(isBundle ? 1 : 2), log: ["after"] });
    expect(edit.output).toContain(`updated ${box.path("a/aconf")}`);
    expect(edit.output).toContain("0 created, 1 updated, 0 removed, 2 unchanged");
    expect(edit.output).toMatch(isBundle ? /~ "\S+\/a\/aconf" +=/ : /aconf_\w+ must be replaced/);
    expect([box.read("a/aconf"), statSync(box.path("a/a.conf")).ino]).toEqual(["edited", untouched]);

    const chmod = { ...files, "a/aconf": "edited", "a/a.conf": watched("one", { mode: "0600" }) };
    expect(await step(chmod)).toMatchObject({ connections: 1, log: ["changed", "after"] });
    expect(box.mode("a/a.conf")).toBe("600");

    expect(await step({ "a/a.conf": chmod["a/a.conf"] })).toMatchObject({ connections: 1, log: ["after"] });
    expect([readdirSync(box.path("a")), box.has("deep")]).toEqual([["a.conf"], false]);
    expect(readdirSync(box.home).sort()).toEqual([".cdktf-provision", "a", "log"]);
    expect(box.mode(".cdktf-provision")).toBe("700");

    await step({});
    expect(box.has("a")).toBe(false);
    // All that is left is the empty folder that stands in for the last script.
    const inbox = readdirSync(`${box.workFolder}/inbox`);
    expect(inbox.map((name) => readdirSync(`${box.workFolder}/inbox/${name}`))).toEqual(lab.isOpenSsh ? [] : [[]]);
  });

  applyTest("removes only what it created, nobody edited and no other state claims", async (lab) => {
    const { box, project } = await setUp(lab);
    box.write("found", "the user's");
    await project.apply(set(box, { found: "ours", edited: "ours", shared: "ours", plain: "ours" }));
    await new Project(lab).apply(set(box, { shared: "ours", theirs: "theirs" }));
    box.write("edited", "by hand");

    const { output } = await project.apply(set(box, {}));
    expect(["found", "edited", "shared", "theirs"].map((name) => box.read(name))).toEqual([
      "ours",
      "by hand",
      "ours",
      "theirs",
    ]);
    expect(box.has("plain")).toBe(false);
    expect(output).toContain(`kept ${box.path("found")}: it was there before this set`);
    expect(output).toContain(`kept ${box.path("edited")}: it was edited on the host`);
    expect(output).toContain(`kept ${box.path("shared")}: another set has it`);
  });

  applyTest("a file moves between sets untouched, though the set that it leaves runs first", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (owner: string) => (stack) => {
      const host = new SshHost(stack, "box", box.props);
      const names = TerraformIterator.fromList(new TerraformVariable(stack, "names", { default: ["x"] }).listValue);
      const first = new RemoteFiles(stack, "first", { host, delivery });
      const second = new RemoteFiles(stack, "second", { host, delivery, dependsOn: [first] });
      (owner === "first" ? first : second)
        .addFile(box.path("moved"), watched("text"))
        .addEach("each", names, { path: box.path(`each-${names.key}`), ...watched("text") });
    };
    await project.apply(build("first"));
    const inodes = () =>
      ["moved", "each-x"]
        .map((name) => statSync(box.path(name), { bigint: true }))
        .map((s) => [s.ino, s.ctimeNs].join());
    const before = inodes();
    box.takeLog();
    await project.apply(build("second"));
    expect([inodes(), box.takeLog()]).toEqual([before, []]);
  });

  applyTest("a new key changes nothing, and a new machine at the old address gets everything", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (identity: string, privateKeyPath: string) => (stack) => {
      const files = set(box, { file: watched("text") }, {}, { identity, ssh: { ...box.ssh, privateKeyPath } })(stack);
      new RemoteCommand(stack, "command", {
        host: stack.node.findChild("box"),
        inline: ["echo command >>log"],
        dependsOn: [files],
      });
    };
    await project.apply(build("first", box.key));
    const newKey = await lab.newKey();
    box.authorize(newKey);
    expect(await project.plan(build("first", newKey))).toContain("No changes");

    rmSync(box.home, { recursive: true });
    mkdirSync(box.home);
    await project.apply(build("second", newKey));
    expect([box.read("file"), box.takeLog()]).toEqual(["text", ["changed", "after", "command"]]);

    // Made from an image of the old one: the files and the work folder are there already.
    await project.apply(build("third", newKey));
    expect(box.takeLog()).toEqual(["changed", "after", "command"]);
  });

  applyTest("a failed validate puts the old files back, and both a revert and a fix recover", async (lab) => {
    const { box, project } = await setUp(lab);
    const validated = (files) => set(box, files, { validate: ["! grep -r broken conf"] });
    const good = { "conf/main": watched("good", { mode: "0640" }), "conf/dropped": "old" };
    const broken = { "conf/main": watched("broken"), "conf/new/file": "new" };
    await project.apply(validated(good));
    box.takeLog();

    expect(await project.failToApply(validated(broken))).toContain(
      "validate failed with exit status 1. The old files are in place",
    );
    expect(readdirSync(box.path("conf")).sort()).toEqual(["dropped", "main"]);
    expect([box.read("conf/main"), box.mode("conf/main"), box.read("conf/dropped")]).toEqual(["good", "640", "old"]);
    await project.apply(validated(good));
    expect(box.takeLog()).toEqual([]);

    await project.failToApply(validated(broken));
    await project.apply(validated({ ...broken, "conf/main": watched("fixed") }));
    expect(readdirSync(box.path("conf")).sort()).toEqual(["main", "new"]);
    expect([box.read("conf/main"), box.takeLog()]).toEqual(["fixed", ["changed", "after"]]);
  });

  applyTest("a command stays owed until it succeeds, and an edited one runs once", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (...afterFiles: string[]) => set(box, { a: watched("a"), b: watched("b") }, { afterFiles });
    const needsFlag = build("test -e flag && true", "echo after >>log");

    expect(await project.failToApply(needsFlag)).toContain("afterFiles failed with exit status 1");
    expect([box.read("a"), box.takeLog()]).toEqual(["a", ["changed"]]);
    box.write("flag", "");
    await project.apply(needsFlag);
    expect(box.takeLog()).toEqual(["after"]);

    await project.failToApply(build("no-such-command"));
    await project.apply(build("echo corrected >>log"));
    expect(box.takeLog()).toEqual(["corrected"]);
    expect(await project.plan()).toContain("No changes");
  });

  applyTest("enforce repairs drift, and runs commands only then", async (lab) => {
    const { box, project } = await setUp(lab);
    await project.apply(set(box, { a: watched("a"), b: "b", c: "c" }, { enforce: true }));
    box.takeLog();
    await nextSecond();
    expect((await project.apply()).output).toContain("0 created, 0 updated, 0 removed, 3 unchanged");
    expect(box.takeLog()).toEqual([]);

    box.write("a", "drifted");
    rmSync(box.path("b"));
    chmodSync(box.path("c"), 0o777);
    await nextSecond();
    await project.apply();
    expect([box.read("a"), box.read("b"), box.mode("c"), box.takeLog()]).toEqual([
      "a",
      "b",
      "644",
      ["changed", "after"],
    ]);
  });

  applyTest("a folder arrives whole, and its renames and exec bits count", async (lab) => {
    const { box, project } = await setUp(lab);
    const long = `${"long-".repeat(30)}/${"é".repeat(100)}`;
    const names = [".hidden", "sub/my café.txt", "new\nline", "-dash", long];
    names.forEach((name) => lab.write(`site/${name}`, name));
    lab.write("site/run", "#!/bin/sh\n", 0o755);
    lab.write("site/sub/app.js.map", "excluded");
    mkdirSync(lab.path("site/empty"));
    symlinkSync(lab.write("outside", "linked"), lab.path("site/link"));
    const directories = {
      [box.path("www/")]: { source: lab.path("site"), exclude: ["*.map"], onChange: ["echo changed >>log"] },
    };
    const build = set(box, {}, { directories });

    await project.apply(build);
    expect(box.logins).toBe(lab.loginsFor(delivery === Delivery.BUNDLE ? 2 : 3));
    expect(names.map((name) => box.read(`www/${name}`))).toEqual(names);
    expect([box.mode("www/run"), box.read("www/link"), box.has("www/empty"), box.has("www/sub/app.js.map")]).toEqual([
      "755",
      "linked",
      true,
      false,
    ]);
    box.takeLog();

    box.write("www/not-ours", "kept");
    renameSync(lab.path("site/.hidden"), lab.path("site/renamed"));
    await project.apply(build);
    expect([box.has("www/.hidden"), box.read("www/renamed"), box.read("www/not-ours")]).toEqual([
      false,
      ".hidden",
      "kept",
    ]);
    chmodSync(lab.path("site/run"), 0o644);
    await project.apply(build);
    expect(box.mode("www/run")).toBe("644");
    expect(box.takeLog()).toEqual(["changed", "after", "changed", "after"]);
  });

  applyTest("addEach follows a list that only Terraform knows", async (lab) => {
    const { box, project } = await setUp(lab);
    const template = lab.write("vhost.tftpl", "server ${name};\n");
    project.synth((stack) => {
      const names = TerraformIterator.fromList(
        new TerraformVariable(stack, "names", { type: "list(string)" }).listValue,
      );
      set(
        box,
        {},
      )(stack)
        .addEach("vhosts", names, {
          path: box.path(`conf/${names.key}.conf`),
          content: Content.template(template, { name: names.key }),
          onChange: [`echo "reload ${names.value}" >>log`],
        })
        .addEach("markers", names, { path: box.path(`markers/${names.key}`), content: Content.text("same") });
    });
    await project.setVariables({ names: ["a", "b c"] }).apply();
    expect([box.read("conf/a.conf"), box.read("conf/b c.conf"), box.read("markers/a")]).toEqual([
      "server a;\n",
      "server b c;\n",
      "same",
    ]);
    expect(box.takeLog()).toEqual(["reload a", "reload b c", "after"]);

    await project.setVariables({ names: ["d", "a"] }).apply();
    expect([readdirSync(box.path("conf")).sort(), box.takeLog()]).toEqual([
      ["a.conf", "d.conf"],
      ["reload d", "after"],
    ]);
    await project.setVariables({ names: [] }).apply();
    expect(box.has("conf")).toBe(false);
  });

  applyTest("the host refuses bad destinations before it touches anything, and replaces a symlink", async (lab) => {
    const { box, project } = await setUp(lab);
    mkdirSync(box.path("folder"));
    box.write("file", "");
    const output = await project.failToApply(set(box, { good: "x", folder: "x", "file/below": "x" }));
    expect(output).toContain(`destination ${box.path("folder")} is a folder on the host`);
    expect(output).toContain(`${box.path("file")} must be a folder`);

    const fromVariables = (stack) => {
      const [path, mode] = ["path", "mode"].map((name) => new TerraformVariable(stack, name, {}).stringValue);
      set(box, { good: "x" })(stack).addFile(path, { content: Content.text("x"), mode });
    };
    const refused = await project.setVariables({ path: "~/relative", mode: "rw" }).failToApply(fromVariables);
    expect(refused).toMatch(/mode "rw" of .* destination "~\/relative" is not an absolute path/);
    expect(await project.setVariables({ path: box.path("good"), mode: "600" }).failToApply()).toContain(
      "is given twice",
    );
    expect(box.has("good")).toBe(false);

    box.write("target", "the user's");
    symlinkSync("target", box.path("link"));
    await project.setVariables({ path: box.path("link") }).apply();
    expect([box.read("target"), lstatSync(box.path("link")).isFile(), box.mode("link")]).toEqual([
      "the user's",
      true,
      "600",
    ]);
  });

  applyTest("a secret reaches neither state nor output, and the output stays readable", async (lab) => {
    const { box, project } = await setUp(lab);
    const secret = "hunter2-secret-value";
    const template = lab.write("secret.tftpl", "${secret}");
    const { output } = await project.setVariables({ secret }).apply((stack) => {
      const token = new TerraformVariable(stack, "secret", { sensitive: true }).stringValue;
      const files = {
        text: token,
        rendered: Content.template(template, { secret: token }),
        literal: "literal-content",
      };
      const site = set(box, files, { afterFiles: [`echo "${token}" >hook`, "echo hook is readable"] })(stack);
      new RemoteCommand(stack, "command", {
        host: stack.node.findChild("box"),
        inline: ['printf %s "$TOKEN" >environment', "echo command is readable"],
        environment: { TOKEN: token },
        triggers: { token, files: site.digest },
        onDestroy: [`echo "${token}"`],
      });
    });
    expect(["text", "rendered", "hook", "environment"].map((name) => box.read(name).trim())).toEqual(
      Array(4).fill(secret),
    );
    expect(output).toMatch(/hook is readable[^]*command is readable/);
    expect(output).not.toContain("suppressed");
    const key = readFileSync(box.key, "utf8").split("\n")[2];
    for (const hidden of [secret, btoa(secret), "literal-content", "printf", key]) {
      expect(output + project.state).not.toContain(hidden);
    }
  });

  applyTest("the synthesized folder applies elsewhere with its sources gone, binary files included", async (lab) => {
    const { box, project } = await setUp(lab);
    const binary = randomBytes(70_000);
    const files = {
      binary: Content.file(lab.write("src/binary", binary)),
      bytes: Content.bytes(binary),
      rendered: Content.template(lab.write("src/t.tftpl", "${n + 1}"), { n: 1 }),
    };
    const build = set(box, files, { directories: { [box.path("dir")]: { source: lab.path("src") } } });
    const copy = lab.newFolder("elsewhere");
    cpSync(project.synth(build).folder, copy, { recursive: true });
    const { json } = project;
    expect(new Project(lab).synth(build).json).toEqual(json);
    expect(JSON.stringify(json).length).toBeLessThan(binary.length);
    [lab.path("src"), project.outdir].forEach((folder) => rmSync(folder, { recursive: true }));
    project.folder = copy;
    await project.terraform("plan", "-out=saved");
    await nextSecond();
    await project.applyWith("saved");
    expect(await project.plan()).toContain("No changes");
    for (const name of ["binary", "bytes", "dir/binary"]) {
      expect(readFileSync(box.path(name)).equals(binary)).toBe(true);
    }
    expect(box.read("rendered")).toBe("2");
  });
});
