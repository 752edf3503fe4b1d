// An etcd cluster that takes changes one node at a time. The hosts need etcd and etcdctl on their PATH, and no root.
import { App, Fn, TerraformIterator, TerraformOutput, TerraformStack, TerraformVariable, Token } from "cdktf";
import { Content, RemoteFiles, RemoteValue, SshHost } from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "etcd");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const node = TerraformIterator.fromMap(variable("nodes", "map(object({ address = string, folder = string }))").value);
const clientPort = variable("client_port", "number", 2379).stringValue;
const peerPort = variable("peer_port", "number", 2380).stringValue;

const nodes = new SshHost(stack, "node", {
  forEach: node,
  address: node.getString("address"),
  ssh: {
    user: variable("user", "string").stringValue,
    port: variable("port", "number", 22).numberValue,
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
});
const first = variable("first_node", "string", "a").stringValue;
const folder = node.getString("folder");
const clientUrl = `http://${nodes.address}:${clientPort}`;
const peerUrl = `http://${nodes.address}:${peerPort}`;

const secret = new RemoteValue(stack, "secret", {
  host: nodes,
  onlyOn: first,
  inline: ["test -s .etcd-secret || (umask 077 && head -c 18 /dev/urandom | base64 >.etcd-secret)", "cat .etcd-secret"],
});

const settings = {
  name: nodes.key,
  "data-dir": `${folder}/data`,
  "listen-client-urls": clientUrl,
  "advertise-client-urls": clientUrl,
  "listen-peer-urls": peerUrl,
  "initial-advertise-peer-urls": peerUrl,
  "initial-cluster": Fn.join(",", nodes.listOf(`${nodes.key}=${peerUrl}`)),
  "initial-cluster-token": secret.value,
  "heartbeat-interval": variable("heartbeat_ms", "number", 100).numberValue,
};

const cluster = new RemoteFiles(stack, "cluster", {
  host: nodes,
  files: {
    [`${folder}/etcd.yaml`]: { content: Content.yaml(settings), mode: "0600" },
    [`${folder}/restart.sh`]: Content.file(`${__dirname}/restart.sh`),
  },
  afterFiles: [`sh '${folder}/restart.sh' ${nodes.key} ${peerUrl} ${Fn.join(",", nodes.listOf(clientUrl))}`],
  healthCheck: { inline: [`etcdctl --endpoints ${clientUrl} --command-timeout 2s endpoint health`], timeout: "15s" },
  batchSize: 1,
  // A quorum cannot form one machine at a time.
  startTogether: true,
});

const members = new RemoteValue(stack, "members", {
  host: nodes,
  onlyOn: first,
  inline: [`etcdctl --endpoints ${clientUrl} member list | cut -d , -f 3 | sort | xargs`],
  triggers: { cluster: Token.asAny(cluster.digests) },
  sensitive: false,
});
new TerraformOutput(stack, "member_names", { value: members.value });

app.synth();
