import { TerraformVariable } from "cdktf";
import {
  Content,
  LocalCommand,
  Provisioner,
  RemoteCommand,
  RemoteResource,
  RemoteSequence,
  RemoteValue,
  SshHost,
} from "cdktf-provision";
import { inspect } from "cdktf-provision/testing";
import { sha256 } from "../../lib/terraform/ids";
import { remote } from "../support/commands";
import { argumentsIn, serve } from "../support/downloads";
import { applyTest, labTest, opensshTest, rootTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { newStack } from "../support/synth";
import { ThrowawayHost } from "../support/throwaway-host";

const headers = { Authorization: "Bearer hunter2" };
const logging = (word: string) => `echo ${word} "$@" \${STAGE:-} >>log\n`;

opensshTest("a script from a URL is checked, runs again only for a new digest, and keeps its secrets", async (lab) => {
  const { box, project } = await setUp(lab);
  const [one, two] = [`${logging("one")}! mkdir once`, logging("two")];
  const running: string[] = [];
  const server = await serve(lab, {
    one: (_, response) => response.end(running.push(...argumentsIn(lab)) ? one : ""),
    two,
  });
  project.synth((stack) => {
    const [name, digest] = ["name", "digest"].map((id) => new TerraformVariable(stack, id, {}).stringValue);
    const key = new TerraformVariable(stack, "key", { sensitive: true }).stringValue;
    const script = Content.url(`${server.url}/${name}?key=${key}`, { sha256: digest, headers: { Authorization: key } });
    const props = {
      script,
      arguments: ["a"],
      environment: { STAGE: "prod" },
      retries: 1,
      showDiff: true,
      undo: [logging("undo")],
    };
    remote(box, props, { preview: true })(stack);
  });
  const plan = await project.setVariables({ name: "one", digest: sha256(one), key: "hunter2" }).plan();
  expect([plan, server.requests]).toEqual([expect.stringContaining("run the command"), []]);
  expect(plan).toContain(`sha256 ${sha256(one)}`);
  const { output } = await project.apply();
  expect([box.takeLog(), server.requests.splice(0)]).toEqual([
    ["one a prod", "one a prod"],
    [{ path: "one", login: "hunter2" }],
  ]);
  expect(running.join()).toContain("curl");
  expect(plan + output + project.state + running.join()).not.toContain("hunter2");
  expect(await project.setVariables({ name: "moved", key: "other" }).plan()).toContain("No changes");

  const failure = await project.setVariables({ name: "two", digest: sha256("wrong") }).failToApply();
  expect(failure).toContain(`has the SHA-256 ${sha256(two)}, and should have ${sha256("wrong")}. No script was run.`);
  expect(box.takeLog()).toEqual([]);
  await project.setVariables({ digest: sha256(two) }).apply();
  expect(box.takeLog()).toEqual(["two a prod"]);
});

applyTest.soak.onEach("client", "shell")(
  "a sequence downloads only the scripts that are to run, and all of a command's before its first",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const routes: Record<string, string> = { first: logging("first"), skipped: "", apply: "touch applied" };
    const server = await serve(lab, routes);
    project.synth((stack) => {
      const machine = new SshHost(stack, "box", { ...box.props, preview: lab.isOpenSsh });
      const host = new RemoteSequence(stack, "all", { host: machine });
      const script = server.content("skipped");
      new RemoteCommand(stack, "unless", { host, script, unless: ["true"] });
      new RemoteCommand(stack, "onlyIf", { host, script, onlyIf: ["false"] });
      const scripts = [
        Content.text(logging("local")),
        server.content("first"),
        server.content("last", logging("last"), headers),
      ];
      new RemoteCommand(stack, "several", { host, scripts });
      new RemoteResource(stack, "own", {
        host,
        check: ["test -e applied"],
        apply: server.content("apply", routes.apply, headers),
      });
    });
    const failure = await project.failToApply();
    expect(failure).toContain("cannot fetch scripts[2]: the server answered 404");
    expect([box.takeLog(), server.takePaths()]).toEqual([[], ["first", "last"]]);
    routes.last = logging("last");
    const { output } = await project.apply();
    expect([box.takeLog(), box.has("applied")]).toEqual([["local", "first", "last"], true]);
    expect(server.takePaths()).toEqual(["first", "last", "apply"]);
    expect(failure + output + project.state).not.toContain("hunter2");
  },
);

opensshTest.soak(
  "a script under once is tried again after a failed download, and is not downloaded once it has run",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const routes: Record<string, string> = {};
    const server = await serve(lab, routes);
    const migration = (word: string) =>
      remote(box, { once: "key", script: server.content(word, logging(word), headers) });
    expect(await project.failToApply(migration("one"))).toContain("the server answered 404");
    routes.one = logging("one");
    await project.apply();
    await project.apply(migration("two"));
    expect([box.takeLog(), server.takePaths()]).toEqual([["one"], ["one", "one"]]);
    expect(project.state).not.toContain("hunter2");
  },
);

rootTest.soak("a command's user gets the downloaded script, and nothing of its request", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh("mkdir -m 777 /opt/log");
  const script = '#!/bin/sh\nid -un >/opt/log/user; cat "${0%/*}"/commands >/opt/log/commands\n';
  const server = await serve(lab, { script });
  await new Project(lab).apply((stack) => {
    const host = new SshHost(stack, "box", as("deploy"));
    new RemoteCommand(stack, "command", { host, user: "app", script: server.content("script", script, headers) });
  });
  expect([machine.read("/opt/log/user"), server.requests[0].login]).toEqual(["app\n", headers.Authorization]);
  expect(machine.read("/opt/log/commands")).toMatch(
    /^job_user='app'\n(?![^]*download)[^]*\nscript 'the script' '\w{64}'\n$/,
  );
});

const DIGEST = sha256("");
const secret = Content.url("https://me:hunter2@example.com/get.sh?key=hunter2", { sha256: DIGEST, headers });

labTest("the JSON's comment and inspect show a script's digest, and no login, query or header", async (lab) => {
  const build = (stack) => {
    const host = new SshHost(stack, "other", { address: "203.0.113.8" });
    new RemoteCommand(stack, "command", { host, script: secret, showDiff: true });
  };
  const { stack } = newStack();
  build(stack);
  const shown = `(a script from https://example.com/get.sh with the SHA-256 ${DIGEST})`;
  const [{ commands, props }] = inspect(stack);
  expect([commands, props.script]).toEqual([[shown], { url: "https://example.com/get.sh", sha256: DIGEST }]);
  const json = JSON.stringify(new Project(lab).synth(build).json);
  expect([json, json.includes("hunter2")]).toEqual([expect.stringContaining(shown), false]);
});

test.each<[string, (stack, host) => unknown]>([
  ["a value", (stack, host) => new RemoteValue(stack, "it", { host, script: secret })],
  ["a local command", (stack) => new LocalCommand(stack, "it", { scripts: [secret] })],
  ["a provisioner", () => Provisioner.remoteExec({ script: secret })],
  [
    "a health check",
    (stack, host) => new RemoteCommand(stack, "it", { host, script: secret, healthCheck: { script: secret } }),
  ],
  ...["check", "undo", "remove"].map((prop): [string, (stack, host) => unknown] => [
    `a resource's ${prop}`,
    (stack, host) => new RemoteResource(stack, "it", { host, check: ["true"], apply: ["true"], [prop]: secret }),
  ]),
])("%s refuses a script from a URL", (_, build) => {
  const { stack, host } = newStack({ ssh: { client: "openssh" } });
  expect(() => build(stack, host)).toThrow(/is fetched by the host.*Give local content, or install it with a set/);
});
