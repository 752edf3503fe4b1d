import { Fn, TerraformCount, type TerraformStack } from "cdktf";
import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemovalPolicy,
  SshClient,
  SshHost,
  UndoScope,
} from "cdktf-provision";
import { type KindRow, KINDS } from "./kinds";
import type { PromiseName } from "./promises";

/** A machine has "old". A fault strikes "new", and "bad" fails by itself. After either, "fixed" is another way on. */
export type Version = "old" | "new" | "bad" | "fixed";

/** A way by which a change reaches a machine. */
export interface Path {
  /** Names in ~/.ssh/config. */
  machines: string[];
  program(stack: TerraformStack, version: Version): unknown;
  /** What each machine holds once that version is applied. */
  contents(version: Version): Record<string, string>;
  /** Whether the machines were away when the change was first applied. */
  isMissed?: boolean;
  /** Whether the change is always the bad one, which fails on the second machine, so that a fault strikes the first as it goes back. */
  goesBack?: boolean;
  /** Whether the second machine is to stay as it was. */
  holdsBack?: boolean;
  /** Whether `.ci/run` has none of its cells. */
  isForSoak?: boolean;
  /** The kind whose work counts as the "setting" in `contents`. */
  kind?: KindRow;
  /** The promises that are not made here, and why. */
  cannotApply: Partial<Record<PromiseName, string>>;
}

/** No step writes this. It is put into the database's folder once that is there. */
export const DATA = { "db/rows": "precious" };

const ONE = ["a"];
const TWO = ["a", "b"];
const NO_FLEET = { "a failure stops at one machine": "there is one machine" };
const NO_DATA = { "data stays": "no step has a remove that could take it" };
const LONE = {
  ...NO_FLEET,
  ...NO_DATA,
  "only a drained machine changes": "a lone step has no beforeChange",
  "what has run does not run again": "there is no other step",
};

const healthCheck = { stableFor: "0s", inline: ["! grep -qsx bad /run/app/loaded /run/app/setting"], timeout: "1ms" };

function box(stack: TerraformStack, props = {}) {
  const ssh = { client: SshClient.OPENSSH, timeout: "20s" };
  return new SshHost(stack, "box", { address: "a", ssh, waitForCloudInit: false, ...props });
}

function fleet(stack: TerraformStack, props = {}) {
  const count = TerraformCount.of(TWO.length);
  return box(stack, { count, address: Fn.element(TWO, count.index), ...props });
}

function sequence(host: SshHost, props = {}) {
  const stack = host.node.scope!;
  const drain = { beforeChange: ["touch /run/app/drained"], afterChange: ["rm -f /run/app/drained"] };
  const all = new RemoteSequence(stack, "all", { host, sudo: true, ...drain, healthCheck, label: "a label", ...props });
  new RemoteCommand(stack, "init", { host: all, inline: ["changing init"] });
  return all;
}

/** Without a value it is empty. */
function set(host, value?: string, props = {}) {
  const files = Object.keys(filesOf(value)).filter((name) => name !== "loaded");
  new RemoteFiles(host.node.scope, "set", {
    host,
    sudo: true,
    files: Object.fromEntries(files.map((name) => [`/srv/app/${name}`, Content.text(value!)])),
    afterFiles: ["changing reload", "cat /srv/app/conf >/run/app/loaded || rm /run/app/loaded"],
    ...props,
  });
}

const filesOf = (value?: string): Record<string, string> =>
  value ? { conf: value, [`only-in-${value}/part`]: value, loaded: value } : {};

function own(host, VALUE: string, props = {}) {
  new RemoteResource(host.node.scope, "own", {
    host,
    sudo: true,
    environment: { VALUE, FILE: "/run/app/setting" },
    check: ['test "$(cat $FILE)" = $VALUE'],
    apply: [
      'test -e "$UNDO/old" || test ! -e $FILE || { cp $FILE "$UNDO/next"; mv "$UNDO/next" "$UNDO/old"; }',
      "printf $VALUE >$FILE",
      "changing apply",
    ],
    undo: ["changing undo", 'test ! -e "$UNDO/old" || cp "$UNDO/old" $FILE'],
    ...props,
  });
}

