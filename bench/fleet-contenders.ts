// A user, five files and a hook on each machine of a fleet, as the users of each tool would write it.
import { dirname, join } from "node:path";
import { Fn, TerraformCount } from "cdktf";
import { RemoteFiles, RemoteResource, RemoteSequence, RemoteUser, SshClient, SshHost } from "cdktf-provision";
import type { Lab } from "../test/support/lab";
import { run } from "../test/support/process";
import { Project } from "../test/support/project";
import { tool } from "../test/support/tools";
import { ansibleEnvironment, SSH_OPTIONS } from "./contenders";
import type { Command } from "./usage";

export const AT_ONCE = 50;
export const USER = "web";
export const FILES = ["app", "db", "cache", "log", "proxy"].map((name) => `${name}.conf`);
const hook = (base: string) => `cat ${base}/app/app.conf >>${base}/reloads`;

export interface FleetCourse {
  lab: Lab;
  addresses: string[];
  ssh: { user: string; port: number; privateKeyPath: string };
  source: string;
  /** Of machines without sudo. Their files go there, and not to /srv. */
  homes?: string[];
}

/** Prepares what is not timed, and gives the command that is. */
type Entrant = () => Command | Promise<Command>;

function sequence({ lab, addresses, ssh, source, homes }: FleetCourse): Entrant {
  const project = new Project(lab);
  return async () => {
    project.synth((stack) => {
      const count = TerraformCount.of(addresses.length);
      const address = Fn.element(addresses, count.index);
      const fleet = new SshHost(stack, "fleet", { count, address, ssh: { ...ssh, client: SshClient.OPENSSH } });
      const host = new RemoteSequence(stack, "all", { host: fleet, sudo: !homes, batchSize: AT_ONCE });
      if (homes) new RemoteResource(stack, "user", { host, check: [`test -d ${USER}`], apply: [`mkdir ${USER}`] });
      else new RemoteUser(stack, "user", { host, name: USER, shell: "/bin/sh" });
      const base = homes ? host.pick(homes) : "/srv";
      new RemoteFiles(stack, "app", {
        host,
        directories: { [`${base}/app`]: { source } },
        afterFiles: [hook(base)],
      });
    });
    await project.init();
    const words = [project.engine, "apply", "-no-color", "-auto-approve", `-parallelism=${AT_ONCE}`];
    return { words, cwd: project.folder, env: project.env };
  };
}

function pyinfra({ lab, addresses, ssh, source }: FleetCourse): Entrant {
  const deploy = `from pyinfra.operations import files, server
server.user(user="${USER}", shell="/bin/sh")
sync = files.sync(src="${source}", dest="/srv/app")
server.shell(commands=["${hook("/srv")}"], _if=sync.did_change)
`;
  const login = ["--ssh-user", ssh.user, "--ssh-port", `${ssh.port}`, "--ssh-key", ssh.privateKeyPath];
  const trust = ["--data", "ssh_strict_host_key_checking=no", "--data", "ssh_known_hosts_file=/dev/null"];
  const options = ["-y", "--sudo", "--parallel", `${AT_ONCE}`, ...login, ...trust];
  const words = [tool("pyinfra")!, ...options, addresses.join(","), lab.write("deploy.py", deploy)];
  return () => ({ words, cwd: lab.folder, env: { PATH: process.env.PATH, HOME: lab.folder } });
}

function ansibleWithMitogen({ lab, addresses, ssh, source }: FleetCourse): Entrant {
  const python = join(dirname(tool("ansible-playbook")!), "python3");
  const play = {
    hosts: "all",
    become: true,
    gather_facts: false,
    strategy: "mitogen_linear",
    vars: { ansible_port: ssh.port, ansible_user: ssh.user, ansible_python_interpreter: python },
    tasks: [
      { user: { name: USER, shell: "/bin/sh" } },
      { copy: { src: `${source}/`, dest: "/srv/app" }, notify: "reload" },
    ],
    handlers: [{ name: "reload", shell: hook("/srv") }],
  };
  const options = ["-i", `${addresses.join(",")},`, "--forks", `${AT_ONCE}`, "--private-key", ssh.privateKeyPath];
  const words = [tool("ansible-playbook")!, ...options, lab.write("playbook.json", JSON.stringify([play]))];
  return async () => {
    const mitogen = (await run(python, ["-c", "import ansible_mitogen; print(ansible_mitogen.__path__[0])"])).trim();
    const env = ansibleEnvironment(lab, `/home/${ssh.user}/ansible`);
    return {
      words,
      env: { ...env, ANSIBLE_HOST_KEY_CHECKING: "0", ANSIBLE_STRATEGY_PLUGINS: join(mitogen, "plugins/strategy") },
    };
  };
}

function tarOverSsh({ addresses, ssh, source }: FleetCourse): Entrant {
  const client = [tool("ssh"), ...SSH_OPTIONS, "-i", ssh.privateKeyPath, "-p", ssh.port, "-l", ssh.user].join(" ");
  const remote = [
    `id ${USER} >/dev/null 2>&1 || useradd -m -s /bin/sh ${USER}`,
    "mkdir -p /srv/app",
    "tar -C /srv/app -xzo",
    hook("/srv"),
  ].join("; ");
  const script = `for address do tar -C ${source} -cz . | ${client} "$address" "sudo sh -ec '${remote}'" & done; wait`;
  return () => ({ words: ["sh", "-c", script, "sh", ...addresses] });
}

export const FLEET_CONTENDERS = {
  Sequence: sequence,
  pyinfra,
  "Ansible with Mitogen": ansibleWithMitogen,
  "tar | ssh": tarOverSsh,
};
