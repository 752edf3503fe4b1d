import type { HostOptions } from "../hosts/host-options";
import type { SshOptions } from "../provisioners/ssh-options";
import type { GridAddress } from "./grid-address";
import type { GridImage } from "./image";

/** A VM. Nodes cannot update one, so an edit to any of this but `flistChecksum` and how steps reach it replaces it. */
export interface GridMachineOptions extends HostOptions {
  /** Letters, digits and `_`: at most 36, or 34 with a public address. */
  readonly name: string;

  /** In MB, from 256 to 262,144. */
  readonly memory: number;

  /**
   * Virtual CPUs, from 1 to 32.
   *
   * @default 1
   */
  readonly cpu?: number;

  /**
   * In MB, from 1,024; from 2,048 where `cpu` times `memory` reaches 8,192.
   *
   * @default - the grid's own choice: 500, or 2,048 where that is the least
   */
  readonly rootfsSize?: number;

  /**
   * What to boot.
   *
   * On zinit, a service that a package brings gets a warning, unless it is sshd. Synth says nothing of a step with
   * `onlyIf`, or of a VM with another `flist` or `entrypoint`.
   *
   * @default GridImage.UBUNTU_24_04
   */
  readonly image?: GridImage;

  /**
   * The URL of any flist, in place of `image`.
   *
   * @default - the image's
   */
  readonly flist?: string;

  /**
   * The init program.
   *
   * @default - the image's
   */
  readonly entrypoint?: string;

  /**
   * The flist's MD5, to be verified.
   *
   * @default - not verified
   */
  readonly flistChecksum?: string;

  /**
   * Public keys for root, one to a line.
   *
   * @default - none
   */
  readonly sshPublicKey?: string;

  /**
   * A local file of public keys for root, read at synth. `~` is expanded.
   *
   * @default - none
   */
  readonly sshPublicKeyPath?: string;

  /**
   * Variables for the init program. They are stored in the state.
   *
   * @default - none
   */
  readonly envVars?: Readonly<Record<string, string>>;

  /**
   * Whether it gets a planetary (Yggdrasil) address.
   *
   * @default false
   */
  readonly planetary?: boolean;

  /**
   * Whether it gets a Mycelium address.
   *
   * @default - true if `myceliumIpSeed` is given
   */
  readonly mycelium?: boolean;

  /**
   * 12 hex digits that fix the Mycelium address.
   *
   * One that the library makes is kept in the state as a sensitive value, and outlives a replacement, as the address
   * then does.
   *
   * @default - a secret seed, made once
   */
  readonly myceliumIpSeed?: string;

  /**
   * Whether it gets a public IPv4 address.
   *
   * @default false
   */
  readonly publicIp?: boolean;

  /**
   * Whether it gets a public IPv6 address.
   *
   * @default false
   */
  readonly publicIp6?: boolean;

  /**
   * Its address on the network, in the node's /24.
   *
   * The provider can give one address to deployments that are created at once, so those that may share a node wait for
   * each other. A fleet's machines cannot wait, and each gets an address from `.32` up, by the construct's id and its
   * own index or key. Terraform stops if two would collide. Keep a fleet's id: a new one changes the addresses, even
   * with `moved`.
   *
   * @default - the first free one; in a fleet, one fixed by its key
   */
  readonly ip?: string;

  /**
   * GPUs of a rented node, each as `slot/vendor/device`.
   *
   * @default - none
   */
  readonly gpus?: readonly string[];

  /**
   * Whether to enable CoreX.
   *
   * @default false
   */
  readonly corex?: boolean;

  /**
   * A note for people.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Which address steps connect to.
   *
   * A "light" node drops planetary and public addresses without an error. The apply then fails at once, and says so.
   *
   * @default - the first that is enabled of public IPv4, public IPv6, Mycelium, planetary and WireGuard
   */
  readonly address?: GridAddress;

  /**
   * How to log in.
   *
   * @default - as root with the SSH agent, if the VM has a public key
   */
  readonly ssh?: SshOptions;
}

/** A VM of a deployment. */
export interface GridVmWorkload extends GridMachineOptions {
  /**
   * The deployment's disks and QSFSs to mount. A full VM boots from the first.
   *
   * @default - none
   */
  readonly mounts?: readonly GridMount[];
}

