import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Op, TerraformCount, TerraformVariable } from "cdktf";
import {
  Content,
  RemoteCommand,
  RemoteRelease,
  RemoteSequence,
  RemovalPolicy,
  SshHost,
  UndoScope,
} from "cdktf-provision";
import { tarOf, zipOf } from "../support/archives";
import { serve } from "../support/downloads";
import { startFleet } from "../support/fleet";
import { Repository } from "../support/git";
import { applyTest, rootTest, setUp, testWith } from "../support/needs";
import { Project } from "../support/project";
import { setUpSudo } from "../support/sudo";

applyTest.quick.onEach("client")(
  "a release is built once, goes live, and is gone if it is not healthy",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const root = box.path("my app");
    const release = (version: string) => (stack) => {
      lab.write("build/café $x/version", version);
      lab.write("build/var/up loads/log", "shipped\n");
      lab.write("build/.git/config", "");
      new RemoteRelease(stack, "app", {
        ...{
          host: new SshHost(stack, "box", box.props),
          root,
          version,
          source: lab.path("build"),
          shared: ["var/up loads"],
        },
        build: ["pwd >built-in", `echo ${version} >>var/up\\ loads/log`],
        healthCheck: { inline: ["! grep -q bad my\\ app/current/caf*/version"], timeout: "1ms", stableFor: "0s" },
      });
    };
    await project.apply(release("1"));
    expect(await project.failToApply(release("bad"))).toContain(
      "healthCheck failed with exit status 1. The change is undone.",
    );
    expect(
      ["current/café $x/version", "current/built-in", "shared/var/up loads/log"].map((each) =>
        box.read(`my app/${each}`),
      ),
    ).toEqual(["1", `${root}/releases/1\n`, "shipped\n1\nbad\n"]);
    expect([readdirSync(`${root}/releases`), box.has("my app/current/.git")]).toEqual([["1"], false]);
  },
);

applyTest.on({ client: "openssh" })(
  "going back writes no file, pruning keeps those that were live last, and a version takes no other content",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const root = box.path("app");
    box.write("app/releases/by-hand/notes", "theirs");
    const release =
      (version: string, text = version, props = {}) =>
      (stack) => {
        lab.write("build/version", text);
        const host = new RemoteSequence(stack, "all", {
          host: new SshHost(stack, "box", { ...box.props, preview: true }),
        });
        const options = {
          host,
          root,
          version,
          source: lab.path("build"),
          keep: 2,
          shared: ["data"],
          detectDrift: true,
        };
        const app = new RemoteRelease(stack, "app", { ...options, ...props });
        new RemoteCommand(stack, "restart", {
          host,
          runOn: [app],
          inline: [`cat ${app.current}/version >>log; echo >>log`],
        });
      };
    const state = () => [readlinkSync(`${root}/current`), readdirSync(`${root}/releases`).join(" "), ...box.takeLog()];
    await project.apply(release("1"));
    const written = statSync(`${root}/releases/1/version`);
    expect(await project.plan(release("2"))).toMatch(/build the release 2[^]*current at 2/);
    await project.apply();
    await project.apply(release("1"));
    expect(statSync(`${root}/releases/1/version`)).toMatchObject({ ino: written.ino, ctimeMs: written.ctimeMs });
    await project.apply(release("3"));
    expect(state()).toEqual(["releases/3", "1 3 by-hand", "1", "2", "1", "3"]);
    expect(readdirSync(box.path(".cdktf-provision/inbox")).filter((name) => !name.endsWith(".sh"))).toHaveLength(1);

    expect(await project.failToApply(release("1", "other"))).toContain(
      "made with other files or modes, and a release does not change",
    );
    expect(await project.failToApply(release("4", "4", { shared: ["version"] }))).toContain("is a file in the release");
    expect(await project.failToApply(release("by-hand"))).toContain("no release has made it");
    await project.apply(release("3"));
    box.write("app/shared/data/rows", "precious");
    rmSync(`${root}/releases/3`, { recursive: true });
    expect(await project.plan()).toContain("the release 3 is missing");
    await project.apply();
    expect([...state(), box.read("app/current/data/rows")]).toEqual(["releases/3", "1 3 by-hand", "3", "precious"]);
    expect((await project.apply()).created).toEqual([]);
  },
);

