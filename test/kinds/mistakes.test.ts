import { TerraformVariable } from "cdktf";
import {
  Content,
  RemoteCompose,
  RemoteFiles,
  RemoteFirewall,
  RemoteHostname,
  RemoteRelease,
  RemoteSwap,
} from "cdktf-provision";
import { inspect } from "cdktf-provision/testing";
import { on, x } from "../support/mistakes";
import { jsonOf, newStack } from "../support/synth";

const git = { url: "https://deploy:s3cr3t@example.com/app.git", commit: "a".repeat(40) };
const RELEASE = { root: "/srv/app", version: "1", git };
const release = (props) => () => on(RemoteRelease)({ ...RELEASE, ...props });
const compose = (props) => () => on(RemoteCompose)({ name: "shop", file: x, ...props });
const rule = (props) => () => on(RemoteFirewall)({ allow: [{ port: 80, ...props }] });

test.each([
  ...["../x", "a/b", ".", "", "-r", "a b"].map((version) => [release({ version }), "Give a name for one folder"]),
  ...["srv", "/", "/srv/../etc", "/a\nb"].map((root) => [release({ root }), "Give an absolute path"]),
  ...["../x", "/etc", "a/../..", ".", ""].map((path) => [release({ shared: [path] }), "stays inside the release"]),
  [release({ shared: ["var/log", "var"] }), 'shared has "var/log" and "var", which holds it'],
  [release({ git: { ...git, commit: "main" } }), "a branch or a tag can move"],
  [release({ git: { ...git, url: `-${git.url}` } }), "git.url is missing, or is no URL of a repository."],
  [release({ git: { ...git, branch: "main" } }), "git.branch is not a prop"],
  [release({ source: "." }), "Found source and git"],
  [release({ git: undefined, source: "nowhere" }), "does not exist"],
  [release({ git: undefined, archive: x, exclude: ["a"] }), "exclude is for a source"],
  [release({ git: undefined, source: __filename }), "Give a tar or a zip as archive"],
  [release({ git: undefined, source: "https://example.com/app.tgz" }), "Write Content.url"],
  [release({ keep: 0 }), "it counts the live release"],
  [release({ shared: "uploads" }), 'shared is "uploads". Give a list of strings.'],
  [release({ biuld: ["make"] }), "biuld is not a prop. Write build."],
  [compose({ name: "My Shop" }), "Give small letters"],
  [compose({ file: "compose.yaml" }), 'Give Content.file("compose.yaml")'],
  [compose({ environment: { DOCKER_HOST: "x" } }), "would steer Docker's own command"],
  [compose({ environment: { "A-B": "x" } }), 'environment has the name "A-B"'],
  [compose({ registries: [{ server: "https://ghcr.io", user: "a", password: "b" }] }), "server is not a host"],
  [compose({ registries: [{ server: "ghcr.io", user: "a" }] }), "registries[0].password is missing"],
  [compose({ restartOn: ["config"] }), "restartOn[0]"],
  ...[0, 65536, 1.5, undefined].map((port) => [rule({ port }), "Give a port from 1 to 65535"]),
  [rule({ port: "80" }), 'allow[0].port is "80". Give a number.'],
  [rule({ toPort: 79 }), "toPort is below its port"],
  [rule({ protocol: "icmp" }), 'Use "tcp" or "udp"'],
  ...["example.com", "10.0.0.0/33", "10.0.0", "::/129", "fe80::1%eth0", "", "1.2.3.4 accept"].map((network) => [
    rule({ from: [network] }),
    "is no address or network",
  ]),
  ...["web_1", "-a", "a..b", "a.", "x".repeat(65)].map((name) => [
    () => on(RemoteHostname)({ name }),
    "Give at most 64",
  ]),
  [() => on(RemoteSwap)({ sizeMb: 0.5 }), "Give a whole number of MiB"],
  [() => on(RemoteSwap)({ sizeMb: 1, path: "/my swap" }), "Give an absolute path"],
] as [() => unknown, string][])("mistake %# is refused with the construct's path", (make, message) => {
  expect(make).toThrow(/^web\/it: (?!.*s3cr3t)/);
  expect(make).toThrow(message);
});

test("two steps cannot have one subject on a machine", () => {
  const { stack, host } = newStack();
  new RemoteRelease(stack, "first", { host, ...RELEASE });
  new RemoteRelease(stack, "elsewhere", { host, ...RELEASE, root: "/srv/other" });
  expect(() => new RemoteRelease(stack, "second", { host, ...RELEASE, root: "/srv/app/" })).toThrow(
    "web/second: web/first has the releases in /srv/app too, on the same host.",
  );
});

test("people see a release's props and its build, and nothing of its script", () => {
  const { stack, host } = newStack();
  const version = new TerraformVariable(stack, "release", {}).stringValue;
  const app = new RemoteRelease(stack, "app", {
    host,
    root: "/srv/app/",
    version,
    archive: Content.text("x"),
    build: ["make"],
  });
  expect([app.path, app.current]).toEqual([`/srv/app/releases/${version}`, "/srv/app/current"]);
  expect(inspect(stack)).toMatchObject([
    { kind: "RemoteRelease", props: { version: "${var.release}" }, commands: ["make"] },
  ]);
  expect(JSON.stringify(stack.toTerraform())).toMatch(/^(?!.*check_settings).*"commands":\["make"\]/);
});

test("a set may not write below the link that the next release replaces", () => {
  const { stack, host } = newStack();
  const { current } = new RemoteRelease(stack, "app", { host, ...RELEASE });
  const set = new RemoteFiles(stack, "config", {
    host,
    files: { [`${current}.conf`]: x },
    links: { "/var/www": current },
  });
  jsonOf(stack);
  set.addFile(`${current}/config.yml`, x);
  expect(() => jsonOf(stack)).toThrow("web/config has /srv/app/current/config.yml, which this step replaces");
});
