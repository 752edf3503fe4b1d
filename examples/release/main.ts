// A service from a release archive that is chosen by architecture, beside a package from a vendor's repository.
// To upgrade, give another `release` and its `digests`. To remove it all, destroy.
import { App, Fn, TerraformStack, TerraformVariable, Token } from "cdktf";
import {
  Content,
  RemoteFacts,
  RemoteFiles,
  RemotePackages,
  RemoteRepository,
  RemoteSequence,
  RemoteService,
  RemoteUser,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "release");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const release = variable("release", "string").stringValue;
const digests = variable("digests", "object({ amd64 = string, arm64 = string })").value;
const downloads = variable("downloads_url", "string").stringValue;
const listen = variable("listen", "string", "127.0.0.1:9100").stringValue;

const box = new SshHost(stack, "box", {
  address: variable("address", "string").stringValue,
  ssh: {
    user: variable("user", "string").stringValue,
    port: variable("port", "number", 22).numberValue,
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
  removeOrphans: true,
});
const host = new RemoteSequence(stack, "deploy", {
  host: box,
  sudo: true,
  healthCheck: { inline: [`curl -fsS http://${listen}/`], timeout: "10s" },
});
const removable = { host, removalPolicy: RemovalPolicy.DESTROY };
const facts = new RemoteFacts(stack, "facts", { host });

new RemoteRepository(stack, "vendor", {
  ...removable,
  name: "vendor",
  url: variable("repository_url", "string").stringValue,
  key: Content.text(variable("repository_key", "string").stringValue),
  suite: "stable",
});
new RemotePackages(stack, "agent", { ...removable, install: ["vendor-agent"], recommends: false });

const account = new RemoteUser(stack, "account", { ...removable, name: "exporter", system: true });
const digestFor = (architecture: string) => Token.asString(Fn.lookup(digests, architecture));
const archive = Content.url(`${downloads}/exporter-${release}-${facts.architecture}.tar.gz`, {
  sha256: facts.choose("architecture", { amd64: digestFor("amd64"), arm64: digestFor("arm64") }),
});
const program = new RemoteFiles(stack, "program", {
  host,
  directories: { "/opt/exporter": { archive, strip: 1, purge: true } },
});
new RemoteService(stack, "service", {
  ...removable,
  name: "exporter",
  program: { command: ["/opt/exporter/exporter", listen], user: account.name },
  restartOn: [program],
});

app.synth();
