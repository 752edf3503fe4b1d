import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { Content, Delivery, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { Construct } from "constructs";
import type { Lab } from "../../support/lab";
import { Project } from "../../support/project";
import { ThrowawayHost } from "../../support/throwaway-host";

/** Set 2 purges the first, which is on another file system than the work folders. */
export const [PURGED, SHARED_WITH_PEOPLE] = ["/srv/www", "/opt/www"];
export const BULK = `${PURGED}/bulk`;
export const EDITED = "/etc/shared";
export const GOOD_HOOK = "echo well >/srv/live";

export interface Item {
  set: number;
  kind: "file" | "link" | "block";
  text: string;
  mode: string;
  /** Whether it took the place of a file that was made by hand, and so stays when it is dropped. */
  wasFound?: boolean;
}

/** The code. Set 0 logs in as root and has a health check; sets 1 and 2 log in as another user, with sudo. */
export interface Program {
  items: Map<string, Item>;
  deliveries: Delivery[];
  /** The text of set 0's 450 more files. */
  bulk?: string;
  hook: string;
  /** A new number makes set 2 run. */
  round: number;
  /** The id of the construct that holds each set, and of the one that held it before. */
  scopes: string[][];
}

const describeItem = ({ kind, text, mode }: Item) => `${kind} ${text}${kind === "file" ? ` ${mode}` : ""}`;

/** A real host, beside a model of what it should hold. */
export class World {
  static async start(lab: Lab) {
    const machine = await ThrowawayHost.start(lab, { seconds: 36_000 });
    const as = await machine.startSshd();
    await machine.sh(
      `mount -t tmpfs -o mode=755 other /srv; mkdir ${SHARED_WITH_PEOPLE}; usermod -s /bin/sh -p '*' root`,
    );
    const world = new World(machine, as, new Project(lab));
    world.makeByHand(EDITED, "first");
    await world.apply();
    return world;
  }

  code: Program = {
    items: new Map(),
    deliveries: [Delivery.BUNDLE, Delivery.BUNDLE, Delivery.PER_FILE],
    hook: GOOD_HOOK,
    round: 0,
    scopes: [["a"], ["b"], ["c"]],
  };
  /** Files that no set has, and that should be there all the same. */
  readonly leftovers = new Map<string, Item>();
  readonly handMadeFolders = new Set<string>();
  /** Texts that the library did not make, and must not lose. */
  readonly precious = new Set<string>();
  /** The paths whose onChange should have run since the last check. */
  readonly owed = new Set<string>();
  private applied = structuredClone(this.code);
  private output = "";

  private constructor(
    readonly machine: ThrowawayHost,
    private readonly as,
    readonly project: Project,
  ) {}

  makeByHand(path: string, name: string) {
    this.precious.add(`precious ${name}.`);
    this.machine.write(path, `precious ${name}.\n`);
  }

  async apply() {
    const before = this.snapshot();
    const { output } = await this.project.apply(this.build);
    this.output += output;
    this.checkPreview(output, before);
    const { items } = this.code;
    for (const [path, before] of this.applied.items) {
      if (before.wasFound && items.get(path)?.kind !== "file" && this.machine.has(path)) {
        this.leftovers.set(path, before);
      }
    }
    for (const [path, now] of items) {
      const before = this.applied.items.get(path);
      if (now.kind === "file") this.leftovers.delete(path);
      if (now.kind !== "block" && (!before || describeItem(before) !== describeItem(now))) this.owed.add(path);
    }
    this.applied = structuredClone(this.code);
  }

  async failToApply(cause: string) {
    const { ok, output } = await this.project.synth(this.build).terraform("apply", "-auto-approve");
    expect([ok, output]).toEqual([false, expect.stringContaining(cause)]);
    this.output += output;
  }

  revert() {
    this.code = structuredClone(this.applied);
    return this.apply();
  }

  /** What the host holds, and what the model says of it, in one form. */
  compare() {
    const { machine, code } = this;
    const files = [PURGED, SHARED_WITH_PEOPLE].flatMap((folder) => this.filesIn(folder));
    const blocks = [...machine.read(EDITED).matchAll(/BEGIN cdktf-provision (.*)\n(.*)/g)];
    const copies = [...this.output.matchAll(/that version is in (.*?)\)?$/gm)].map(([, path]) => machine.path(path));
    const texts = [...[EDITED, ...files].map((path) => machine.path(path)), ...copies]
      .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile())
      .map((path) => readFileSync(path, "utf8"));
    const lost = [...this.precious].filter((text) => !texts.some((each) => each.includes(text)));
    // Copies make way for later ones, so a text is followed only until a copy of it has been named.
    for (const text of this.precious) {
      if (copies.some((copy) => existsSync(copy) && readFileSync(copy, "utf8").includes(text))) {
        this.precious.delete(text);
      }
    }
    const bulk = files.filter((path) => path.startsWith(BULK)).map((path) => machine.read(path));
    const found = {
      host: [
        ...files.filter((path) => !path.startsWith(BULK)).map((path) => `${path}: ${this.describe(path)}`),
        ...blocks.map(([, path, text]) => `${path}: block ${text}`),
      ].sort(),
      bulk: [bulk.length, ...new Set(bulk)],
      ran: new Set(machine.has("/srv/log") ? machine.read("/srv/log").split("\n").slice(0, -1) : []),
      service: machine.read("/srv/live"),
      lost,
    };
    const expected = {
      host: [...code.items, ...this.leftovers].map(([path, item]) => `${path}: ${describeItem(item)}`).sort(),
      bulk: code.bulk ? [450, code.bulk] : [0],
      ran: new Set(this.owed),
      service: "well\n",
      lost: [],
    };
    const { output } = this;
    this.output = "";
    this.owed.clear();
    machine.write("/srv/log", "");
    return { found, expected, output };
  }

  /** For a failure's message. */
  records() {
    return this.machine.sh(
      `grep -hv ^hook /root/.cdktf-*/sets/*/manifest /home/deploy/.cdktf-*/sets/*/manifest | grep -v ${BULK}/`,
    );
  }

  /** What the plan listed is what the apply changed. Folders are left out. */
  private checkPreview(output: string, before: Map<string, string>) {
    const after = this.snapshot();
    const changed = [...before.keys(), ...after.keys()].filter((path) => before.get(path) !== after.get(path));
    const lines = output.matchAll(/\/set\d: (?:create|overwrite|edit|remove|purge|change .*? of) (\/[^\s,]*)/g);
    const listed = [...lines].map(([, path]) => path).filter((path) => !path.endsWith("/"));
    const [previewed, done] = [listed, changed].map((paths) => [...new Set(paths)].sort());
    if (String(previewed) === String(done) && !/would fail|not previewed/.test(output)) return;
    const told = output
      .match(/^.*(\/set\d: |not previewed).*/gm)
      ?.slice(0, 20)
      .join("\n");
    throw new Error(`${told}\nThe preview listed ${previewed}, and the apply changed ${done}.`);
  }

  private snapshot() {
    const isTheHooks = (path: string) => /^\/srv\/(live|log)$/.test(path);
    const paths = [EDITED, ...["/srv", SHARED_WITH_PEOPLE].flatMap((folder) => this.filesIn(folder))];
    return new Map(paths.filter((path) => !isTheHooks(path)).map((path) => [path, this.describe(path)]));
  }

  private filesIn(folder: string): string[] {
    return readdirSync(this.machine.path(folder), { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? this.filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
    );
  }

  private describe(path: string) {
    const stats = lstatSync(this.machine.path(path));
    if (!stats.isFile()) return `link ${readlinkSync(this.machine.path(path))}`;
    return `file ${this.machine.read(path)} ${(stats.mode & 0o777).toString(8)}`;
  }

  private readonly build = (stack) => {
    const { items, deliveries, bulk, hook, round, scopes } = this.code;
    const [root, deploy] = ["root", "deploy"].map(
      (user) => new SshHost(stack, user, { ...this.as(user), preview: true }),
    );
    const healthCheck = {
      stableFor: "0s",
      inline: ["grep -q well /srv/live", `! grep -rqs unhealthy ${PURGED} ${SHARED_WITH_PEOPLE} ${EDITED}`],
      timeout: "1ms",
    };
    deliveries.forEach((delivery, n) => {
      const props = n ? { host: deploy, sudo: true } : { host: root, afterFiles: [hook], healthCheck };
      const [scope, former] = scopes[n];
      const set = new RemoteFiles(new Construct(stack, scope), `set${n}`, {
        ...props,
        movedFrom: former && `${former}/set${n}`,
        delivery: bulk && !n ? Delivery.BUNDLE : delivery,
      });
      if (n === 0) set.addFile("/srv/anchor", Content.text(""));
      if (n === 2) set.addDirectory(PURGED, { purge: true }).addAbsent(`/srv/stray-${round}`);
      for (let i = 0; n === 0 && bulk && i < 450; i++) set.addFile(`${BULK}/${i}`, Content.text(bulk));
      const own = [...items].filter(([, item]) => item.set === n);
      for (const [path, { kind, text, mode }] of own) {
        const onChange = ["test ! -e /srv/broken", `echo ${path} >>/srv/log`];
        if (kind === "file") set.addFile(path, { content: Content.text(text), mode, onChange });
        if (kind === "link") set.addLink(path, { target: text, onChange });
      }
      const blocks = own.filter(([, { kind }]) => kind === "block");
      if (blocks.length) {
        set.addEdits(
          EDITED,
          blocks.map(([path, { text }]) => Edit.block(path, Content.text(text))),
        );
      }
    });
  };
}
