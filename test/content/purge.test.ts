import { RemoteFiles } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { setUpSudo } from "../support/sudo";

rootTest(
  "purge crosses no mount, and no link leads it to a system folder; a stand-in for restorecon is called",
  async (lab) => {
    const { machine, on, project } = await setUpSudo(lab);
    await machine.sh(`mkdir -p '/srv/www/a disk' /srv/www/bound /srv/other; mount -t tmpfs disk '/srv/www/a disk'
    mount --bind /srv/other /srv/www/bound; touch '/srv/www/a disk/file' /srv/other/file /srv/www/stray; ln -s /media /srv/top`);
    machine.write("/usr/bin/restorecon", '#!/bin/sh\necho "$*" >>/run/relabelled\n', 0o755);
    const purging = (path: string) =>
      on("deploy", RemoteFiles, { sudo: true, directories: { [path]: { purge: true } }, links: { "/srv/link": "x" } });
    await project.apply(purging("/srv/www"));
    expect(await machine.sh("cd /srv/www; find . -type f | sort; cat /run/relabelled")).toBe(
      "./a disk/file\n./bound/file\n-i -- /srv/link\n",
    );
    expect(await project.failToApply(purging("/srv/top"))).toContain("which is the system folder /media");
  },
);
