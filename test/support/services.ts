import { existsSync } from "node:fs";
import { RemoteResource, RemoteService } from "cdktf-provision";
import type { Guest } from "./guest";
import type { Members } from "./members";
import { run, until } from "./process";
import { awkwardStrings } from "./strings";
import { tool } from "./tools";

// Scenes that must go the same way on systemd and on zinit. Each has a service of its own, so they can share a machine.

export interface Machine {
  sh(script: string): Promise<string>;
}

/** A login to the emulated guest takes seconds, and fails while that is busy. */
export async function overOneLogin(lab, { key, port }: Guest) {
  const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes"];
  const login = ["-F", "/dev/null", "-S", lab.path("master"), "-i", key, "-p", `${port}`, "deploy@127.0.0.1"];
  lab.start(tool("ssh")!, [...options.flatMap((each) => ["-o", each]), "-MN", ...login]);
  await until(() => existsSync(lab.path("master")), "a login");
  const asRoot = (script: string) => `echo ${Buffer.from(script).toString("base64")} | base64 -d | sudo sh -e`;
  return { sh: (script: string) => run(tool("ssh")!, [...login, asRoot(script)]) };
}

/** It logs each start and reload with the text of its config, and ends if that is "bad". */
export const SERVER = `read_config() { text=$(cat /srv/$0.conf); echo "$1 $text" >>/srv/$0.log; [ "$text" != bad ] || { echo "a bad config"; exit 1; }; }
trap 'read_config reload' HUP; read_config start; while :; do sleep 1000 & wait $!; kill $!; done`;

export const UNWELL = { inline: ["false"], timeout: "1ms" };

export const service =
  (name: string, props = {}) =>
  (stack, host) =>
    new RemoteService(stack, name, { host, name, ...props });

/** A config, and a server that follows it. */
export const following = (name: string, prop: "restartOn" | "reloadOn", text: string, alsoAfter: string[] = []) => {
  const both = (stack, host) => {
    const config = new RemoteResource(stack, `${name}-config`, {
      host,
      check: [`grep -qsx ${text} /srv/${name}.conf`],
      apply: [`touch /srv/${name}.conf; cp /srv/${name}.conf $UNDO`, `echo ${text} >/srv/${name}.conf`, ...alsoAfter],
      undo: [`cp $UNDO/${name}.conf /srv`],
    });
    const program = { command: ["sh", "-c", SERVER, name] };
    return [config, service(name, { program, [prop]: [config] })(stack, host)];
  };
  return Object.assign(both, { only: (i: number) => (stack, host) => both(stack, host)[i] });
};

/** What a program is given arrives as it was written, and no other user can read its variables. */
export async function textStaysText(machine: Machine, members: Members) {
  const texts = [...awkwardStrings(12, { tokens: false }), ";", "%n $HOME ${HOME} $$", "a\\", "\x01\x7f", " a\n\n"];
  const environment = { ...Object.fromEntries(texts.map((text, i) => [`V${i}`, text])), SECRET: "hunter2" };
  const workingDirectory = `/srv/a %n "$b" 'é' \\`;
  const quoted = `"$(echo ${Buffer.from(workingDirectory).toString("base64")} | base64 -d)"`;
  await machine.sh(`useradd -r -d /srv/home -G daemon teller; install -d -o teller ${quoted}
    ln -s /bin/dash '/srv/s h%n\${x}'`);
  const script = "cat /proc/$$/cmdline >words; cat /proc/$$/environ >variables; id -Gn >groups; exec sleep 1000";
  const command = ["/srv/s h%n${x}", "-c", script, ...texts];
  await members.apply(service("teller", { program: { command, user: "teller", environment, workingDirectory } }));
  const [words, variables, groups] = (
    await machine.sh(`cd ${quoted}; cat words; echo @@; cat variables; echo @@; cat groups`)
  ).split("@@\n");
  expect(words.split("\0")).toEqual([...command, ""]);
  expect(variables.split("\0")).toEqual(
    expect.arrayContaining(
      Object.entries({ ...environment, HOME: "/srv/home", USER: "teller" }).map((pair) => pair.join("=")),
    ),
  );
  expect(groups).toBe("teller daemon\n");
  const search =
    "grep -rls 'hunter[2]' /etc/systemd /etc/zinit /var/lib/cdktf-provision /proc/[0-9]*/cmdline /proc/[0-9]*/environ || :";
  expect(await machine.sh(search)).toMatch(/^\/etc\/.*teller/);
  expect(await machine.sh(`setpriv --reuid nobody --regid nogroup --clear-groups sh -c "${search}"`)).toBe("");
}
