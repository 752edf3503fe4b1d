const ZINIT = "/sbin/zinit init";

function official(path: string, entrypoint?: string): GridImage {
  return Object.freeze({ flist: `https://hub.grid.tf/${path}.flist`, entrypoint, fullVm: entrypoint === undefined });
}

/** What a VM boots: an flist, and the entrypoint that goes with it. */
export interface GridImage {
  /** The URL of the flist. */
  readonly flist: string;

  /**
   * The init program of a micro VM.
   *
   * @default - none
   */
  readonly entrypoint?: string;

  /**
   * Whether the flist holds `/image.raw`. A full VM boots from its first disk, so it needs one.
   *
   * @default false
   */
  readonly fullVm?: boolean;
}

/** The official images. Each starts sshd and lets in the key in `SSH_KEY` as root. From `cdktf-provision/grid`. */
export const GridImage = Object.freeze({
  /** The default. */
  UBUNTU_24_04: official("tf-official-vms/ubuntu-24.04-latest", ZINIT),
  UBUNTU_22_04: official("tf-official-apps/threefoldtech-ubuntu-22.04", ZINIT),
  UBUNTU_20_04: official("tf-official-apps/grid3_ubuntu20.04-latest", "/init.sh"),
  DEBIAN_12: official("tf-official-apps/threefoldtech-debian-12", ZINIT),
  ALPINE_3: official("tf-official-apps/threefoldtech-alpine-3", "/entrypoint.sh"),
  /** The image of the provider's own examples. */
  BASE: official("tf-official-apps/base:latest", ZINIT),
  /** A full VM. */
  UBUNTU_22_04_FULL: official("tf-official-vms/ubuntu-22.04"),
});
