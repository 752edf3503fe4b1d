// As much of Docker and Compose as RemoteCompose and its tests use. A compose file must be JSON.
const { createHash, randomUUID } = require("node:crypto");
const fs = require("node:fs");

const FILE = "/run/stand-ins/docker.json";
const state = fs.existsSync(FILE)
  ? JSON.parse(fs.readFileSync(FILE, "utf8"))
  : { registry: {}, images: {}, tags: {}, containers: {}, volumes: {} };
const before = JSON.stringify(state);
const args = process.argv.slice(2);
if (/7f3a|\$HOME/.test(args.join())) fail("a secret is in the argument list");
const option = (name) => args[args.indexOf(name) + 1];
const hash = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");
const loginFile = `${process.env.DOCKER_CONFIG}/logged-in`;
const ofProject = (project) => Object.values(state.containers).filter((each) => each.project === project);
const labelled = () => /project=(\S+)/.exec(args.join(" "))[1];
const containerOf = (id) => state.containers[id] ?? fail(`No such container: ${id}`);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function readProject() {
  const source = fs.readFileSync(option("--file"), "utf8").replace(/^\ufeff/, "");
  const resolved = /^# (.*)/.exec(source);
  if (resolved) return JSON.parse(resolved[1]);
  const expand = (name) => {
    if (!(name in process.env)) console.error(`level=warning msg="The \\"${name}\\" variable is not set."`);
    return process.env[name] ?? "";
  };
  try {
    return JSON.parse(source, (_, it) =>
      typeof it === "string" ? it.replace(/\$\{(\w+)\}/g, (_, name) => expand(name)) : it,
    );
  } catch {
    return fail("yaml: did not find expected node content");
  }
}

function printProject(project) {
  console.log(`# ${JSON.stringify(project)}\nservices:`);
  for (const [name, { restart, depends_on = {} }] of Object.entries(project.services)) {
    console.log(`  ${name}:${restart ? `\n    restart: '${restart}'` : ""}`);
    for (const [needed, { condition }] of Object.entries(depends_on)) {
      console.log(`    depends_on:\n      ${needed}:\n        condition: ${condition}`);
    }
  }
}

function up(project, { services, volumes = {} }) {
  for (const each of ofProject(project)) if (!services[each.service]) delete state.containers[each.name];
  for (const name of Object.keys(volumes)) state.volumes[`${project}_${name}`] = project;
  for (const [service, settings] of Object.entries(services)) {
    const [name, image] = [`${project}-${service}-1`, state.tags[settings.image] ?? fail("No such image")];
    const old = state.containers[name];
    const isSame = old?.image === image && old.hash === hash(settings) && !args.includes("--force-recreate");
    if (isSame && old.status === "running") continue;
    const { behaviour } = state.images[image];
    state.containers[name] = {
      ...{ name, project, service, settings, image, hash: hash(settings), started: randomUUID() },
      ...{ file: option("--file"), policy: (isSame && old.policy) || settings.restart || "no", looks: 0 },
      status: behaviour === "ends" ? "exited" : "running",
      health: !settings.healthcheck ? "none" : behaviour === "serves" ? "healthy" : "unhealthy",
    };
  }
}

function describe(it) {
  if (state.images[it.image].behaviour === "crashes" && it.looks++) Object.assign(it, { status: "exited", exit: 3 });
  const { name, image, service, settings, status, exit = 0, health, started, policy } = it;
  return [name, image, it.hash, service, settings.image, status, exit, health, 0, started, policy].join(" ");
}

const COMPOSE = {
  version: () => undefined,
  config: (_, file = readProject()) =>
    args.includes("--images")
      ? Object.values(file.services).forEach(({ image }) => console.log(image))
      : printProject(file),
  pull() {
    if (!fs.existsSync(loginFile)) fail("no basic auth credentials");
    for (const { image } of Object.values(readProject().services)) {
      state.tags[image] = state.registry[image] ?? fail(`manifest for ${image} not found`);
    }
  },
  up: (project) => up(project, readProject()),
  down: (project) => ofProject(project).forEach(({ name }) => delete state.containers[name]),
};

const COMMANDS = {
  publish(name, version, behaviour) {
    state.images[(state.registry[name] = `sha256:${hash([version, behaviour])}`)] = { version, behaviour };
  },
  compose: () => COMPOSE[args.find((each) => Object.hasOwn(COMPOSE, each))](option("--project-name")),
  context: () => console.log("unix:///nowhere"),
  login() {
    const given = `${option("--username")}:${fs.readFileSync(0, "utf8")}`;
    if (given !== fs.readFileSync("/run/stand-ins/login", "utf8")) fail("401 Unauthorized");
    fs.writeFileSync(loginFile, "");
  },
  ps: () => ofProject(labelled()).forEach(({ name }) => console.log(name)),
  container(_, __, format, ...ids) {
    if (format.includes("Mounts")) return;
    for (const it of ids.map(containerOf)) console.log(format.includes("config_files") ? `/,${it.file}` : describe(it));
  },
  image: () => console.log(state.tags[args.at(-1)] ?? fail("No such image")),
  tag: (id, name) => (state.tags[name] = id),
  volume: () => Object.entries(state.volumes).forEach(([name, project]) => project === labelled() && console.log(name)),
  update: (_, policy, ...ids) => ids.forEach((id) => (containerOf(id).policy = policy)),
  logs: () =>
    console.log(
      { crashes: "no such flag", "is unhealthy": "cannot serve" }[
        state.images[containerOf(args.at(-1)).image].behaviour
      ],
    ),
  stop: (id) => Object.assign(containerOf(id), { status: "exited", exit: 137 }),
  rm: (_, id) => delete state.containers[id],
  inspect: (_, format, id) => console.log(format.includes("Policy") ? containerOf(id).policy : containerOf(id).started),
  // Only "cat /www/version" and "sh -c 'echo $SECRET'".
  exec(id, program) {
    const { status, image, settings } = containerOf(id);
    if (status !== "running") fail(`${id} is not running`);
    console.log(program === "cat" ? state.images[image].version : settings.environment.SECRET);
  },
};

COMMANDS[args[0]](...args.slice(1));
if (JSON.stringify(state) !== before) {
  fs.writeFileSync(`${FILE}.next`, JSON.stringify(state));
  fs.renameSync(`${FILE}.next`, FILE);
}