applyTest.on({ client: "openssh" }).soak.across("shell")(
  "archives: a tar, a zip and a download, and those that are refused",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const tar = gzipSync(
      tarOf(
        { name: "top/run", text: "1", mode: 0o4777 },
        { name: "top/python", target: "/usr/bin/python3" },
        { name: "top/out", target: box.path("") },
      ),
    );
    const server = await serve(lab, { "app.tgz": tar });
    const release =
      (version: string, archive: Content, props = {}) =>
      (stack) =>
        new RemoteRelease(stack, "app", {
          host: new SshHost(stack, "box", box.props),
          root: box.path("app"),
          version,
          archive,
          strip: 1,
          ...props,
        });
    await project.apply(release("1", server.content("app.tgz")));
    expect([statSync(box.path("app/current/run")).mode & 0o7777, readlinkSync(box.path("app/current/python"))]).toEqual(
      [0o755, "/usr/bin/python3"],
    );
    await project.apply(release("2", Content.bytes(zipOf({ name: "top/run", text: "2" }))));
    expect(box.read("app/current/run")).toBe("2");
    await project.apply(release("1", server.content("app.tgz")));
    expect(server.takePaths()).toEqual(["app.tgz"]);

    box.write("data/rows", "precious");
    for (const [archive, props, message] of [
      [tarOf({ name: "top/../../x" }), {}, "outside its folder"],
      [tarOf({ name: "a/x" }, { name: "b/x" }), {}, "exactly one folder"],
      [tar.subarray(0, 60), {}, "is damaged"],
      [tar, { shared: ["out/data"] }, "goes through out, which is a link"],
    ] as const) {
      expect(await project.failToApply(release("3", Content.bytes(archive), props))).toContain(message);
    }
    expect([box.read("app/current/run"), box.read("data/rows"), readdirSync(box.path("app/releases"))]).toEqual([
      "1",
      "precious",
      ["1", "2"],
    ]);
  },
);

testWith("terraform", "sshd", "git").on({ client: "openssh" })(
  "a commit comes from git, whose login reaches no state, log or argument list",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const repository = new Repository(lab);
    const inner = await repository.commit({ version: "inner" });
    await repository.git("clone", "-q", ".", "vendor");
    const commit = await repository.commit({
      ...{ version: "1", run: "#!/bin/sh\n", ".gitattributes": "run export-ignore\n" },
      ".gitmodules": '[submodule "vendor"]\npath = vendor\nurl = ../app.git\n',
    });
    expect(await repository.git("ls-tree", commit, "vendor")).toContain(inner);
    await repository.commit({ version: "2" });
    let commandLines = "";
    const address = await repository.serve("deploy:s3cr3t/7f3a", () => {
      for (const id of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
        try {
          commandLines += readFileSync(`/proc/${id}/cmdline`, "utf8");
        } catch {
          // It has ended.
        }
      }
    });
    project.synth((stack) => {
      const [login, id] = ["login", "commit"].map((name) => new TerraformVariable(stack, name, {}).stringValue);
      const host = new SshHost(stack, "box", { ...box.props, preview: true });
      new RemoteRelease(stack, "app", {
        host,
        root: box.path("app"),
        version: id,
        git: { url: `http://${login}${address}`, commit: id },
      });
    });
    const failure = (variables) =>
      project.setVariables({ login: "deploy:s3cr3t%2F7f3a@", commit, ...variables }).failToApply();
    const outputs = [
      await failure({ commit: "main" }),
      await failure({ commit: "0".repeat(40) }),
      await failure({ login: "" }),
    ];
    expect(outputs).toEqual(
      ["is not a full commit id", "there is no such commit", "terminal prompts disabled"].map((each) =>
        expect.stringContaining(each),
      ),
    );
    expect(box.has("app")).toBe(false);

    outputs.push((await project.setVariables({ login: "deploy:s3cr3t%2F7f3a@" }).apply()).output);
    expect([box.read("app/current/version"), readdirSync(box.path("app/current"), { recursive: true }).sort()]).toEqual(
      ["1", [".gitattributes", ".gitmodules", "run", "vendor", "vendor/version", "version"]],
    );
    expect(commandLines).toContain(address);
    expect([...outputs, project.state, commandLines].filter((each) => each.includes("s3cr3t"))).toEqual([]);
  },
);

