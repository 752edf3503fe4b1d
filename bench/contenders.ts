import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Lab } from "../test/support/lab";
import { Project } from "../test/support/project";
import type { Sshd } from "../test/support/sshd";
import { tool } from "../test/support/tools";
import { measure, type Sample } from "./measure";

export interface Course {
  lab: Lab;
  box: Sshd;
  /** The proxy's port, or sshd's own. */
  port: number;
  source: string;
  target: string;
}

export interface Entrant {
  /** Makes the target match the source, and runs one command afterwards. */
  deploy(): Promise<Sample & { synth?: Sample }>;
  stateBytes?(): number;
}

export const SSH_OPTIONS = [
  "-F",
  "/dev/null",
  "-o",
  "StrictHostKeyChecking=no",
  "-o",
  "UserKnownHostsFile=/dev/null",
  "-o",
  "LogLevel=error",
];

async function apply(project: Project) {
  await project.init();
  return measure(() => project.start("apply", "-auto-approve"));
}

const library =
  (delivery: string, client = "built-in") =>
  ({ lab, box, port, source, target }: Course): Entrant => {
    const project = new Project(lab);
    const args = [
      project.outdir,
      delivery,
      source,
      target,
      JSON.stringify({ ...box.props, ssh: { ...box.ssh, port, client } }),
    ];
    return {
      async deploy() {
        const synth = await measure(() => lab.start(process.execPath, [join(__dirname, "synth.cjs"), ...args]));
        return { ...(await apply(project)), synth };
      },
      stateBytes: () => project.state.length,
    };
  };

/** for_each over a local, content in triggers, a file provisioner, then an aggregator. */
function byHand({ lab, box, port, source, target }: Course): Entrant {
  const project = new Project(lab);
  const connection = { host: box.address, port, user: box.user, private_key: `\${file("${box.key}")}`, agent: false };
  const config = {
    terraform: { required_providers: { null: { source: "hashicorp/null", version: "3.2.4" } } },
    locals: { files: `\${{ for name in fileset("${source}", "*") : name => file("${source}/\${name}") }}` },
    resource: {
      null_resource: {
        file: {
          for_each: "${local.files}",
          triggers: { content: "${each.value}" },
          provisioner: [{ file: { content: "${each.value}", destination: `${target}/\${each.key}`, connection } }],
        },
        after_files: {
          triggers: { files: '${join(",", [for file in null_resource.file : file.id])}' },
          provisioner: [
            { "remote-exec": { inline: ["true"], connection: { ...connection, script_path: "./after-%RAND%.sh" } } },
          ],
        },
      },
    },
  };
  mkdirSync(project.folder, { recursive: true });
  writeFileSync(join(project.folder, "cdk.tf.json"), JSON.stringify(config));
  return { deploy: () => apply(project), stateBytes: () => project.state.length };
}

function tarOverSsh({ lab, box, port, source, target }: Course): Entrant {
  const ssh = [tool("ssh"), ...SSH_OPTIONS, "-i", box.key, "-p", port, `${box.user}@${box.address}`].join(" ");
  return {
    deploy: () =>
      measure(() => lab.start("sh", ["-c", `tar -C ${source} -cz . | ${ssh} 'tar -C ${target} -xzo && true'`])),
  };
}

function scp({ lab, box, port, source, target }: Course): Entrant {
  const files = readdirSync(source).map((name) => join(source, name));
  const args = [
    "-O",
    "-S",
    tool("ssh")!,
    ...SSH_OPTIONS,
    "-i",
    box.key,
    "-P",
    `${port}`,
    ...files,
    `${box.user}@${box.address}:${target}`,
  ];
  return { deploy: () => measure(() => lab.start(tool("scp")!, args)) };
}

export function ansibleEnvironment(lab: Lab, remoteFolder: string) {
  return {
    PATH: `${dirname(tool("ssh")!)}:${process.env.PATH}`,
    HOME: lab.folder,
    LC_ALL: "C.UTF-8",
    ANSIBLE_HOME: lab.path("ansible"),
    ANSIBLE_PIPELINING: "1",
    ANSIBLE_REMOTE_TMP: remoteFolder,
    ANSIBLE_SSH_TRANSFER_METHOD: "piped",
    ANSIBLE_SSH_ARGS: [...SSH_OPTIONS, "-o", "ControlMaster=auto", "-o", "ControlPersist=10s"].join(" "),
  };
}

function ansible({ lab, box, port, source, target }: Course): Entrant {
  const playbook = [
    {
      hosts: "all",
      gather_facts: false,
      vars: {
        ansible_port: port,
        ansible_user: box.user,
        ansible_python_interpreter: join(dirname(tool("ansible-playbook")!), "python3"),
      },
      tasks: [{ copy: { src: `${source}/`, dest: target }, notify: "after" }],
      handlers: [{ name: "after", command: "true" }],
    },
  ];
  const env = ansibleEnvironment(lab, box.path("ansible"));
  const args = [
    "-i",
    `${box.address},`,
    "--private-key",
    box.key,
    lab.write("playbook.json", JSON.stringify(playbook)),
  ];
  return { deploy: () => measure(() => lab.start(tool("ansible-playbook")!, args, { env })) };
}

function rsync({ lab, box, port, source, target }: Course): Entrant {
  const ssh = [tool("ssh"), ...SSH_OPTIONS, "-i", box.key, "-p", port].join(" ");
  // The command goes in the same connection.
  const remote = `sh -c '${tool("rsync")} "$@" && true' rsync`;
  const args = ["-rlptz", "-e", ssh, `--rsync-path=${remote}`, `${source}/`, `${box.user}@${box.address}:${target}`];
  return { deploy: () => measure(() => lab.start(tool("rsync")!, args)) };
}

function pyinfra({ lab, box, port, source, target }: Course): Entrant {
  const deploy = `from pyinfra.operations import files, server
sync = files.sync(src=${JSON.stringify(source)}, dest=${JSON.stringify(target)})
server.shell(commands=["true"], _if=sync.did_change)
`;
  const login = ["--ssh-user", box.user, "--ssh-port", `${port}`, "--ssh-key", box.key];
  const trust = ["--data", "ssh_strict_host_key_checking=no", "--data", "ssh_known_hosts_file=/dev/null"];
  // -y leaves out the pass that only shows the changes.
  const args = ["-y", ...login, ...trust, box.address, lab.write("deploy.py", deploy)];
  const env = { PATH: process.env.PATH, HOME: lab.folder };
  return { deploy: () => measure(() => lab.start(tool("pyinfra")!, args, { cwd: lab.folder, env })) };
}

export const CONTENDERS = {
  "Bundle, OpenSSH": library("bundle", "openssh"),
  "Per file, OpenSSH": library("per-file", "openssh"),
  rsync,
  pyinfra,
  Bundle: library("bundle"),
  "Per file": library("per-file"),
  "By hand": byHand,
  "tar | ssh": tarOverSsh,
  Ansible: ansible,
  scp,
};
