import { readdirSync, rmSync } from "node:fs";
import { Fn, Op, TerraformCount, TerraformIterator, TerraformOutput, TerraformVariable, Token } from "cdktf";
import { Content, LocalCommand, RemoteCommand, RemoteFiles, sshConfig, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { applyTest } from "../support/needs";
import { nextSecond } from "../support/process";
import { Project } from "../support/project";
import type { Sshd } from "../support/sshd";

/** A fleet from the variable `machines`, and this machine's home. */
const FLEETS = {
  count(stack, ssh) {
    const machines = Fn.values(new TerraformVariable(stack, "machines", { type: "map(map(string))" }).value);
    const count = TerraformCount.of(Fn.lengthOf(machines));
    const field = (name: string) => Token.asString(Fn.lookup(Fn.element(machines, count.index), name));
    return {
      host: new SshHost(stack, "fleet", { count, address: field("address"), identity: field("id"), ssh }),
      home: () => field("home"),
      leader: 1,
    };
  },
  forEach(stack, ssh) {
    const each = TerraformIterator.fromMap(
      new TerraformVariable(stack, "machines", { type: "map(map(string))" }).value,
    );
    const host = new SshHost(stack, "fleet", {
      forEach: each,
      address: each.getString("address"),
      identity: each.getString("id"),
      ssh,
    });
    return { host, home: () => each.getString("home"), leader: 'm"1' };
  },
};

const variablesFor = (boxes: Sshd[], ids: string[]) => ({
  machines: Object.fromEntries(ids.map((id, i) => [`m"${i}`, { address: boxes[i].address, home: boxes[i].home, id }])),
});

applyTest.onEach("client")(
  "onlyOn gives one machine a set, and a fleet's token means the machine however early it was read",
  async (lab) => {
    const boxes = await startFleet(lab, 2);
    await new Project(lab).apply((stack) => {
      const machine = TerraformIterator.fromMap(
        Object.fromEntries(boxes.map(({ address, home }) => [address, { home }])),
      );
      const [early, home] = [machine.key, machine.getString("home")];
      const host = new SshHost(stack, "fleet", {
        forEach: machine,
        address: early,
        ssh: boxes[0].ssh,
        removeOrphans: true,
      });
      const item = TerraformIterator.fromList(["item"]);
      for (const [id, { address }] of Object.entries({ leader: boxes[0], follower: boxes[1] })) {
        new RemoteFiles(stack, id, { host, onlyOn: address, files: { [`${home}/role`]: Content.text(id) } }).addEach(
          "each",
          item,
          {
            path: `${home}/${id}-${item.key}`,
            content: Content.text(early),
          },
        );
      }
    });
    expect(boxes.map((box) => [readdirSync(box.home).slice(1), box.read("role")])).toEqual([
      [["leader-item", "role"], "leader"],
      [["follower-item", "role"], "follower"],
    ]);
    expect(boxes[1].read("follower-item")).toBe("127.0.0.2");
  },
);

describe.each(["count", "forEach"])("a fleet by %s", (kind) => {
  applyTest.quick.onEach(
    "engine",
    "client",
    "delivery",
  )("gives each machine its own files, and runs again only on one that is new", async (lab) => {
    const boxes = await startFleet(lab, 3);
    const project = new Project(lab).synth((stack) => {
      const { host, home } = FLEETS[kind](stack, boxes[0].ssh);
      const colours = new TerraformVariable(stack, "colours", { default: ["red", "green", "blue"] }).listValue;
      const site = TerraformIterator.fromMap(new TerraformVariable(stack, "sites", { type: "map(string)" }).value);
      const about = { key: host.key, next: Op.add(host.index, 1), address: host.address, colour: host.pick(colours) };
      const files = new RemoteFiles(stack, "files", { host, delivery: lab.delivery, afterFiles: ["echo after >>log"] })
        .addFile(`${home()}/about.json`, Content.json(about))
        .addFile(`${home()}/same`, Content.text("same"))
        .addEach("sites", site, {
          path: `${home()}/sites/${site.key}`,
          content: Content.text(`${site.value} ${host.key} ${host.address}`),
        });
      new RemoteCommand(stack, "command", {
        host,
        inline: ["echo command >>log"],
        onDestroy: ["echo leave >>log"],
        triggers: { files: files.digest },
      });
      new LocalCommand(stack, "local", {
        host,
        inline: [`echo local >>${home()}/log`],
        dependsOn: [stack.node.findChild("command")],
      });
      const outputs = {
        list: host.addresses,
        map: host.idsByKey,
        logins: host.sshCommands,
        config: sshConfig(stack),
        digests: files.digests,
      };
      new TerraformOutput(stack, "all", { value: outputs });
    });
    project.setVariables({ sites: { a: "1", "b/c": "2" } });
    const logs = () => boxes.map((box) => box.takeLog());
    const everything = ["after", "command", "local"];

    await project.setVariables(variablesFor(boxes, ["i0", "i1"])).apply();
    const key = kind === "count" ? "1" : 'm"1';
    expect(JSON.parse(boxes[1].read("about.json"))).toEqual({ key, next: 2, address: "127.0.0.2", colour: "green" });
    expect([boxes[1].read("sites/a"), boxes[1].read("sites/b/c")]).toEqual([
      `1 ${key} 127.0.0.2`,
      `2 ${key} 127.0.0.2`,
    ]);
    expect(logs()).toEqual([everything, everything, []]);
    const { all } = project.outputs;
    expect([all.list, all.map[key], new Set(all.digests).size]).toEqual([["127.0.0.1", "127.0.0.2"], "i1", 2]);
    expect(all.logins[1]).toBe(`ssh -i ${boxes[0].key} -p ${boxes[0].port} ${boxes[0].user}@127.0.0.2`);
    expect(all.config).toContain(`Host fleet-${kind === "count" ? "1" : "m-1"}\n  HostName 127.0.0.2\n`);

    const untouched = boxes[0].logins;
    await project.setVariables(variablesFor(boxes, ["i0", "new", "i2"])).apply();
    expect([logs(), boxes[0].logins]).toEqual([[[], ["leave", ...everything], everything], untouched]);
    expect(await project.plan()).toContain("No changes");
    await project.destroy();
    await project.destroy();
    expect(logs()).toEqual(Array(3).fill(["leave"]));
  });

  applyTest.onEach("client")(
    "a leader runs once, after all; a failure on one machine runs nothing again on the others",
    async (lab) => {
      const boxes = await startFleet(lab, 3);
      const project = new Project(lab).setVariables(variablesFor(boxes, ["i0", "i1", "i2"])).synth((stack) => {
        const { host, leader } = FLEETS[kind](stack, boxes[0].ssh);
        const steps = [
          new RemoteCommand(stack, "join", {
            host,
            inline: ["test ! -e broken", `echo "join ${Fn.join(",", host.addresses)}" >>log`],
          }),
          new RemoteFiles(stack, "files", { host, afterFiles: ["test ! -e broken", "echo after >>hooks"] }),
        ];
        steps[1].addFile(`${lab.folder}/file-${host.index}`, Content.text(host.address));
        new RemoteCommand(stack, "lead", {
          host,
          onlyOn: leader,
          inline: [`echo "lead ${host.address}" >>log`],
          dependsOn: steps,
        });
      });
      const joined = "join 127.0.0.1,127.0.0.2,127.0.0.3";
      boxes[2].write("broken", "");
      await project.failToApply();
      expect(boxes.map((box) => box.takeLog())).toEqual([[joined], [joined], []]);

      rmSync(boxes[2].path("broken"));
      await nextSecond();
      expect((await project.apply()).output).toContain("this step has already finished");
      expect(boxes.map((box) => box.takeLog())).toEqual([[], ["lead 127.0.0.2"], [joined]]);
      expect(boxes.map((box) => box.read("hooks"))).toEqual(Array(3).fill("after\n"));
      expect(await project.plan()).toContain("No changes");
      await project.setVariables({ machines: {} }).apply();
    },
  );
});
