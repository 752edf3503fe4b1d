// Plays zinit 0.2.5, the oldest on the grid's images: its log has no snapshot, and it has no "restart".
// "init" serves a socket, and each other command asks that.

const { spawn } = require("node:child_process");
const { readdirSync, readFileSync } = require("node:fs");
const { connect, createServer } = require("node:net");
const { basename } = require("node:path");
const { createInterface } = require("node:readline");
const { setInterval, setTimeout } = require("node:timers");

const SOCKET = "/var/run/zinit.sock";
const services = new Map();
const log = [];

function fail(message) {
  throw new Error(message);
}

const known = (name) => services.get(name) ?? fail(`service name "${name}" unknown`);

const wordsOf = (line) =>
  line.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));

function start(name, service) {
  if (service.target === "Down") return;
  const { exec, env, dir, oneshot } = service.config;
  const [program, ...args] = wordsOf(exec);
  const options = { cwd: dir ?? "/", env: { ...process.env, ...env }, detached: true };
  const child = spawn(program, args, options).on("error", () => (service.state = "Failure"));
  if (!child.pid) return;
  Object.assign(service, { pid: child.pid, state: "Running" });
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => log.push(`[+] ${name}: ${line}\n`));
  }
  child.on("exit", (code) => {
    Object.assign(service, { pid: 0, state: code === 0 ? "Success" : `"Error(Exited(Pid(${child.pid}), ${code}))"` });
    if (!oneshot) setTimeout(start, 2000, name, service);
  });
}

const commands = {
  list: () => [...services].map(([name, { state }]) => `${name}: ${state}\n`).join(""),
  status(name) {
    const { pid, state, target } = known(name);
    return `---\nname: ${name}\npid: ${pid}\nstate: ${state}\ntarget: ${target}\nafter: {}\n`;
  },
  monitor(path) {
    const config = require("./yaml").parse(readFileSync(`/etc/zinit/${path}.yaml`, "utf8"));
    const name = basename(path);
    if (!config.exec) fail("missing exec directive");
    if (services.has(name)) fail(`service "${name}" already monitored`);
    start(name, services.set(name, { config, pid: 0, state: "Unknown", target: "Up" }).get(name));
  },
  stop(name) {
    known(name).target = "Down";
    if (known(name).pid) process.kill(-known(name).pid);
  },
  forget(name) {
    if (known(name).target === "Up" || known(name).pid) fail(`service "${name}" is up`);
    services.delete(name);
  },
  log(name) {
    if (name.startsWith("-")) fail(`Found argument '${name}' which wasn't expected`);
    return log.filter((line) => line.startsWith(`[+] ${name}:`)).join("");
  },
};

function answer(request) {
  const [command, name] = JSON.parse(request);
  try {
    return { output: commands[command](name) ?? "" };
  } catch (error) {
    return { error: error.message };
  }
}

const request = process.argv.slice(2);
if (request[0] === "init") {
  for (const file of readdirSync("/etc/zinit")) if (file.endsWith(".yaml")) commands.monitor(file.slice(0, -5));
  createServer((client) => client.on("data", (data) => client.end(JSON.stringify(answer(data))))).listen(SOCKET);
} else {
  const server = connect(SOCKET);
  server.write(JSON.stringify(request));
  createInterface({ input: server }).on("line", (line) => {
    const { output, error } = JSON.parse(line);
    if (error) console.error(error);
    else process.stdout.write(output);
    process.exitCode = error ? 1 : 0;
    if (!error && request[0] === "log") setInterval(() => undefined, 1000);
  });
}
