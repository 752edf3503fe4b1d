import { checkOneOf, refuse, show } from "../errors";
import { call } from "../terraform/functions";
import { literal } from "../terraform/text";
import { checkHex, checkName, checkRange, isKnown } from "./rules";
import type { GridDisk, GridQsfs, GridZdb } from "./workloads";

export function checkDisk({ name, size }: GridDisk): void {
  checkName("disk name", name);
  checkRange(`the size of disk ${show(name)}`, size, 1, 10_240, "GB");
}

export function checkZdb({ name, size, mode, password }: GridZdb): void {
  checkName("ZDB name", name);
  checkRange(`the size of ZDB ${show(name)}`, size, 1, Infinity, "GB");
  checkOneOf(`the mode of ZDB ${show(name)}`, literal(mode ?? ""), ["user", "seq"]);
  if (password === undefined) refuse(`ZDB ${show(name)} has no password. Give one.`);
}

export function checkQsfs({ name, minimalShards, expectedShards, groups, encryptionKey, metadata }: GridQsfs): void {
  checkName("QSFS name", name);
  checkRange(`expectedShards of QSFS ${show(name)}`, expectedShards, 1);
  checkRange(
    `minimalShards of QSFS ${show(name)}`,
    minimalShards,
    1,
    isKnown(expectedShards) ? expectedShards : Infinity,
  );
  if (!groups?.length || !metadata) refuse(`QSFS ${show(name)} needs metadata and at least one group. Give both.`);
  checkHex(`encryptionKey of QSFS ${show(name)}`, encryptionKey, 64);
  checkHex(`metadata.encryptionKey of QSFS ${show(name)}`, metadata.encryptionKey, 64);
}

/** VMs, their public addresses, disks, ZDBs and QSFSs share one set of names. */
export function checkWorkloadNames(names: readonly string[]): void {
  if (!names.length) refuse("the deployment is empty. Give vms, disks, zdbs or qsfs.");
  if (names.includes("ygg")) refuse('the name "ygg" is reserved. Choose another.');
  const twice = names.find((name, i) => names.indexOf(name) < i);
  if (twice !== undefined) {
    refuse(
      `name ${show(twice)} is used twice in the deployment, where a VM with a public address also takes "<name>ip". Rename one.`,
    );
  }
}

/** The provider reads a key back in lower case, and would plan a change for ever. */
export function withLowerCaseKey<T extends { encryptionKey: string }>(settings: T): T {
  const { encryptionKey: key } = settings;
  return { ...settings, encryptionKey: literal(key)?.toLowerCase() ?? call("lower", key).toString() };
}
