import {
  DataTerraformRemoteStateLocal,
  Fn,
  TerraformCount,
  TerraformIterator,
  TerraformLocal,
  TerraformResource,
  TerraformVariable,
  Token,
} from "cdktf";
import { RemoteCommand, RemoteResource, RemoteSequence, RemovalPolicy, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { applyTest, opensshTest, setUp, testWith } from "../support/needs";
import { Project } from "../support/project";
import { previewOf, wayOn } from "../support/sequences";

// What is in the code is never removed. test/promises has a member that is renamed twice, under every fault.

const database = (host, id: string, props = {}) =>
  new RemoteResource(host.node.scope, id, {
    host,
    check: ["test -d db"],
    apply: ["mkdir db", 'echo made >"$MEMORY/note"'],
    remove: ['cat "$MEMORY/note" >>log', "rm -rf db"],
    removalPolicy: RemovalPolicy.DESTROY,
    ...props,
  });
const onBox =
  (box, add: (host, stack) => unknown, props = {}) =>
  (stack) =>
    add(new SshHost(stack, "box", { ...box.props, removeOrphans: true, ...props }), stack);
const nothing = (box) => onBox(box, () => undefined);

applyTest("a rename that is reverted keeps the data, and the step still owns it", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(onBox(box, (host) => database(host, "db")));
  box.write("db/rows", "precious");
  await project.failToApply(
    onBox(box, (host, stack) => {
      const store = database(host, "store", { movedFrom: "db", check: ["test -d db/"], environment: { NEW: "1" } });
      new RemoteCommand(stack, "other", { host, dependsOn: [store], inline: ["false"] });
    }),
  );
  expect((await project.apply(onBox(box, (host) => database(host, "db")))).output).toContain("since test/db wants it");
  expect([box.read("db/rows"), box.takeLog()]).toEqual(["precious", []]);

  await project.apply(onBox(box, (host) => database(host, "renamed")));
  expect(box.read("db/rows")).toBe("precious");
  await project.apply(nothing(box));
  expect([box.has("db"), box.takeLog()]).toEqual([false, ["made"]]);
});

testWith("terraform", "sshd", "the external provider").on({ client: "openssh" })(
  "a step that leaves its sequence keeps the data, and a command runs neither as it joins nor as it leaves",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (isMember: boolean, id: string, from?: string, text = "1") =>
      onBox(
        box,
        (machine, stack) => {
          const sequence = new RemoteSequence(stack, "all", { host: machine });
          const host = isMember ? sequence : machine;
          database(host, `${id}-db`, { movedFrom: from && `${from}-db` });
          const inline = [`echo init ${text} >>log`];
          new RemoteCommand(stack, `${id}-init`, { host, inline, movedFrom: from && `${from}-init` });
        },
        { preview: true },
      );
    await project.apply(program(false, "a"));
    box.write("db/rows", "precious");
    expect(box.takeLog()).toEqual(["init 1"]);
    expect(previewOf(await project.plan(program(true, "b", "a")))).toEqual([]);
    await project.apply();
    expect(box.takeLog()).toEqual([]);

    await project.apply(program(true, "b", "a", "2"));
    await project.apply(program(true, "b", undefined, "2"));
    expect(box.takeLog()).toEqual(["init 2"]);
    expect(await project.plan(program(false, "c", "b", "2"))).not.toContain("Preview of");
    await project.apply();
    expect([box.read("db/rows"), box.takeLog()]).toEqual(["precious", []]);

    for (const isMember of [true, false, true, false]) await project.apply(program(isMember, "c", "c", "2"));
    expect(box.takeLog()).toEqual([]);

    // One that has changed as it joins has not run.
    await project.apply(program(true, "c", "c", "3"));
    await project.destroy();
    expect([box.has("db"), box.takeLog()]).toEqual([false, ["init 3", "made"]]);
  },
);

applyTest.soak("a thing that another state wants stays until that one leaves too", async (lab) => {
  const { box, project } = await setUp(lab);
  const other = new Project(lab);
  for (const each of [project, other]) await each.apply(onBox(box, (host) => database(host, "db")));
  await project.destroy();
  expect(box.has("db")).toBe(true);
  await other.destroy();
  expect([box.has("db"), box.takeLog()]).toEqual([false, ["made"]]);
});

function lookUp(lab, stack, addresses) {
  const path = lab.write("inventory.tfstate", JSON.stringify({ version: 4, serial: 1, lineage: "empty" }));
  return new DataTerraformRemoteStateLocal(stack, "inventory", { path, defaults: { addresses } });
}

/** Stand-ins for machines, each named by its address. */
function makeMachines(stack, addresses: string[]) {
  const machines = new TerraformResource(stack, "machines", { terraformResourceType: "terraform_data" });
  machines.overrideLogicalId("machines");
  machines.addOverride("for_each", Object.fromEntries(addresses.map((address) => [address, address])));
  return (address) => Fn.lookup(Fn.lookup(machines.fqn, address), "id");
}

