// One server of 20 parts, 50 ms away, as the users of each tool would write it. What is timed is a change to one file.
import { dirname, join } from "node:path";
import {
  Content,
  Edit,
  RemoteCommand,
  RemoteFiles,
  RemotePackages,
  RemoteSequence,
  RemoteUser,
  SshClient,
  SshHost,
} from "cdktf-provision";
import { Lab } from "../test/support/lab";
import { Project } from "../test/support/project";
import { Proxy } from "../test/support/proxy";
import { ThrowawayHost } from "../test/support/throwaway-host";
import { tool } from "../test/support/tools";
import { ansibleEnvironment } from "./contenders";
import { measure } from "./measure";
import { timed } from "./scenes";

const PACKAGES = [["dash", "tar"], ["gzip", "sed"], ["grep"]];
const USERS = ["web", "worker", "backup-agent"];
/** Of 25 files each. */
const FOLDERS = ["static", "templates", "code", "docs"];
const LINKS = ["current", "enabled"];
const EDITED = ["/etc/limits.conf", "/etc/tuning.conf"];
const COMMANDS = ["init", "seed", "keys", "cache"];
const CONFIGS = ["app", "proxy"];
const reload = (name: string) => `cp /etc/${name}.conf /srv/${name}.live`;

interface Course {
  lab: Lab;
  address: string;
  ssh: { user: string; port: number; privateKeyPath: string };
  source: string;
}

function sequence({ lab, address, ssh, source }: Course, detectDrift: boolean) {
  const project = new Project(lab);
  return () =>
    timed(project, "apply", (stack) => {
      const box = new SshHost(stack, "box", { address, ssh: { ...ssh, client: SshClient.OPENSSH } });
      const host = new RemoteSequence(stack, "server", { host: box, sudo: true, detectDrift });
      PACKAGES.forEach((install, i) => new RemotePackages(stack, `packages${i}`, { host, install }));
      for (const name of USERS) new RemoteUser(stack, name, { host, name, shell: "/bin/sh" });
      for (const name of FOLDERS) {
        new RemoteFiles(stack, name, { host, directories: { [`/srv/${name}`]: { source: `${source}/${name}` } } });
      }
      for (const name of LINKS) new RemoteFiles(stack, name, { host, links: { [`/srv/${name}`]: "/srv/code" } });
      EDITED.forEach(
        (path, i) =>
          new RemoteFiles(stack, `edit${i}`, {
            host,
            edits: { [path]: [Edit.line("size=2", { replacing: "^size=" })] },
          }),
      );
      for (const name of CONFIGS) {
        new RemoteFiles(stack, name, {
          host,
          files: { [`/etc/${name}.conf`]: Content.file(`${source}/${name}`) },
          afterFiles: [reload(name)],
        });
      }
      for (const name of COMMANDS) new RemoteCommand(stack, name, { host, inline: [`touch /srv/${name}.done`] });
    });
}

function pyinfra({ lab, address, ssh, source }: Course) {
  const json = JSON.stringify;
  const lines = [
    "from pyinfra import host",
    "from pyinfra.facts.files import File",
    "from pyinfra.operations import apt, files, server",
    ...PACKAGES.map((names) => `apt.packages(packages=${json(names)})`),
    ...USERS.map((name) => `server.user(user="${name}", shell="/bin/sh")`),
    ...FOLDERS.map((name) => `files.sync(src="${source}/${name}", dest="/srv/${name}")`),
    ...LINKS.map((name) => `files.link(path="/srv/${name}", target="/srv/code")`),
    ...EDITED.map((path) => `files.line(path="${path}", line="^size=", replace="size=2")`),
    ...CONFIGS.flatMap((name) => [
      `${name} = files.put(src="${source}/${name}", dest="/etc/${name}.conf")`,
      `server.shell(commands=["${reload(name)}"], _if=${name}.did_change)`,
    ]),
    ...COMMANDS.map(
      (name) =>
        `if not host.get_fact(File, path="/srv/${name}.done"): server.shell(commands=["touch /srv/${name}.done"])`,
    ),
  ];
  const login = ["--ssh-user", ssh.user, "--ssh-port", `${ssh.port}`, "--ssh-key", ssh.privateKeyPath];
  const trust = ["--data", "ssh_strict_host_key_checking=no", "--data", "ssh_known_hosts_file=/dev/null"];
  const args = ["-y", "--sudo", ...login, ...trust, address, lab.write("deploy.py", `${lines.join("\n")}\n`)];
  const options = { cwd: lab.folder, env: { PATH: process.env.PATH, HOME: lab.folder } };
  return async () => (await measure(() => lab.start(tool("pyinfra")!, args, options))).seconds;
}

