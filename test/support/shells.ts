import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "./lab";
import { DEBIAN, tool } from "./tools";

// This build of BusyBox runs its own applets in place of those on PATH.
const BUSYBOX = DEBIAN && `${DEBIAN}/usr/bin/busybox`;

export const SHELLS = {
  dash: { needs: [], sh: tool("dash") ?? "/bin/sh", awk: tool("mawk") ?? tool("awk") },
  bash: { needs: ["bash", "gawk"], sh: tool("bash"), awk: tool("gawk") },
  busybox: { needs: ["Debian's packages"], sh: BUSYBOX, awk: BUSYBOX },
};

/** A new folder with the `sh` and `awk` of the lab's variant, to go first on a PATH. */
export function shellFolder(lab: Lab) {
  const folder = lab.newFolder(".shell");
  for (const name of ["sh", "awk"] as const) symlinkSync(SHELLS[lab.shell][name]!, join(folder, name));
  return folder;
}