for (const [title, repeat, before, after] of [
  [
    "a machine gets another index",
    (addresses) => {
      const count = TerraformCount.of(addresses.length);
      return { count, address: Fn.element(addresses, count.index) };
    },
    ["127.0.0.1", "127.0.0.2", "127.0.0.3"],
    ["127.0.0.1", "127.0.0.3"],
  ],
  [
    "a data source gives a machine another index",
    (addresses, stack, lab) => {
      const found = new TerraformLocal(stack, "found", lookUp(lab, stack, addresses).get("addresses")).asList;
      const count = TerraformCount.of(Fn.lengthOf(found));
      return { count, address: Fn.element(found, count.index) };
    },
    ["127.0.0.1", "127.0.0.2", "127.0.0.3"],
    ["127.0.0.1", "127.0.0.3"],
  ],
  [
    "a resource's machine gets another key",
    (addresses, stack) => {
      const forEach = TerraformIterator.fromMap(addresses);
      const identity = makeMachines(stack, Object.values(addresses))(forEach.value);
      return { forEach, address: Token.asString(forEach.value), identity };
    },
    { a: "127.0.0.1", b: "127.0.0.2", c: "127.0.0.3" },
    { a: "127.0.0.1", renamed: "127.0.0.3" },
  ],
  [
    "a key is renamed",
    (addresses) => {
      const forEach = TerraformIterator.fromMap(addresses);
      return { forEach, address: Token.asString(forEach.value) };
    },
    { a: "127.0.0.1", b: "127.0.0.2", c: "127.0.0.3" },
    { a: "127.0.0.1", renamed: "127.0.0.3" },
  ],
] as const) {
  opensshTest(`a plan in which ${title} is refused, and its way on loses nothing`, async (lab) => {
    const boxes = await startFleet(lab, 3);
    const project = new Project(lab);
    const program = (addresses) => (stack) =>
      database(
        new SshHost(stack, "fleet", { ssh: boxes[0].ssh, ...repeat(addresses, stack, lab), removeOrphans: true }),
        "db",
      );
    await project.apply(program(before));
    boxes.forEach((box) => box.write("db/rows", "precious"));
    const refusal = await project.failToApply(program(after));
    expect(refusal).toMatch(/the machine that was the entry (2|c) is now the entry (1|renamed)/);
    expect(boxes.map((box) => box.has("db/rows"))).toEqual([true, true, true]);

    const addresses = /terraform state rm '(\S+)' '(\S+)'/.exec(refusal)!.slice(1);
    await lab.start(project.engine, ["state", "rm", ...addresses], { cwd: project.folder, env: project.env }).done;
    // Without an identity, an entry that gets another address is asked about too.
    await project.applyWith(...(refusal.includes("has no identity") ? wayOn(refusal) : []));
    expect([boxes[0].read("db/rows"), boxes[2].read("db/rows")]).toEqual(["precious", "precious"]);
  });
}

opensshTest(
  "a fleet of resources may grow, shrink and lose a machine, and a new one must keep its index",
  async (lab) => {
    const boxes = await startFleet(lab, 3);
    const project = new Project(lab);
    const program =
      (...numbers: number[]) =>
      (stack) => {
        const addresses = numbers.map((number) => `127.0.0.${number}`);
        const count = TerraformCount.of(addresses.length);
        const address = Fn.element(addresses, count.index);
        const identity = makeMachines(stack, addresses)(address);
        database(
          new SshHost(stack, "fleet", { ssh: boxes[0].ssh, count, address, identity, removeOrphans: true }),
          "db",
        );
      };
    await project.apply(program(1));
    await project.apply(program(1, 2, 3));
    expect(await project.plan()).toContain("No changes");
    expect(await project.failToApply(program(1, 3))).toContain("the machine that was the entry 2 is now the entry 1");

    await project.apply(program(1, 2));
    expect(boxes.map((box) => box.has("db"))).toEqual([true, true, false]);
    const forget = ["state", "rm", 'terraform_data.machines["127.0.0.2"]'];
    await lab.start(project.engine, forget, { cwd: project.folder, env: project.env }).done;
    await project.destroy();
    expect(boxes.map((box) => box.has("db"))).toEqual([false, false, false]);
  },
);

for (const [title, addressIn] of Object.entries({
  "a secret": (stack) => new TerraformVariable(stack, "at", { default: "127.0.0.1", sensitive: true }).stringValue,
  "a data source that waits for a resource": (stack, lab) => {
    new TerraformResource(stack, "first", { terraformResourceType: "terraform_data" }).overrideLogicalId("first");
    const inventory = lookUp(lab, stack, "127.0.0.1");
    inventory.addOverride("depends_on", ["terraform_data.first"]);
    return inventory.getString("addresses");
  },
  "a data source that asks for the time": (stack, lab) =>
    Fn.element(lookUp(lab, stack, ["127.0.0.1", Fn.timestamp()]).getList("addresses"), 0),
})) {
  testWith("terraform")(`a fleet with removeOrphans can be planned if its address is from ${title}`, async (lab) => {
    const project = new Project(lab);
    const plan = await project.plan((stack) =>
      database(new SshHost(stack, "fleet", { count: 1, address: addressIn(stack, lab), removeOrphans: true }), "db"),
    );
    expect(plan).toMatch(/_on_destroy\[0\] will be created/);
  });
}
