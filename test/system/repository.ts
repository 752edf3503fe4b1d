import { RemotePackages, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { type Manager, ONLY } from "../support/package-repository";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

export { deb, rpm } from "../support/package-repository";

const INDEX = {
  apt: ["echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list", "apt-get -q update"],
  dnf: [
    "printf '[local]\\nname=local\\nbaseurl=file:///srv/repository\\ngpgcheck=0\\n' >/etc/yum.repos.d/local.repo",
    "createrepo_c -q /srv/repository",
  ],
};

/** A host that knows only these packages. `steps` makes a RemotePackages for each key, and each waits for the last. */
export async function hostWith(lab: Lab, manager: Manager, packages: string[], hostProps = {}, options = {}) {
  const machine = await ThrowawayHost.start(lab, options);
  const as = await machine.startSshd();
  await machine.sh([ONLY[manager], ...packages, ...INDEX[manager]].join("\n"));
  const steps = (all: Record<string, object>) => (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), ...hostProps });
    Object.entries(all).reduce(
      (dependsOn, [id, props]) => [new RemotePackages(stack, id, { host, sudo: true, dependsOn, ...props })],
      [] as RemotePackages[],
    );
  };
  return { machine, steps, project: new Project(lab) };
}
