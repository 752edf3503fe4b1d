import type { Need } from "../system/needs";
import { GridImage } from "./image";

type ImageName = keyof typeof GridImage;

const WITHOUT_SYSTEMD: Need[] = [
  "systemd",
  "the units of packages",
  "a reboot program",
  "a boot that applies sysctl.d",
  "a boot that mounts fstab",
];
const WITHOUT_INIT: Need[] = [...WITHOUT_SYSTEMD, "systemd or zinit"];

/** From the recipes in threefoldtech/tf-images, commit 25cead8. That of BASE is not there: only its entrypoint is known. */
const LACKS: Record<ImageName, readonly Need[]> = {
  UBUNTU_24_04: WITHOUT_SYSTEMD,
  UBUNTU_22_04: WITHOUT_SYSTEMD,
  UBUNTU_20_04: WITHOUT_INIT,
  DEBIAN_12: WITHOUT_SYSTEMD,
  ALPINE_3: [...WITHOUT_INIT, "apt or dnf", "useradd and groupadd"],
  BASE: WITHOUT_SYSTEMD,
  UBUNTU_22_04_FULL: [],
};

/** Names an image that has what this one lacks. Another entrypoint may start anything, so nothing is said of it. */
export function lackOf({ flist, entrypoint }: GridImage, need: Need): string | undefined {
  const names = Object.keys(LACKS) as ImageName[];
  const name = names.find((each) => GridImage[each].flist === flist && GridImage[each].entrypoint === entrypoint);
  if (!name || !LACKS[name].includes(need)) return undefined;
  const other = names.find((each) => !LACKS[each].includes(need))!;
  const advice = need === "systemd" || need === "the units of packages" ? " On zinit, give program." : "";
  return `the VM's image, GridImage.${name}, lacks. GridImage.${other} has it.${advice}`;
}
