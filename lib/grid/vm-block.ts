import { homedir } from "node:os";
import { localPath, payloadOfFile } from "../content/payload";
import { refuse, show } from "../errors";
import { checkVariableName } from "../shell/quote";
import { wholeToken } from "../terraform/expression";
import { call, readLocalFile } from "../terraform/functions";
import { literal, Text } from "../terraform/text";
import { GridImage } from "./image";
import { checkHex, checkName, checkRange, isKnown, knownItems } from "./rules";
import type { GridMachineOptions, GridVmWorkload } from "./workloads";

const MOST_ENVIRONMENT_BYTES = 2 * 1024 * 1024;

/** A VM, checked, as the props of its block. Defaults are filled in, so that spelling one out is not an edit. */
export function vmBlock(
  vm: GridVmWorkload,
  disks: readonly string[],
  mountable: readonly string[],
): Record<string, unknown> {
  const {
    name,
    cpu = 1,
    memory,
    rootfsSize,
    planetary = false,
    publicIp = false,
    publicIp6 = false,
    corex = false,
  } = vm;
  const { description, flistChecksum, ip, gpus, mounts } = vm;
  checkName("VM name", name, publicIp === true || publicIp6 === true ? 34 : 36);
  checkRange("cpu", cpu, 1, 32);
  checkRange("memory", memory, 256, 262_144, "MB");
  const isLarge = isKnown(cpu) && isKnown(memory) && cpu * memory >= 8192;
  if (rootfsSize !== undefined) {
    checkRange(
      isLarge ? "rootfsSize, with this cpu and memory," : "rootfsSize",
      rootfsSize,
      isLarge ? 2048 : 1024,
      10_485_760,
      "MB",
    );
  }
  for (const gpu of knownItems(gpus).flatMap((each) => literal(each) ?? [])) {
    if (!/^[A-Za-z0-9:.]+\/[A-Za-z0-9]+\/[A-Za-z0-9]+$/.test(gpu)) {
      refuse(`GPU ${show(gpu)} is not slot/vendor/device. Write it like "0000:0e:00.0/1002/744c".`);
    }
  }
  const { flist, entrypoint, fullVm } = imageOf(vm);
  checkMounts(vm, Boolean(fullVm), disks, mountable);
  const fixed = {
    name,
    cpu,
    memory,
    rootfsSize,
    flist,
    entrypoint,
    planetary,
    publicIp,
    publicIp6,
    corex,
    description,
    ip,
  };
  const lists = { gpus: gpus?.length ? gpus : undefined, mounts: mounts?.length ? mounts : undefined };
  return { ...fixed, ...lists, flistChecksum, envVars: environmentOf(vm), myceliumIpSeed: seedOf(vm) };
}

