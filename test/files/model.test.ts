import { lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { Content, Delivery, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import fc from "fast-check";
import { applyTest, setUp } from "../support/needs";

// Seeded day-two steps over three sets, against a model of what the host should hold. STEPS and SEED give other walks.

const STEPS = Number(process.env.STEPS ?? 30);
const SEED = Number(process.env.SEED ?? 20261226);
const ACTIONS = [
  "add",
  "add",
  "link",
  "block",
  "edit",
  "drop",
  "chmod",
  "move",
  "move",
  "delivery",
  "meddle",
  "failing",
  "unhealthy",
  "stray",
] as const;
const NAMES = ["a", "b", "d/a", "d/b", "d/e/a"];

interface Item {
  set: number;
  kind: "file" | "link" | "block";
  text: string;
  mode: string;
}

applyTest.across("client")(
  "a seeded walk over three sets leaves what the model says, and runs the hooks that it owes",
  async (lab) => {
    const { box, project } = await setUp(lab);
    let items = new Map<string, Item>();
    const deliveries = [Delivery.PER_FILE, Delivery.BUNDLE, Delivery.BUNDLE];
    box.write("shared", "");
    let round = 0;

    const build = (stack) => {
      const host = new SshHost(stack, "box", box.props);
      deliveries.forEach((delivery, n) => {
        const healthCheck = n ? undefined : { inline: ["! grep -rqs unhealthy www shared"], timeout: "1s" };
        const set = new RemoteFiles(stack, `set${n}`, { host, delivery, healthCheck });
        // The last set tidies up, whenever something has strayed.
        if (n === 2) set.addDirectory(box.path("www"), { purge: true }).addAbsent(box.path(`stray-${round}`));
        for (const [name, { kind, text, mode }] of [...items].filter(([, item]) => item.set === n)) {
          const onChange = ["test ! -e broken", `echo ${name} >>log`];
          if (kind === "file") set.addFile(box.path(`www/${name}`), { content: Content.text(text), mode, onChange });
          if (kind === "link") set.addLink(box.path(`www/${name}`), { target: text, onChange });
        }
        const blocks = [...items].filter(([, item]) => item.set === n && item.kind === "block");
        if (blocks.length) {
          set.addEdits(
            box.path("shared"),
            blocks.map(([name, { text }]) => Edit.block(name, Content.text(text))),
          );
        }
      });
    };
    const describeItem = (item?: Item) =>
      item && `${item.kind} ${item.text}${item.kind === "file" ? ` ${item.mode}` : ""}`;
    const onHost = () => {
      const nodes = readdirSync(box.path("www"), { recursive: true, encoding: "utf8" }).flatMap((name) => {
        const [path, stats] = [box.path(`www/${name}`), lstatSync(box.path(`www/${name}`))];
        if (stats.isDirectory()) return [];
        return `${name}: ${stats.isFile() ? `file ${readFileSync(path, "utf8")} ${box.mode(`www/${name}`)}` : `link ${readlinkSync(path)}`}`;
      });
      const blocks = [...box.read("shared").matchAll(/BEGIN cdktf-provision (.*)\n(.*)/g)].map(
        ([, name, text]) => `${name}: block ${text}`,
      );
      return [...nodes, ...blocks, ...readdirSync(box.home).filter((name) => name.startsWith("stray"))].sort();
    };

    await project.apply(build);
    const choices = fc.record({ action: fc.constantFrom(...ACTIONS), name: fc.constantFrom(...NAMES), set: fc.nat(2) });
    for (const [step, { action, name, set }] of fc
      .sample(fc.noBias(choices), { seed: SEED + Number(lab.isOpenSsh), numRuns: STEPS })
      .entries()) {
      const before = structuredClone(items);
      const text = `v${step}`;
      const item = items.get(name);
      const owed = new Set<string>();
      if (action === "delivery") {
        deliveries[set] = deliveries[set] === Delivery.BUNDLE ? Delivery.PER_FILE : Delivery.BUNDLE;
      } else if (action === "stray") ["www/d/stray", `stray-${++round}`].forEach((path) => box.write(path, ""));
      else if (!item || ["add", "link", "block"].includes(action)) {
        items.set(name, {
          set: item?.set ?? set,
          kind: action === "link" || action === "block" ? action : "file",
          text,
          mode: "644",
        });
      } else if (action === "drop") items.delete(name);
      else if (action === "chmod") item.mode = item.mode === "644" ? "640" : "644";
      else if (action === "move") item.set = set;
      else if (action === "meddle" && item.kind === "file") {
        writeFileSync(box.path(`www/${name}`), "by hand");
        item.text = text;
      } else if (action === "unhealthy" && item.set === 0 && item.kind !== "link") {
        item.text = "unhealthy";
        await project.failToApply(build);
        items = before;
        if (item.kind === "file") owed.add(name);
      } else item.text = text;

      if (action === "failing" && items.get(name)!.kind !== "block") {
        box.write("broken", "");
        await project.failToApply(build);
        rmSync(box.path("broken"));
        items.get(name)!.set = set;
      }
      await project.apply(build);
      for (const [each, now] of items) {
        if (now.kind !== "block" && describeItem(now) !== describeItem(before.get(each))) owed.add(each);
      }
      expect({ step, action, host: onHost(), ran: new Set(box.takeLog()) }).toEqual({
        step,
        action,
        host: [...items].map(([each, now]) => `${each}: ${describeItem(now)}`).sort(),
        ran: owed,
      });
    }
    expect(await project.plan()).toContain("No changes");
  },
  STEPS * 10_000,
);
