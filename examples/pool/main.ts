// A deploy that rolls through the machines behind a load balancer, as one transaction. They need nginx and curl on their PATH,
// and no root. To try a release on one machine first, apply with: -var 'canaries=["a"]'
import { readdirSync, readFileSync } from "node:fs";
import { App, TerraformIterator, TerraformStack, TerraformVariable, Token } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost, UndoScope } from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "pool");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const machine = TerraformIterator.fromMap(
  variable("machines", "map(object({ address = string, folder = string }))").value,
);
const machines = new SshHost(stack, "machine", {
  forEach: machine,
  address: machine.getString("address"),
  ssh: {
    user: variable("user", "string").stringValue,
    port: variable("port", "number", 22).numberValue,
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
});
const folder = machine.getString("folder");
const listen = `${machines.address}:${variable("http_port", "number", 8080).stringValue}`;

// The load balancer sends requests only to a machine that serves /ready, and says when it has noticed: see haproxy.cfg.
const status = variable("balancer_status", "string").stringValue;
const waitUntil = (state: string) => `curl -fsS --retry 30 --retry-delay 1 http://${status}/${machines.key}/${state}`;
const host = new RemoteSequence(stack, "deploy", {
  host: machines,
  batchSize: 1,
  maxUnreachable: 1,
  undoScope: UndoScope.FLEET,
  rollOutTo: variable("canaries", "list(string)", Token.nullValue()).listValue,
  label: variable("commit", "string", Token.nullValue()).stringValue,
  beforeChange: [`rm -f '${folder}/ready'`, waitUntil("out")],
  healthCheck: { inline: [`curl -fsS http://${listen}/`], timeout: "5s" },
  afterChange: [`touch '${folder}/ready'`, waitUntil("in")],
});

// Each runs on one machine, before any has the new pages. This database takes SQL over HTTP.
const database = variable("database_url", "string").stringValue;
for (const name of readdirSync(`${__dirname}/migrations`).sort()) {
  new RemoteCommand(stack, name, {
    host,
    once: name,
    environment: { DATABASE: database, SQL: readFileSync(`${__dirname}/migrations/${name}`, "utf8") },
    inline: ['curl -fsS --data-binary "$SQL" "$DATABASE"'],
  });
}

const pages = new RemoteFiles(stack, "pages", {
  host,
  directories: { [`${folder}/www`]: { source: `${__dirname}/www`, purge: true } },
});
new RemoteFiles(stack, "server", {
  host,
  files: {
    [`${folder}/nginx.conf`]: Content.template(`${__dirname}/nginx.conf.tftpl`, { listen, name: machines.key }),
    [`${folder}/restart.sh`]: Content.file(`${__dirname}/restart.sh`),
  },
  afterFiles: [`sh '${folder}/restart.sh'`],
});
new RemoteCommand(stack, "warm", { host, runOn: [pages], inline: [`curl -sS -o /dev/null http://${listen}/`] });

app.synth();