/** A folder that goes when the step leaves the code. */
function folder(host, id: string, name: string, props = {}) {
  new RemoteResource(host.node.scope, id, {
    host,
    environment: { FOLDER: `/srv/app/${name}` },
    check: ["test -d $FOLDER"],
    apply: ["changing make", "mkdir $FOLDER"],
    undo: ["changing unmake", "test ! -d $FOLDER || rmdir $FOLDER"],
    remove: ["changing remove", "rm -rf $FOLDER"],
    removalPolicy: RemovalPolicy.DESTROY,
    ...props,
  });
}

function members(host, version: string) {
  own(host, version);
  set(host, version);
}

const ofMembers = (version: string) => ({ ...filesOf(version), setting: version });

/** What is bad is so only on the second machine. */
function wholeFleet(stack: TerraformStack, version: Version) {
  const machines = fleet(stack);
  const inline = [`test ${machines.key} = 0 || ${healthCheck.inline[0]}`];
  const props = { batchSize: 1, undoScope: UndoScope.FLEET, healthCheck: { ...healthCheck, inline } };
  members(sequence(machines, props), version);
}

const WHOLE_FLEET = { ...NO_DATA, "a failure stops at one machine": "the first machine passes, and goes back" };

/** The set comes after the kind's step, and is what fails or is interrupted. */
function withKind(kind: KindRow, more: Partial<Path> = {}): Path {
  return {
    ...{ machines: ONE, isForSoak: true, kind, contents: ofMembers },
    program(stack, version) {
      const host = sequence(box(stack));
      kind.add(stack, host, version);
      set(host, version);
    },
    ...more,
    cannotApply: { ...NO_FLEET, ...NO_DATA, ...more.cannotApply },
  };
}

const CONFIRMED = {
  "Ctrl-C stops a command before the undo": "the run goes on apart from any connection, and is undone unconfirmed",
};

