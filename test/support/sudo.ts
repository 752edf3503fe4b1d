import { Delivery, RemoteFiles, SshHost } from "cdktf-provision";
import type { Lab } from "./lab";
import { Project } from "./project";
import { ThrowawayHost } from "./throwaway-host";

export async function setUpSudo(lab: Lab, sudoers = "") {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh(`echo '${sudoers}' >>/etc/sudoers`);
  const on = (user: string, Kind, props) => (stack) =>
    new Kind(stack, "it", {
      host: new SshHost(stack, "box", as(user)),
      ...(Kind === RemoteFiles && { delivery: Delivery.BUNDLE }),
      ...props,
    });
  return { machine, as, on, project: new Project(lab) };
}