rootTest.on({ client: "openssh" }).onEach("shell")(
  "its user owns a release, root follows none of that user's links, and a removal leaves shared",
  async (lab) => {
    const { machine, as, project } = await setUpSudo(lab, "Defaults umask=027");
    lab.write("build/version", "1");
    lab.write("build/key", "private", 0o600);
    symlinkSync("/usr/bin/python3", lab.path("build/python"));
    await machine.sh(
      "mkdir -p /srv/app/shared /srv/victim; echo A=1 >/srv/app/shared/.env; echo precious >/srv/victim/rows",
    );
    const releases =
      (version: string, id = "app") =>
      (stack) => {
        const box = new SshHost(stack, "box", { ...as("deploy"), removeOrphans: true });
        const host = new RemoteSequence(stack, "all", { host: box });
        const common = {
          host,
          version,
          source: lab.path("build"),
          keepLinks: true,
          keep: 1,
          removalPolicy: RemovalPolicy.DESTROY,
        };
        const build = ["id -un >builder", "mkdir -p cache/deep; touch cache/deep/x; chmod 555 cache/deep"];
        new RemoteRelease(stack, id, { ...common, root: "/srv/app", user: "app", shared: [".env", "uploads"], build });
        new RemoteRelease(stack, "at-home", { ...common, root: "/home/guest/app", user: "guest", build });
      };
    await project.apply(releases("1"));
    const paths = ["releases", "current/", "current/version", "current/key", "shared/uploads"].map(
      (each) => `/srv/app/${each}`,
    );
    expect(await Promise.all([...paths, "/home/guest/app"].map((each) => machine.attributes(each)))).toEqual([
      ...["755 root:root", "755 app:app", "644 app:app", "600 app:app", "755 app:app", "755 guest:guest"],
    ]);
    expect(await machine.sh("cd /srv/app/current; cat builder .env; readlink python")).toBe(
      "app\nA=1\n/usr/bin/python3\n",
    );

    await machine.sh(`echo precious >/srv/app/shared/uploads/rows; mkdir /srv/app/current/by-root; touch /srv/app/current/by-root/x
      runuser -u app -- ln -s /srv/victim /srv/app/current/trap
      runuser -u guest -- sh -c 'cd ~/app; mv releases/1 kept; ln -s /srv/victim releases/1; ln -s /srv/victim/rows .releases.next'`);
    expect(await project.failToApply(releases("2", "renamed"))).toContain("Permission denied");
    await machine.sh("rm /home/guest/app/.releases.next");
    expect((await project.apply()).output).toContain("it stays, since test/renamed wants it");
    expect(await machine.sh("ls /srv/app/releases /home/guest/app/releases | xargs")).toBe(
      "/home/guest/app/releases: 2 /srv/app/releases: 2\n",
    );

    await project.destroy();
    expect(await machine.sh("ls -A /srv/app; cat /srv/app/shared/uploads/rows /srv/victim/rows")).toBe(
      "shared\nprecious\nprecious\n",
    );
  },
);

applyTest
  .on({ client: "openssh" })
  .soak(
    "a lone release outlasts a rename, with movedFrom or without, and its root goes only if it made that",
    async (lab) => {
      const { box, project } = await setUp(lab);
      lab.write("build/version", "1");
      mkdirSync(box.path("found"));
      const releases = (id?: string, movedFrom?: string) => (stack) => {
        const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
        const common = {
          host,
          version: "1",
          source: lab.path("build"),
          build: [`echo built >>${box.path("log")}`],
          removalPolicy: RemovalPolicy.DESTROY,
        };
        if (id) new RemoteRelease(stack, id, { ...common, root: box.path("app"), movedFrom });
        if (id) new RemoteRelease(stack, "other", { ...common, root: box.path("found") });
      };
      for (const [id, movedFrom] of [["first"], ["second", "first"], ["third"]]) {
        await project.apply(releases(id, movedFrom));
        expect([id, box.read("app/current/version")]).toEqual([id, "1"]);
      }
      expect(box.takeLog()).toEqual(["built", "built"]);
      await project.apply(releases());
      expect([box.has("app"), readdirSync(box.path("found")), readdirSync(box.path(".cdktf-provision/inbox"))]).toEqual(
        [false, [], []],
      );
    },
  );

applyTest.on({ client: "openssh" }).soak("a fleet goes back to a release that keep would have pruned", async (lab) => {
  const [boxes, project] = [await startFleet(lab, 2), new Project(lab)];
  const release = (version: string) => (stack) => {
    lab.write("build/version", version);
    const count = TerraformCount.of(2);
    const fleet = new SshHost(stack, "fleet", {
      count,
      address: `127.0.0.${Op.add(count.index, 1)}`,
      ssh: boxes[0].ssh,
    });
    const healthCheck = {
      inline: [`test ${fleet.key} = 0 || grep -v bad app/current/version`],
      timeout: "1ms",
      stableFor: "0s",
    };
    const host = new RemoteSequence(stack, "all", { host: fleet, undoScope: UndoScope.FLEET, healthCheck });
    const root = fleet.pick(boxes.map((box) => box.path("app")));
    new RemoteRelease(stack, "app", { host, root, version, source: lab.path("build"), keep: 1 });
  };
  const state = () =>
    boxes.map((box) => `${box.read("app/current/version")} of ${readdirSync(box.path("app/releases"))}`);
  await project.apply(release("1"));
  expect(await project.failToApply(release("bad"))).toContain("healthCheck failed");
  expect(state()).toEqual(["1 of 1", "1 of 1"]);
  await project.apply(release("2"));
  expect(state()).toEqual(["2 of 2", "2 of 2"]);
});
