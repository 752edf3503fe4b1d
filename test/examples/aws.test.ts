import { parse } from "yaml";
import { AWS_NEEDS, Moto } from "../support/moto";
import { testWith } from "../support/needs";

const awsTest = testWith(...AWS_NEEDS);

awsTest.soak("aws-instances makes one, three and one for each entry, in the chosen region", async (lab) => {
  const project = await (await Moto.start(lab)).project().synthExample("aws-instances");
  await project.apply();
  const instances = JSON.parse(project.state).resources.flatMap((resource) =>
    resource.instances.map(({ attributes }) => attributes),
  );
  expect(instances.map(({ tags }) => tags.Name).sort()).toEqual([
    "db-green",
    "single",
    "web-blue",
    "worker-0",
    "worker-1",
    "worker-2",
  ]);
  expect(new Set(instances.map(({ region }) => region))).toEqual(new Set(["eu-west-1"]));
  expect(project.outputs.worker_ids).toEqual(Array(3).fill(expect.stringMatching(/^i-/)));
  expect(Object.keys(project.outputs.role_addresses)).toEqual(["db", "web"]);
});

awsTest.soak("aws-files sends a file for each name, by cloud-init and over SSH", async (lab) => {
  const moto = await Moto.start(lab);
  const [box] = await moto.sshds(1);
  const project = await moto
    .project(box.user)
    .setVariables({ folder: box.path("sites") })
    .synthExample("aws-files");
  const { output } = await project.apply();
  expect(box.read("sites/blog.conf")).toContain("server_name blog.example.com;");
  expect(output).toMatch(/after_files.*api.conf\n.*blog.conf/);
  const written = parse((await moto.userDataOf(/id=(i-\w+)/.exec(output)![1])).toString()).write_files;
  expect(written.map(({ path, content }) => [path, atob(content)])).toEqual(
    ["api", "blog"].map((name) => [`/etc/sites/${name}.conf`, box.read(`sites/${name}.conf`)]),
  );
});

testWith(...AWS_NEEDS, "consul").soak("aws-consul forms a cluster of three that elects a leader", async (lab) => {
  const moto = await Moto.start(lab);
  const boxes = await moto.sshds(3);
  lab.atEnd(() =>
    boxes
      .filter((box) => box.has("consul/pid"))
      .forEach((box) => process.kill(Number(box.read("consul/pid")), "SIGKILL")),
  );
  const project = await moto.project(boxes[0].user).synthExample("aws-consul");
  const { output } = await project.apply();
  expect(output).toMatch(/elected.*server-\d.*leader/);
  const { Servers } = await (await fetch("http://127.0.0.5:8500/v1/operator/raft/configuration?stale")).json();
  expect(Servers.map(({ Node }) => Node).sort()).toEqual(["server-0", "server-1", "server-2"]);
  expect([...project.outputs.addresses].sort()).toEqual(boxes.map((box) => box.address));
});

awsTest.soak("aws-agents gives each agent its own entry, and keeps the token out of state and output", async (lab) => {
  const moto = await Moto.start(lab);
  const boxes = await moto.sshds(2);
  const variables = { agent_ips: ["192.0.2.10", "192.0.2.11"], token: "s3cret-token" };
  const project = await moto.project(boxes[0].user).setVariables(variables).synthExample("aws-agents");
  const { output } = await project.apply();
  const { instances } = JSON.parse(project.state).resources.find(({ type }) => type === "aws_instance");
  const configs = instances.map(({ attributes }) =>
    JSON.parse(boxes.find((box) => box.address === attributes.private_ip)!.read("agent.json")),
  );
  expect(configs).toEqual(variables.agent_ips.map((advertise) => ({ advertise, token: variables.token })));
  expect(output).toContain("agent 192.0.2.11 is configured");
  expect(output + project.state).not.toContain(variables.token);

  const plan = (await project.terraform("plan", "-refresh=false", "-replace=aws_instance.agent[1]")).output;
  expect(plan).toMatch(/bootstrap_run_\w+\[1\] must be replaced/);
  expect(plan).not.toMatch(/# \S+\[0\]/);
});
