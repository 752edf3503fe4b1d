import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { DataResource, Fn, TerraformIterator, TerraformVariable } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, opensshTest, setUp } from "../support/needs";

applyTest.onEach("client")("switching deliveries, either way, changes no file and runs no command", async (lab) => {
  const { box, project } = await setUp(lab);
  lab.write("site/small", "small");
  lab.write("site/large", randomBytes(1_100_000));
  const build =
    (delivery: Delivery, more = {}) =>
    (stack) => {
      const host = new SshHost(stack, "box", box.props);
      const name = TerraformIterator.fromList(new TerraformVariable(stack, "names", { default: ["a"] }).listValue);
      const files = new RemoteFiles(stack, "set", {
        host,
        delivery,
        files: { [box.path("plain")]: { content: Content.text("x"), onChange: ["echo changed >>log"] }, ...more },
        directories: { [box.path("site")]: { source: lab.path("site") } },
        validate: ["echo validate >>log"],
        afterFiles: ["echo after >>log"],
      }).addEach("each", name, { path: box.path(`each-${name.key}`), content: Content.text(name.key) });
      new RemoteCommand(stack, "command", {
        host,
        inline: ["echo command >>log"],
        triggers: { files: files.digest },
      });
    };
  const stamps = () =>
    ["plain", "site/small", "site/large", "each-a"].map(
      (name) => `${statSync(box.path(name), { bigint: true }).ctimeNs}`,
    );
  await project.apply(build(Delivery.PER_FILE, { [box.path("dropped")]: Content.text("x") }));
  await project.apply(build(Delivery.BUNDLE));
  expect(box.has("dropped")).toBe(false);
  const before = stamps();
  box.takeLog();
  for (const delivery of [Delivery.PER_FILE, Delivery.BUNDLE]) {
    await project.apply(build(delivery));
    expect([stamps(), box.takeLog()]).toEqual([before, []]);
  }
});

applyTest.onEach("client")("a large file is not sent again when only a small one changed", async (lab) => {
  const { box, project } = await setUp(lab);
  const large = randomBytes(3_000_000);
  const build = (small: string) => (stack) => {
    const files = { [box.path("large")]: Content.bytes(large), [box.path("small")]: Content.text(small) };
    new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: Delivery.BUNDLE, files });
  };
  await project.apply(build("one"));
  expect(box.logins).toBe(lab.loginsFor(3));
  expect((await project.apply(build("two"))).created).toEqual(["set_after_files", "set_after_files_seen[0]"]);
  expect([box.logins, box.read("small"), readFileSync(box.path("large")).equals(large)]).toEqual([
    lab.loginsFor(3) + 1,
    "two",
    true,
  ]);
  expect(project.json.provider).toBeUndefined();
});

applyTest.onEach("client")(
  "small files that add up to more than a script should hold go as one upload",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const files = Array.from({ length: 20 }, () => randomBytes(1_000_000));
    files.forEach((data, i) => lab.write(`site/${i}`, data));
    await project.apply((stack) => {
      const directories = { [box.path("site")]: { source: lab.path("site") } };
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        delivery: Delivery.BUNDLE,
        directories,
      });
    });
    expect([box.logins, files.every((data, i) => readFileSync(box.path(`site/${i}`)).equals(data))]).toEqual([
      lab.loginsFor(3),
      true,
    ]);
  },
);

opensshTest("a bundle takes a list, a folder and an owner that are known only during the apply", async (lab) => {
  const { box, project } = await setUp(lab);
  lab.write("site/sub/page", "page");
  await project.apply((stack) => {
    const { id } = new DataResource(stack, "late");
    const known = Fn.substr(id, 0, 0);
    const part = TerraformIterator.fromList(Fn.split(",", Fn.join("", [known, "a,b"])));
    new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: Delivery.BUNDLE })
      .addEach("parts", part, { path: box.path(`parts/${part.key}`), content: Content.text(id) })
      .addDirectory(box.path(`site${known}`), {
        source: lab.path("site"),
        owner: `${box.user}${known}`,
        mode: `600${known}`,
      });
  });
  expect([box.read("parts/b").length, box.read("site/sub/page"), box.mode("site/sub/page")]).toEqual([
    36,
    "page",
    "600",
  ]);
  expect(await project.plan()).toContain("No changes");
});