function ansible({ lab, address, ssh, source }: Course) {
  const tasks = [
    // The apt module wants the system's Python, with its bindings.
    ...PACKAGES.map((name) => ({ apt: { name }, vars: { ansible_python_interpreter: "/usr/bin/python3" } })),
    ...USERS.map((name) => ({ user: { name, shell: "/bin/sh" } })),
    ...FOLDERS.map((name) => ({ copy: { src: `${source}/${name}/`, dest: `/srv/${name}` } })),
    ...LINKS.map((name) => ({ file: { path: `/srv/${name}`, src: "/srv/code", state: "link" } })),
    ...EDITED.map((path) => ({ lineinfile: { path, regexp: "^size=", line: "size=2" } })),
    ...CONFIGS.map((name) => ({ copy: { src: `${source}/${name}`, dest: `/etc/${name}.conf` }, notify: name })),
    ...COMMANDS.map((name) => ({ command: { cmd: `touch /srv/${name}.done`, creates: `/srv/${name}.done` } })),
  ];
  const python = join(dirname(tool("ansible-playbook")!), "python3");
  const vars = { ansible_port: ssh.port, ansible_user: ssh.user, ansible_python_interpreter: python };
  const handlers = CONFIGS.map((name) => ({ name, command: reload(name) }));
  const playbook = lab.write(
    "playbook.json",
    JSON.stringify([{ hosts: "all", become: true, gather_facts: false, vars, tasks, handlers }]),
  );
  const args = ["-i", `${address},`, "--private-key", ssh.privateKeyPath, playbook];
  const env = ansibleEnvironment(lab, `/home/${ssh.user}/ansible`);
  return async () => (await measure(() => lab.start(tool("ansible-playbook")!, args, { env }))).seconds;
}

/** The sequence sets the server up, untimed. The contender then finds all as it wants, but for one file. */
export async function changeServer(contender: "sequence" | "pyinfra" | "ansible", detectDrift = false) {
  const lab = new Lab();
  try {
    const machine = await ThrowawayHost.start(lab);
    const { address, ssh } = (await machine.startSshd(["Subsystem sftp internal-sftp"]))("deploy");
    const { port } = await Proxy.start(lab, ssh.port, 50);
    for (const path of EDITED) machine.write(path, "size=1\n");
    for (const name of CONFIGS) lab.write(`source/${name}`, "first\n");
    for (const name of FOLDERS.flatMap((folder) => Array.from({ length: 25 }, (_, i) => `${folder}/${i}`))) {
      lab.write(`source/${name}`, `${name}\n`.repeat(100));
    }
    const course = { lab, address, ssh: { ...ssh, port }, source: lab.path("source") };
    const ours = sequence(course, detectDrift);
    await ours();
    lab.write("source/app", "second\n");
    const seconds = await (contender === "sequence" ? ours : { pyinfra, ansible }[contender](course))();
    const found = await machine.sh(
      `cat /srv/app.live ${EDITED[0]}; id -un ${USERS[0]}; readlink /srv/${LINKS[0]}; ls /srv/*.done | wc -l`,
    );
    if (found !== "second\nsize=2\nweb\n/srv/code\n4\n") throw new Error(`${contender} left the server as: ${found}`);
    return seconds;
  } finally {
    await lab.end();
  }
}
