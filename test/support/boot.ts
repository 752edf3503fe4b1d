import type { Lab } from "./lab";
import { ThrowawayHost } from "./throwaway-host";

/** Runs the real cloud-init's stages on a machine with no network, so that it can probe no metadata service. */
export async function boot(lab: Lab, userData: Buffer, prepare = "") {
  const machine = await ThrowawayHost.start(lab, { network: false });
  machine.write("/var/lib/cloud/seed/nocloud/user-data", userData);
  machine.write("/var/lib/cloud/seed/nocloud/meta-data", "instance-id: test\n");
  const modules = {
    cloud_init_modules: ["write-files", "users-groups"],
    cloud_config_modules: ["runcmd"],
    cloud_final_modules: ["write-files-deferred", "scripts-user"],
  };
  machine.write(
    "/etc/cloud/cloud.cfg.d/99-test.cfg",
    JSON.stringify({ datasource_list: ["NoCloud"], network: { config: "disabled" }, ...modules }),
  );
  const output = await machine.sh(`${prepare}
    for stage in "init --local" init "modules --mode=config" "modules --mode=final"; do cloud-init $stage 2>&1 || :; done
    gzip -dcf /var/lib/cloud/seed/nocloud/user-data >/run/user-data
    cloud-init schema --config-file /run/user-data 2>&1`);
  expect(output).toContain("Valid cloud-config");
  return machine;
}
