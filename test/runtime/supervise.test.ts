import { readdirSync } from "node:fs";
import { scriptSource } from "../../lib/shell/scripts";
import { installerTest } from "../support/installer";
import { run, until } from "../support/process";

installerTest("a time limit ends with its command, however quick that is", async (host, lab) => {
  const folder = lab.newFolder("expired");
  const script = `${scriptSource("supervise.sh")}
    detach=yes time_limit=2
    for each in $(seq 40); do expired=$$-$each; supervise true; done
    expired=slow; supervise sleep 30 || :`;
  // Several at once, since a time limit was left behind only on a busy machine.
  await Promise.all([1, 2, 3, 4].map(() => run(`${host.programs}/sh`, ["-c", script], { cwd: folder })));
  expect(readdirSync(folder)).toEqual(["slow"]);
});

const RELAY = `${scriptSource("supervise.sh")}\nstart_mark=started end_mark=ended`;

// A hang-up can kill the process that prints the mark, before that has set its trap.
installerTest("output that nobody reads ends, though the mark of its end never comes", async (host, lab) => {
  const script = `${RELAY}
    mkfifo unread; true <unread & exec 4>unread; wait
    echo line | { relay >&4; echo "status $?, hung up: $is_hung_up"; }`;
  const shell = lab.start(`${host.programs}/sh`, ["-c", script], { cwd: lab.newFolder("relay") });
  await until(() => shell.ended, "the relay to end", 20);
  expect(shell.output).toBe("status 1, hung up: yes\n");
});

installerTest("a signal adds no line to the output, and repeats none", async (host, lab) => {
  const script = `${RELAY}
    trap : HUP
    {
      trap '' HUP
      echo first
      until [ -s output ]; do sleep 0.1; done
      sleep 0.2; kill -s HUP 0; sleep 0.2
      echo ended 7
    } | { relay >output; echo "status $?, hung up: $is_hung_up"; }
    cat output`;
  expect(await run(`${host.programs}/sh`, ["-c", script], { cwd: lab.newFolder("relay") })).toBe(
    "status 7, hung up: yes\nfirst\n",
  );
});
