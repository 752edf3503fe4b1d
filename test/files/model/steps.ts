import { rmSync } from "node:fs";
import { Delivery } from "cdktf-provision";
import { EDITED, GOOD_HOOK, type Item, PURGED, SHARED_WITH_PEOPLE, type World } from "./world";

export interface Choice {
  path: string;
  set: number;
  kind: Item["kind"];
  /** Differs from step to step. */
  text: string;
}

const overlap = (a: string, b: string) => a === b || a.startsWith(`${b}/`) || b.startsWith(`${a}/`);

/** Puts an item in the code, in place of those above and below it. The user clears away what is not the library's. */
function place(world: World, { path, set, kind, text }: Choice) {
  const { code, leftovers, machine } = world;
  const wasFound = kind === "file" && (leftovers.has(path) || code.items.get(path)?.wasFound);
  const inTheWay = (other: string) => kind !== "block" && overlap(path, other) && !(other === path && kind === "file");
  for (const [other, item] of [...code.items, ...leftovers]) {
    if (item.wasFound && inTheWay(other)) rmSync(machine.path(other), { force: true });
    if (inTheWay(other)) leftovers.delete(other);
    if (inTheWay(other) && item.kind !== "block") code.items.delete(other);
  }
  if (kind !== "block" && world.handMadeFolders.delete(path)) {
    rmSync(machine.path(path), { recursive: true, force: true });
  }
  code.items.set(path, { set, kind, text, mode: "644", wasFound });
}

/** The item at the path, or else a new one that has been applied. */
async function existing(world: World, choice: Choice, fits = (item: Item) => Boolean(item)) {
  const item = world.code.items.get(choice.path);
  if (item && fits(item)) return item;
  place(world, { ...choice, text: `${choice.text}-first` });
  await world.apply();
  return world.code.items.get(choice.path)!;
}

const checkedFile = (world: World, choice: Choice) =>
  existing(world, { ...choice, set: 0, kind: "file" }, ({ set, kind }) => set === 0 && kind === "file");

const changing =
  (change: (item: Item, choice: Choice, world: World) => unknown) => async (world: World, choice: Choice) => {
    change(await existing(world, choice), choice, world);
    await world.apply();
  };

/** What a user does on the second day. Each ends in an apply that must succeed. */
export const STEPS: Record<string, (world: World, choice: Choice) => Promise<unknown>> = {
  edit: changing((item, { text }) => (item.text = text)),
  chmod: changing((item) => (item.mode = item.mode === "644" ? "640" : "644")),
  move: changing((item, { set }) => (item.set = set)),
  drop: changing((_, { path }, { code }) => code.items.delete(path)),

  "put anything there": (world, choice) => (place(world, choice), world.apply()),

  "turn a file into another set's link": async (world, choice) => {
    const { set } = await existing(world, { ...choice, kind: "file" }, ({ kind }) => kind === "file");
    place(world, { ...choice, kind: "link", set: (set + 1 + (choice.set % 2)) % 3 });
    await world.apply();
  },

  "switch the delivery": (world, { set }) => {
    const { deliveries } = world.code;
    deliveries[set] = deliveries[set] === Delivery.BUNDLE ? Delivery.PER_FILE : Delivery.BUNDLE;
    return world.apply();
  },

  "rename a set, and edit it": changing((item, { text }, { code }) => {
    item.text = text;
    code.scopes[item.set] = [text, code.scopes[item.set][0]];
  }),

  "let something stray": (world) => {
    [`${PURGED}/strays/file`, `/srv/stray-${++world.code.round}`].forEach((path) => world.machine.write(path, ""));
    return world.apply().then(() => expect(world.machine.has(`/srv/stray-${world.code.round}`)).toBe(false));
  },

  "edit on the host": async (world, choice) => {
    const item = await existing(world, { ...choice, kind: "file" }, ({ kind }) => kind === "file");
    world.makeByHand(choice.path, choice.text);
    item.text = choice.text;
    await world.apply();
  },

  "find a hand-made file in the way": async (world, choice) => {
    const path = `${SHARED_WITH_PEOPLE}/${choice.set ? "a" : "d/b"}`;
    for (const other of world.code.items.keys()) if (overlap(path, other)) world.code.items.delete(other);
    await world.apply();
    place(world, { ...choice, path, kind: "file" });
    if (!choice.set) world.handMadeFolders.add(`${SHARED_WITH_PEOPLE}/d`);
    world.makeByHand(path, choice.text);
    world.code.items.get(path)!.wasFound = true;
    await world.apply();
  },

  "fail a hook, and move its file": async (world, choice) => {
    const item = await existing(world, { ...choice, kind: "file" }, ({ kind }) => kind !== "block");
    item.text = choice.text;
    world.machine.write("/srv/broken", "");
    await world.failToApply("onChange of");
    rmSync(world.machine.path("/srv/broken"));
    item.set = choice.set;
    await world.apply();
  },

  "fail the check, and revert": async (world, choice) => {
    const kind = choice.kind === "block" ? "block" : "file";
    (await existing(world, { ...choice, set: 0, kind }, (item) => item.set === 0 && item.kind === kind)).text =
      "unhealthy";
    await world.failToApply("healthCheck failed");
    if (kind === "file") world.owed.add(choice.path);
    await world.revert();
  },

  "break the hook, and revert": async (world) => {
    world.code.hook = "echo down >/srv/live";
    await world.failToApply("healthCheck failed");
    // The rollback has run the old hook.
    expect(world.machine.read("/srv/live")).toBe("well\n");
    await world.revert();
  },

  "let a hook write the set's paths, and revert": async (world, choice) => {
    const item = await checkedFile(world, choice);
    const [inFile, inEdited] = ["file", "edited"].map((name) => `precious ${choice.text} ${name}.`);
    [inFile, inEdited].forEach((text) => world.precious.add(text));
    item.text = "unhealthy";
    world.code.items.set("new block", { ...item, kind: "block", wasFound: false });
    world.code.hook = `${GOOD_HOOK}; echo ${inFile} >>${choice.path}; echo ${inEdited} >>${EDITED}`;
    await world.failToApply("healthCheck failed");
    world.owed.add(choice.path);
    await world.revert();
  },

  "fail with hundreds of files, and revert": async (world, { set, text }) => {
    if (!world.code.bulk) {
      world.code.bulk = text;
      await world.apply();
    }
    world.code.bulk = "unhealthy";
    await world.failToApply("healthCheck failed");
    await world.revert();
    if (!set) return;
    world.code.bulk = undefined;
    await world.apply();
  },
};
