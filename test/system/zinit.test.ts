import { TerraformVariable } from "cdktf";
import {
  Content,
  RemoteFiles,
  RemoteSequence,
  RemoteService,
  RemoteUser,
  RemovalPolicy,
  SshClient,
  SshHost,
} from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { SERVER } from "../support/services";
import { TOKEN_VALUE } from "../support/strings";
import { zinitHost } from "../support/zinit";

rootTest.quick.on({ client: SshClient.OPENSSH })(
  "a program on zinit is previewed without its secrets, runs as its user, follows a set, and is removed",
  async (lab) => {
    const machine = await zinitHost(lab);
    const login = (await machine.startSshd())("deploy");
    await machine.sh("chmod 1777 /srv");
    const project = new Project(lab).setVariables({ secret: TOKEN_VALUE });
    const build = (text?: string) => (stack) => {
      const asRoot = { host: new SshHost(stack, "box", { ...login, preview: true, removeOrphans: true }), sudo: true };
      const secret = new TerraformVariable(stack, "secret", { type: "string", sensitive: true }).stringValue;
      if (!text) return;
      const user = new RemoteUser(stack, "user", { ...asRoot, name: "web", system: true });
      const set = new RemoteFiles(stack, "set", { ...asRoot, files: { "/srv/web.conf": Content.text(text) } });
      new RemoteService(stack, "web", {
        ...asRoot,
        name: "web",
        program: { command: ["sh", "-c", SERVER, "web"], user: user.name, environment: { SECRET: secret } },
        reloadOn: [set],
        removalPolicy: RemovalPolicy.DESTROY,
      });
    };
    const first = await project.apply(build("1"));
    expect(first.output).toContain("test/web: create /etc/zinit/web.yaml");
    const process = "/proc/$(zinit status web | sed -n 's/^pid: //p')";
    expect(await machine.sh(`stat -c %U ${process}`)).toBe("web\n");
    const variables = await machine.sh(`setpriv --reuid web --regid web --clear-groups cat ${process}/environ`);
    expect(variables.split("\0")).toContain(`SECRET=${TOKEN_VALUE}`);

    const second = await project.apply(build("2"));
    expect([...new Set(second.output.match(/test\/web: .*/g))]).toEqual(["test/web: reload web"]);
    expect(machine.read("/srv/web.log")).toBe("start 1\nreload 2\n");

    await project.apply(build());
    expect(await machine.sh("find /etc/zinit -type f; pgrep -u web || :")).toBe("");
  },
);

rootTest.soak("in a sequence, services that a set's change breaks end up running on the old files", async (lab) => {
  const machine = await zinitHost(lab);
  const login = (await machine.startSshd())("deploy");
  const build = (a: string, b: string) => (stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", login), sudo: true });
    const files = { "/srv/a.conf": Content.text(a), "/srv/b.conf": Content.text(b) };
    const set = new RemoteFiles(stack, "set", { host, files });
    const running = (name: string) => ({ host, name, program: { command: ["sh", "-c", SERVER, name] } });
    new RemoteService(stack, "a", { ...running("a"), reloadOn: [set] });
    new RemoteService(stack, "b", { ...running("b"), restartOn: [set] });
  };
  const project = new Project(lab);
  await project.apply(build("1", "1"));
  const output = await project.failToApply(build("2", "bad"));
  expect(output).toMatch(/b did not stay up.*b: a bad config/);
  expect(output).not.toContain("Make both members");
  expect(machine.read("/srv/a.log")).toBe("start 1\nreload 2\nreload 1\n");
  expect(machine.read("/srv/b.log")).toMatch(/^start 1\n(start bad\n)+(start 1\n)+$/);
  expect(await machine.sh("zinit status b")).toContain("state: Running");
});
