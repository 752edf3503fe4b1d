import type { Construct } from "constructs";
import { refuse, warn } from "../errors";
import type { Host } from "../hosts/host";
import type { Member } from "../steps/member";

/** What a kind of step needs of a machine. */
export type Need =
  | "systemd"
  | "systemd or zinit"
  | "the units of packages"
  | "a reboot program"
  | "apt or dnf"
  | "useradd and groupadd"
  | "a boot that applies sysctl.d"
  | "a boot that mounts fstab";

/** No earlier step can give a machine these. Anything else it may install, or arrange. */
const FIXED: readonly Need[] = ["systemd", "systemd or zinit"];

/** If the machine lacks the thing, this says so, and what to use in its place. */
type Lack = (need: Need) => string | undefined;

const lacks = new WeakMap<Host, Lack>();

/** For a platform that knows what its machines boot. */
export function declareLacks(host: Host, lack: Lack): void {
  lacks.set(host, lack);
}

/** Refuses a step that cannot work on its host, and warns of one that works only with help. Call it inside `within`. */
export function checkNeeds(step: Construct, { target, onlyIf }: Member, needs: readonly Need[]): void {
  // With onlyIf, the step may be meant for other machines.
  for (const need of onlyIf ? [] : needs) {
    const lack = lacks.get(target.host)?.(need);
    if (lack && FIXED.includes(need)) refuse(`this needs ${need}, which ${lack}`);
    if (lack) warn(step, `Unless another step provides for it, this needs ${need}, which ${lack}`);
  }
}
