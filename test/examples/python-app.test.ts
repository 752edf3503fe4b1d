import { readdirSync, readFileSync } from "node:fs";
import { zipOf } from "../support/archives";
import { Guest } from "../support/guest";
import { applicationTest } from "../support/needs";
import { addNeighbour } from "../support/neighbour";
import { Project } from "../support/project";
import { ROOT } from "../support/tools";

const APP = `${ROOT}/examples/python-app/app`;
const WHEEL = "greeting-1-py3-none-any.whl";

/** The guest has no route out, so the repository is on its disk, and brings the one package that pip installs. */
const FILES = {
  ...Object.fromEntries(readdirSync(APP).map((name) => [name, readFileSync(`${APP}/${name}`)])),
  "requirements.txt": `--no-index\n./${WHEEL}\n`,
  [WHEEL]: zipOf(
    { name: "greeting.py", text: "print('installed')" },
    { name: "greeting-1.dist-info/METADATA", text: "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n" },
    { name: "greeting-1.dist-info/WHEEL", text: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n" },
    { name: "greeting-1.dist-info/RECORD" },
  ),
  "backup.py": `import os, time\nwhile os.path.exists("data/hold"): time.sleep(5)\n${readFileSync(`${APP}/backup.py`)}`,
};

applicationTest(
  "the Python example is installed, upgraded under a running job, saved from a bad version, repaired, rebooted and removed",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { forApplications: true });
    const writes = Object.entries(FILES).map(
      ([name, data]) => `echo ${Buffer.from(data).toString("base64")} | base64 -d >${name}`,
    );
    await guest.sh(`systemctl unmask timers.target; git init -q /root/notes; cd /root/notes\n${writes.join("\n")}`);
    const project = new Project(lab).setVariables({ ...guest.variables, repository_url: "file:///root/notes" });
    const push = async (edit: string) => {
      const git = "git -c user.name=test -c user.email=test@example.invalid";
      const commit = await guest.sh(`cd /root/notes; ${edit}; git add -A; ${git} commit -qm next; git rev-parse HEAD`);
      return commit.trim();
    };
    const choose = (commit: string) => project.setVariables({ commit });
    const page = () => guest.sh("curl -fsS --retry 30 --retry-delay 2 --retry-all-errors localhost/");
    const releases = async () => (await guest.sh("ls /srv/notes/releases")).trim().split("\n");
    const job = () => guest.sh("systemctl show --value -p ActiveState,InvocationID notes-backup");
    const expectQuiet = async () => expect((await project.apply()).output).toMatch(/No changes(?![^]*Warning)/);

    const first = await push("true");
    expect((await (await choose(first).synthExample("python-app")).apply()).output).toContain(
      "a new login has confirmed",
    );
    expect([await page(), await guest.sh("/srv/notes/current/.venv/bin/python -B -m greeting")]).toEqual([
      "Hello, 0 notes\n",
      "installed\n",
    ]);
    await expectQuiet();

    await guest.sh(`cd /srv/notes/shared/data; touch hold; systemctl start --no-block notes-backup
      python3 -c 'import sqlite3; sqlite3.connect("notes.db", isolation_level=None).execute("insert into notes values (1)")'`);
    const running = await job();
    expect(running).toContain("activating");
    const second = await push("sed -i s/Hello/Welcome/ serve.py");
    await choose(second).apply();
    expect([await page(), await releases(), await job()]).toEqual([
      "Welcome, 1 notes\n",
      [first, second].sort(),
      running,
    ]);

    const bad = await push("sed -i 's/from notes/from no_such_table/' serve.py");
    expect(await choose(bad).failToApply()).toMatch(
      /healthCheck failed.*release: The change is undone.*The machine is healthy again/,
    );
    expect([await page(), await releases(), await job()]).toEqual([
      "Welcome, 1 notes\n",
      [first, second].sort(),
      running,
    ]);
    await choose(second).apply();
    await guest.sh(
      `cd /srv/notes/shared/data; rm hold; until [ "$(systemctl is-active notes-backup)" = inactive ]; do sleep 2; done; test -s backup.db`,
    );

    await guest.sh(
      `ln -sfn releases/${first} /srv/notes/current; systemctl stop notes-backup.timer; nft delete table inet cdktf_provision`,
    );
    const { output } = await project.apply();
    for (const drift of ["current does not lead to", "notes-backup.timer", "the table in force"]) {
      expect(output).toContain(drift);
    }
    expect(output).not.toContain("build the release");

    await guest.reboot();
    await guest.sh("busybox httpd -p 8080 -h /srv");
    const reaches = await addNeighbour(guest);
    expect([await page(), await reaches("192.0.2.1:80", "192.0.2.1:8080")]).toEqual([
      "Welcome, 1 notes\n",
      ["192.0.2.1:80"],
    ]);
    await expectQuiet();

    await project.destroy();
    expect(await reaches("192.0.2.1:80", "192.0.2.1:8080")).toEqual(["192.0.2.1:8080"]);
    expect(
      await guest.sh(
        "ls -A /srv/notes /srv/notes/shared/data | xargs; find /etc -name 'notes*'; pgrep -f [s]erve.py || :",
      ),
    ).toBe("/srv/notes: shared /srv/notes/shared/data: backup.db notes.db\n");
  },
  3_600_000,
);
