import { Content, RemoteCommand, RemoteCompose } from "cdktf-provision";
import { type Docker, dockerStandIn, realDocker, REGISTRY } from "../support/docker";
import { Guest } from "../support/guest";
import { Members } from "../support/members";
import { applicationTest, testWith } from "../support/needs";
import { ThrowawayHost } from "../support/throwaway-host";

const SECRET = `a $HOME \${x} $$ 'b' "c" \\n # é`;
const healthcheck = {
  test: ["CMD", "test", "-e", "/well"],
  interval: "2s",
  retries: 2,
  start_period: "4s",
  timeout: "30s",
};
const web = {
  image: `${REGISTRY.server}/web:live`,
  stop_signal: "SIGKILL",
  healthcheck,
  environment: { SECRET: "${SECRET}" },
};
const worker = { image: `${REGISTRY.server}/worker:live`, stop_signal: "SIGKILL", volumes: ["data:/data"] };
const fileOf = (services: object) => Content.json({ services, volumes: { data: {} } });

/** Each `round` pulls again. */
const shop =
  (round: string, props = {}) =>
  (stack, host) =>
    new RemoteCompose(stack, "shop", {
      ...{ host, name: "shop", file: fileOf({ web, worker }), registries: [REGISTRY] },
      ...{ environment: { SECRET, ROUND: round }, ...props },
    });

function toolsFor({ sh, publish }: Docker) {
  const each = (command: string) => sh(`for name in shop-web-1 shop-worker-1; do docker ${command}; done | xargs`);
  return {
    ...{ sh, publish, members: new Members({ sh }) },
    versions: async () => (await each("exec $name cat /www/version")).trim(),
    starts: () => each("inspect -f '{{.State.StartedAt}}' $name"),
    left: () => sh("docker ps -aq --filter label=com.docker.compose.project=shop | wc -l"),
  };
}

async function life(docker: Docker) {
  const { sh, publish, members, versions, starts, left } = toolsFor(docker);
  await publish("web:live", "1");
  await publish("worker:live", "1", "crashes");
  expect(await members.ask("preview", shop("1"))).toEqual([expect.stringContaining("pull the images of shop")]);
  expect(await members.fail(shop("1"))).toMatch(/shop-worker-1 has ended with status 3.*no such flag.*is undone/);
  expect(await left()).toBe("0\n");

  await publish("worker:live", "1");
  const output = await members.apply(shop("1"));
  expect(await versions()).toBe("1 1");
  expect(await sh(`docker exec shop-web-1 sh -c 'echo "$SECRET"'`)).toBe(`${SECRET}\n`);
  expect(await sh("docker inspect -f '{{.HostConfig.RestartPolicy.Name}}' shop-web-1")).toBe("unless-stopped\n");
  expect(output).not.toMatch(/7f3a|HOME/);
  expect(await sh("grep -rls 7f3a /root/.docker /root/.cdktf-provision || :")).toBe("");

  const started = await starts();
  await sh("install -d -o nobody /srv/theirs; echo SECRET=x >/srv/theirs/.env");
  for (const [props, message] of [
    [{ file: Content.text("services: [") }, "Compose does not take the file"],
    [{ directory: "/srv/theirs" }, "another user can change /srv/theirs/.env"],
    [{ environment: {} }, "the file uses $SECRET, which environment does not give"],
    [{ file: fileOf({ web, worker: { ...worker, image: `${REGISTRY.server}/none:1` } }) }, "an image cannot be pulled"],
    [{ registries: [{ ...REGISTRY, password: "wrong" }] }, "cannot log in to 127.0.0.1:5000"],
  ] as const) {
    expect(await members.fail(shop("2", props))).toContain(message);
  }
  expect([await members.apply(shop("1")), await starts()]).toEqual([expect.stringContaining("as wanted"), started]);

  await publish("web:live", "2", "is unhealthy");
  expect(await members.fail(shop("2"))).toMatch(/shop-web-1 is unhealthy.*cannot serve.*The change is undone/);
  expect([await versions(), await members.ask("check", shop("1"))]).toEqual(["1 1", []]);

  await sh("docker stop shop-worker-1; docker rm -f shop-web-1");
  expect(await members.ask("check", shop("1"))).toEqual([
    "the container shop-web-1 is missing",
    "the container shop-worker-1 is stopped",
  ]);
  await members.apply(shop("1"));
  expect(await versions()).toBe("1 1");

  await members.ask("remove", shop("1"));
  expect([await left(), await sh("docker volume ls -q --filter label=com.docker.compose.project=shop")]).toEqual([
    "0\n",
    "shop_data\n",
  ]);
}