export const PATHS = {
  "a lone set": {
    machines: ONE,
    program: (stack, version) => set(box(stack), version, { healthCheck }),
    contents: filesOf,
    cannotApply: LONE,
  },

  "a lone step of a user's own kind": {
    machines: ONE,
    program: (stack, version) => own(box(stack), version, { healthCheck }),
    contents: (version) => ({ setting: version }),
    cannotApply: LONE,
  },

  "a member": {
    machines: ONE,
    program(stack, version) {
      const host = sequence(box(stack));
      // An undo that fails is tried again only if another comes after it.
      new RemoteCommand(stack, "first", { host, inline: [`changing ${version}`], undo: ["changing back"] });
      members(host, version);
    },
    contents: ofMembers,
    cannotApply: { ...NO_FLEET, ...NO_DATA },
  },

  // What is bad here is a slip in beforeChange, so that the fix changes no member.
  "a turn": {
    machines: TWO,
    program(stack, version) {
      const slip = version === "bad" && { beforeChange: ["changing drain", "tuoch /run/app/drained"] };
      members(sequence(fleet(stack), { batchSize: 1, ...slip }), version === "bad" ? "fixed" : version);
    },
    contents: ofMembers,
    cannotApply: NO_DATA,
  },

  "a catch-up": {
    machines: TWO,
    isMissed: true,
    program(stack, version) {
      const machines = fleet(stack, { ssh: { client: SshClient.OPENSSH, timeout: "1s" } });
      members(sequence(machines, { batchSize: 1, maxUnreachable: 2 }), version);
    },
    contents: ofMembers,
    cannotApply: NO_DATA,
  },

  // The cache leaves the code. What is bad is that the set leaves, which the health check needs.
  "a removal": {
    machines: TWO,
    program(stack, version) {
      const needsTheSet = { ...healthCheck, inline: ["test -e /srv/app/conf"] };
      const host = sequence(fleet(stack, { removeOrphans: true }), { batchSize: 1, healthCheck: needsTheSet });
      folder(host, "db", "db");
      if (version !== "bad") set(host, version === "fixed" ? "fixed" : "old");
      if (version === "old" || version === "bad") folder(host, "cache", "cache");
    },
    contents: (version) => ({
      ...filesOf(version === "fixed" ? "fixed" : "old"),
      ...DATA,
      ...(version === "old" && { "cache/": "" }),
    }),
    cannotApply: {},
  },

  // The fix renames it once more.
  "a rename": {
    machines: ONE,
    program(stack, version) {
      const host = sequence(box(stack, { removeOrphans: true }));
      const [id, movedFrom] = { old: ["db"], new: ["store", "db"], bad: ["store", "db"], fixed: ["data", "store"] }[
        version
      ];
      folder(host, id, "db", { movedFrom });
      set(host, version);
    },
    contents: (version) => ({ ...filesOf(version), ...DATA }),
    cannotApply: NO_FLEET,
  },

  "an emptied set": {
    machines: ONE,
    program(stack, version) {
      const host = sequence(box(stack));
      set(host, version === "old" ? "old" : undefined);
      own(host, version);
    },
    contents: (version) => ({ ...filesOf(version === "old" ? "old" : undefined), setting: version }),
    cannotApply: { ...NO_FLEET, ...NO_DATA },
  },

  // What is bad here passes the health check, and shuts the login out.
  "a confirmed run": {
    machines: ONE,
    program(stack, version) {
      const host = sequence(box(stack), { confirmLogin: { timeout: "5s" } });
      members(host, version === "bad" ? "new" : version);
      if (version === "bad") new RemoteFiles(stack, "keys", { host, files: { "/srv/keys": Content.text("") } });
    },
    contents: ofMembers,
    cannotApply: { ...NO_FLEET, ...NO_DATA, ...CONFIRMED },
  },

  "a turn that waits for the fleet": {
    machines: TWO,
    isForSoak: true,
    program: wholeFleet,
    contents: ofMembers,
    cannotApply: WHOLE_FLEET,
  },

  "a fleet that goes back": {
    machines: TWO,
    goesBack: true,
    isForSoak: true,
    program: wholeFleet,
    contents: ofMembers,
    cannotApply: WHOLE_FLEET,
  },

  "a canary": {
    machines: TWO,
    holdsBack: true,
    isForSoak: true,
    program: (stack, version) =>
      members(sequence(fleet(stack), { rollOutTo: version === "old" ? undefined : ["0"] }), version),
    contents: ofMembers,
    cannotApply: NO_DATA,
  },

  // The first member passes in every version but the old, so that the next apply can go on from the second.
  "a run that is left as it is": {
    machines: ONE,
    isForSoak: true,
    program(stack, version) {
      const host = sequence(box(stack), { undoScope: UndoScope.NOTHING });
      own(host, version === "old" ? "old" : "new");
      set(host, version, { triggers: { version } });
    },
    contents: (version) => ({ ...filesOf(version), setting: version === "old" ? "old" : "new" }),
    cannotApply: { ...NO_FLEET, ...NO_DATA, "a failure is undone": "that is what NOTHING turns off" },
  },

  "a migration": {
    machines: TWO,
    isForSoak: true,
    program(stack, version) {
      const host = sequence(fleet(stack), { batchSize: 1 });
      const once = version === "old" ? "first" : "second";
      new RemoteCommand(stack, "migrate", { host, once, inline: ["changing migrate", `echo ${once} >>/run/app/keys`] });
      members(host, version);
    },
    contents: ofMembers,
    cannotApply: NO_DATA,
  },

  "a release": withKind(KINDS.release, { isForSoak: false }),
  "a Compose project": withKind(KINDS.compose),
  "a firewall": withKind(KINDS.firewall, { cannotApply: CONFIRMED }),
  "a host name": withKind(KINDS.hostname),
  "a swap file": withKind(KINDS.swap),
} satisfies Record<string, Path>;

export type PathName = keyof typeof PATHS;