export function imageOf({ image, flist, entrypoint }: GridMachineOptions): GridImage {
  if (image && flist !== undefined) refuse("image and flist are both given. Keep one.");
  const base =
    image ??
    (flist === undefined
      ? GridImage.UBUNTU_24_04
      : (Object.values(GridImage).find((each) => each.flist === flist) ?? { flist }));
  if (!/^https?:\/\/\S+\.(flist|fl)$/.test(Text.of(base.flist, "flist").known ?? GridImage.BASE.flist)) {
    refuse(`flist ${show(base.flist)} is not a URL that ends in .flist or .fl. Copy it from the hub.`);
  }
  const command = entrypoint ?? base.entrypoint;
  if (!/^(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*$/s.test(literal(command) ?? "")) {
    refuse(
      `entrypoint ${show(command)} has an unclosed quote or a last backslash, so the VM would not boot. Close it.`,
    );
  }
  return { ...base, entrypoint: command };
}

function checkMounts(
  { mounts = [] }: GridVmWorkload,
  isFullVm: boolean,
  disks: readonly string[],
  mountable: readonly string[],
): void {
  const isAmong = (name: string, names: readonly string[]): boolean =>
    names.includes(name) || (names.length > 0 && [name, ...names].some((each) => literal(each) === undefined));
  if (isFullVm && !(mounts.length && isAmong(mounts[0].name, disks))) {
    refuse("a full VM boots from a disk. Make a disk its first mount.");
  }
  mounts.forEach(({ name, mountPoint }, i) => {
    if (!isAmong(name, mountable)) {
      refuse(`mount ${show(name)} is not a disk or QSFS of this deployment. Add one of that name.`);
    }
    const path = Text.of(mountPoint, "mountPoint").known;
    if (path === undefined || (isFullVm && i === 0)) return;
    if (!/^\/.*[^/]/.test(path)) {
      refuse(`mountPoint ${show(path)} is not an absolute path below "/". Write it like "/data".`);
    }
  });
}

function seedOf({ mycelium, myceliumIpSeed }: GridVmWorkload): string | undefined {
  if (myceliumIpSeed === undefined) return undefined;
  if (mycelium === false) refuse("myceliumIpSeed is given, but mycelium is false. Remove one.");
  checkHex("myceliumIpSeed", myceliumIpSeed, 12);
  if (/^(0+|f+)$/i.test(myceliumIpSeed)) {
    refuse("myceliumIpSeed cannot be all 0 or all f. Leave it out to have one made.");
  }
  // The provider reads it back in lower case.
  return literal(myceliumIpSeed)?.toLowerCase() ?? call("lower", myceliumIpSeed).toString();
}

function environmentOf(vm: GridVmWorkload): unknown {
  const { envVars = {} } = vm;
  const key = publicKeyOf(vm);
  if (wholeToken(envVars)) return key === undefined ? envVars : call("merge", envVars, { SSH_KEY: key });
  if (key !== undefined && "SSH_KEY" in envVars) {
    refuse("the public key is given twice, once as envVars.SSH_KEY. Keep one.");
  }
  const all = { ...envVars, ...(key !== undefined && { SSH_KEY: key }) };
  let bytes = 0;
  for (const [name, value] of Object.entries(all)) {
    checkVariableName(name, "envVars");
    bytes += name.length + Buffer.byteLength(Text.of(value, `envVars.${name}`).sketch(""));
  }
  if (bytes > MOST_ENVIRONMENT_BYTES) {
    refuse(`envVars has ${bytes} bytes, but the VM's whole configuration must fit 2 MB. Use RemoteFiles.`);
  }
  return Object.keys(all).length ? all : undefined;
}

/** The key is part of the VM, so how its file was saved must not show. */
function publicKeyOf({ sshPublicKey, sshPublicKeyPath: path }: GridVmWorkload): string | undefined {
  if (path !== undefined && sshPublicKey !== undefined) {
    refuse("sshPublicKey and sshPublicKeyPath are both given. Keep one.");
  }
  if (path !== undefined && literal(path) === undefined) return call("trimspace", readLocalFile(path)).toString();
  const read = (file: string): string =>
    payloadOfFile(localPath(file.replace(/^~(?=\/)/, homedir())), MOST_ENVIRONMENT_BYTES)
      .read()
      .toString();
  const given = path === undefined ? literal(sshPublicKey) : read(path);
  if (given === undefined) return sshPublicKey && call("trimspace", sshPublicKey).toString();
  const name = path === undefined ? "sshPublicKey" : `sshPublicKeyPath ${show(path)}`;
  if (given.includes("PRIVATE KEY")) refuse(`${name} holds a private key. Give the public one, from the .pub file.`);
  const keys = given
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (!keys.length || !keys.every((line) => /^(ssh-|ecdsa-|sk-)\S+ +\S/.test(line))) {
    refuse(
      `${name} is not OpenSSH public keys in UTF-8, like "ssh-ed25519 AAAA...".${path === undefined ? " For a file, use sshPublicKeyPath." : ""}`,
    );
  }
  if (keys.join("").includes(",")) {
    refuse(`${name} has a comma, where the node would split the key. Remove it from the comment.`);
  }
  return keys.join("\n");
}