/** Where a VM mounts a disk or a QSFS. */
export interface GridMount {
  /** The name of a disk or QSFS of the same deployment. */
  readonly name: string;

  /** An absolute path other than `/`. */
  readonly mountPoint: string;
}

/** A disk. */
export interface GridDisk {
  /** Letters, digits and `_`, at most 36. */
  readonly name: string;

  /** In GB, from 1 to 10,240. Only a disk that is not mounted can grow in place; any other change replaces the deployment. */
  readonly size: number;

  /**
   * A note for people.
   *
   * @default - none
   */
  readonly description?: string;
}

/** A 0-db namespace. */
export interface GridZdb {
  /** Letters, digits and `_`, at most 36. */
  readonly name: string;

  /** In GB. It can grow in place. A smaller size replaces the deployment. */
  readonly size: number;

  /** Whether keys are the user's own, or sequential. A change replaces the deployment. */
  readonly mode: "user" | "seq";

  /** The namespace's password. It is stored in the state. */
  readonly password: string;

  /**
   * Whether it can be read without the password.
   *
   * @default false
   */
  readonly public?: boolean;

  /**
   * A note for people.
   *
   * @default - none
   */
  readonly description?: string;
}

/** A 0-db that a QSFS stores in. */
export interface GridBackend {
  /** Its address and port, such as `[300:1::2]:9900`. */
  readonly address: string;

  /** The namespace. */
  readonly namespace: string;

  /** The namespace's password. */
  readonly password: string;
}

/** Where a QSFS keeps its metadata. */
export interface GridQsfsMetadata {
  /** 64 hex digits. The provider checks it, and encrypts the metadata with the QSFS's own key. */
  readonly encryptionKey: string;

  /** Comes before every key. */
  readonly prefix: string;

  /**
   * The 0-dbs.
   *
   * @default - none
   */
  readonly backends?: readonly GridBackend[];

  /**
   * The cipher.
   *
   * @default "AES"
   */
  readonly encryptionAlgorithm?: string;

  /**
   * The kind of store.
   *
   * @default "zdb"
   */
  readonly type?: string;
}

/** A quantum-safe file system. */
export interface GridQsfs {
  /** Letters, digits and `_`, at most 36. */
  readonly name: string;

  /** The local cache, in MB. */
  readonly cache: number;

  /** How many shards are needed to read the data. */
  readonly minimalShards: number;

  /** How many shards are written. */
  readonly expectedShards: number;

  /** How many groups may be lost. */
  readonly redundantGroups: number;

  /** How many nodes of each group may be lost. */
  readonly redundantNodes: number;

  /** The most local data to keep, in MiB. */
  readonly maxZdbDataDirSize: number;

  /** 64 hex digits. */
  readonly encryptionKey: string;

  /** Where the metadata goes. */
  readonly metadata: GridQsfsMetadata;

  /** Where the data goes: at least one group. */
  readonly groups: readonly { readonly backends?: readonly GridBackend[] }[];

  /**
   * The cipher.
   *
   * @default "AES"
   */
  readonly encryptionAlgorithm?: string;

  /**
   * The compression.
   *
   * @default "snappy"
   */
  readonly compressionAlgorithm?: string;

  /**
   * A note for people.
   *
   * @default - none
   */
  readonly description?: string;
}

/** What the grid says of a VM. An address that was not enabled is empty. */
export interface GridVmOutputs {
  /** Its address on the network. */
  readonly ip: string;

  /** Its planetary address. */
  readonly planetaryIp: string;

  /** Its Mycelium address. */
  readonly myceliumIp: string;

  /** Its public IPv4 address, without the mask. */
  readonly publicIp: string;

  /** Its public IPv6 address, without the prefix length. */
  readonly publicIp6: string;

  /** Its public IPv4 address, with the mask. */
  readonly computedIp: string;

  /** Its public IPv6 address, with the prefix length. */
  readonly computedIp6: string;

  /** Its console, reachable over WireGuard. */
  readonly consoleUrl: string;
}

/** What the grid says of a 0-db. */
export interface GridZdbOutputs {
  /** Its addresses. */
  readonly ips: string[];

  /** Its port. */
  readonly port: number;

  /** Its namespace. */
  readonly namespace: string;
}

/** What the grid says of a QSFS. */
export interface GridQsfsOutputs {
  /** Where it serves metrics. */
  readonly metricsEndpoint: string;
}
