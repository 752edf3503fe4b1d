// A Compose project of two services and a volume, from a private registry, behind a firewall.
// To deploy, push the images under their tag `live`, and give the next `build`.
import { App, TerraformStack, TerraformVariable } from "cdktf";
import {
  Content,
  RemoteCompose,
  RemoteFirewall,
  RemotePackages,
  RemoteSequence,
  RemoteService,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "compose");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const secret = (name: string) => new TerraformVariable(stack, name, { type: "string", sensitive: true }).stringValue;
const registry = variable("registry", "string").stringValue;

const box = new SshHost(stack, "box", {
  address: variable("address", "string").stringValue,
  ssh: {
    user: variable("user", "string").stringValue,
    port: variable("port", "number", 22).numberValue,
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
  removeOrphans: true,
});
const host = new RemoteSequence(stack, "deploy", { host: box, sudo: true, detectDrift: true });
const removable = { host, removalPolicy: RemovalPolicy.DESTROY };

// These are the names in Debian 13.
const packages = variable("packages", "list(string)", ["docker.io", "docker-cli", "docker-compose", "nftables"]);
new RemotePackages(stack, "engine", { host, install: packages.listValue });
new RemoteFirewall(stack, "firewall", {
  ...removable,
  allow: [{ port: 80 }, { port: 9000, from: variable("office", "list(string)", []).listValue }],
});
new RemoteService(stack, "docker", { host, name: "docker" });

new RemoteCompose(stack, "shop", {
  ...removable,
  name: "shop",
  file: Content.file(`${__dirname}/compose.yaml`),
  environment: { REGISTRY: registry, STORE_PASSWORD: secret("store_password") },
  registries: [{ server: registry, user: "deploy", password: secret("registry_password") }],
  triggers: { build: variable("build", "string").stringValue },
});

app.synth();