async function besideOthers(docker: Docker) {
  const { sh, publish, members, versions, starts } = toolsFor(docker);
  for (const tag of ["web:live", "worker:live"]) await publish(tag, "1");
  await publish("job:live", "1", "ends");
  const job = { image: `${REGISTRY.server}/job:live`, restart: "no" };
  const awaited = { image: job.image };
  const patient = { ...worker, depends_on: { awaited: { condition: "service_completed_successfully" } } };
  const file = Content.text(
    `\ufeff${JSON.stringify({ services: { web, worker: patient, job, awaited }, volumes: { data: {} } }, null, 2)}`.replaceAll(
      "\n",
      "\r\n",
    ),
  );
  const sequence =
    (setting: string, round: string, last = "true") =>
    (stack, host) => {
      const config = new RemoteCommand(stack, "config", { host, inline: [`echo ${setting}`], undo: ["true"] });
      const project = shop(round, { file, restartOn: [config] })(stack, host);
      return [config, project, new RemoteCommand(stack, "last", { host, inline: [last] })];
    };
  await members.apply(sequence("a", "1"));
  const started = (await starts()).split(" ");

  await publish("web:live", "2");
  await members.apply(sequence("b", "1"));
  expect([await versions(), (await starts()).split(" ").filter((each) => started.includes(each))]).toEqual(["1 1", []]);

  expect(await members.fail(sequence("b", "2", "docker exec shop-web-1 cat /www/version; false"))).toMatch(
    /web\/last 2 .*Not undone: what its containers wrote to their volumes/,
  );
  expect(await versions()).toBe("1 1");

  // A step that knows nothing of the project finds it running.
  const other = (props) => (stack, host) =>
    new RemoteCompose(stack, "other", {
      host,
      name: "shop",
      file,
      registries: [REGISTRY],
      environment: { SECRET },
      ...props,
    });
  expect(await members.fail(other({ healthCheck: { inline: ["false"], timeout: "1ms" } }))).toMatch(
    /healthCheck failed.*The change is undone/,
  );
  expect(await versions()).toBe("1 1");
  await members.apply(other({}));
  expect(await members.ask("check", shop("1", { file }))).toEqual(["the container shop-web-1 is another"]);
  expect(await sh("docker exec shop-web-1 cat /www/version")).toBe("2\n");
}

for (const [title, scene] of Object.entries({
  "a project comes up, refuses bad input untouched, goes back to its very images, is repaired and removed": life,
  "a project follows a step, goes back with its sequence, and is taken over where it runs": besideOthers,
})) {
  testWith("root", "Debian's packages").onEach("shell")(`${title}, on a stand-in`, async (lab) =>
    scene(await dockerStandIn(await ThrowawayHost.start(lab, { network: false }))),
  );
  applicationTest(
    title,
    async (lab) => scene(await realDocker(await Guest.start(lab, undefined, { forApplications: true }))),
    2_400_000,
  );
}

applicationTest(
  "a new secret reaches its container, a nameless volume comes back, and a project is taken over only in its own folder",
  async (lab) => {
    const { sh, publish, members } = toolsFor(
      await realDocker(await Guest.start(lab, undefined, { forApplications: true })),
    );
    await publish("web:live", "1");
    const service = {
      image: web.image,
      stop_signal: "SIGKILL",
      secrets: ["password"],
      volumes: ["/data", "${PWD}/here:/here"],
    };
    const project = (SECRET: string, name = "db", props = {}) =>
      shop("1", {
        file: Content.json({ services: { [name]: service }, secrets: { password: { environment: "SECRET" } } }),
        ...{ environment: { SECRET }, directory: "/opt/shop", ...props },
      });
    const inside = () => sh("docker exec shop-db-1 cat /run/secrets/password /data/rows /here/rows");
    const byHand = JSON.stringify({ services: { db: { ...service, secrets: [] } } });
    await sh(`mkdir -p /opt/shop/here; cd /opt/shop; echo ' bound' >here/rows; echo '${byHand}' >compose.yaml
      docker --config /root/publisher compose up -d 2>&1; docker exec shop-db-1 sh -c 'echo " nameless" >/data/rows'`);

    expect(await members.fail(project("first", "db", { directory: undefined }))).toContain(
      "the project shop runs from /opt/shop",
    );
    await members.apply(project("first"));
    await members.apply(project("second"));
    expect(await inside()).toBe("second nameless\n bound\n");
    const healthCheck = { inline: ["false"], timeout: "1ms" };
    expect(await members.fail(project("third", "renamed", { healthCheck }))).toMatch(
      /healthCheck failed.*The change is undone/,
    );
    expect([await inside(), await members.ask("check", project("second"))]).toEqual(["second nameless\n bound\n", []]);
    await sh("docker rm -f shop-db-1");
    await members.apply(project("second"));
    await members.apply(project("fourth"));
    expect(await inside()).toBe("fourth nameless\n bound\n");

    const file = Content.json({ services: { db: { image: web.image, ports: ["${SECRET}:80"] } } });
    expect(await members.fail(project("hunter2", "db", { file }))).toMatch(
      /^(?!.*hunter2).*invalid hostPort: \$\{SECRET\}/,
    );
  },
  2_400_000,
);
