import { within } from "../errors";
import type { BaseHost } from "../hosts/base-host";
import type { Host } from "../hosts/host";
import { Target } from "../hosts/target";
import { Removal } from "./removal";

/** To be called last in a host's constructor. The host must be swept even when no step is left on it. */
export function finishHost(host: BaseHost, { removeOrphans, preview }: Pick<Host, "removeOrphans" | "preview">): void {
  if (preview) host.preview = true;
  if (!removeOrphans) return;
  host.removeOrphans = true;
  within(host, () => Removal.on(Target.of(host, host)));
}
