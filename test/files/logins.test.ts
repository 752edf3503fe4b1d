import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

async function setUp(lab) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh("usermod -s /bin/sh -p '*' root");
  const stateOf = (user: string, props) =>
    new Project(lab).synth(
      (stack) => new RemoteFiles(stack, user, { host: new SshHost(stack, "box", as(user)), ...props }),
    );
  return { machine, stateOf };
}

rootTest("two logins that edit one file at once both keep their block", async (lab) => {
  const { machine, stateOf } = await setUp(lab);
  machine.write("/etc/shared", "");
  // Whoever has read the file waits before the swap, for as long as it takes the other to read it too.
  machine.write("/usr/local/bin/sync", '#!/bin/sh\ncase "$*" in *journal*) sleep 3; esac\n', 0o755);
  await machine.sh("ln -sf /usr/local/bin/sync /usr/bin/sync");
  const states = ["root", "deploy"].map((user) =>
    stateOf(user, { sudo: true, edits: { "/etc/shared": [Edit.block(user, Content.text(user))] } }),
  );
  await Promise.all(states.map((state) => state.init()));
  await Promise.all(states.map((state) => state.apply()));
  expect(machine.read("/etc/shared").match(/^\w+$/gm)!.sort()).toEqual(["deploy", "root"]);
});

rootTest("purge spares what other logins' sets have, and believes only a user who could be root", async (lab) => {
  const { machine, stateOf } = await setUp(lab);
  await machine.sh("install -d -o guest /opt/d; touch /opt/d/stray");
  await stateOf("root", { files: { "/opt/d/roots": Content.text("x") } }).apply();
  await stateOf("guest", {
    files: { "/opt/d/guests": Content.text("x"), "/opt/d/forged": Content.text("x") },
  }).apply();
  await machine.sh("chown app /opt/d/forged");
  const purging = stateOf("deploy", { sudo: true, directories: { "/opt/d": { purge: true } } });
  expect((await purging.apply()).output).toMatch(/spared \/opt\/d\/guests: another login's set has it.*\/home\/guest/);
  expect(await machine.sh("ls /opt/d | xargs")).toBe("guests roots\n");

  // Now an ordinary user, whose manifest names a path below a file that would take hours to hash.
  await machine.sh(`sed -i /^guest/d /etc/sudoers; truncate -s 4T /opt/sparse
      sed -i 's,/opt/d/forged,/opt/sparse/below,' /home/guest/.cdktf-provision/sets/*/manifest`);
  await purging.applyWith(`-replace=null_resource.${Object.keys(purging.json.resource.null_resource)[0]}`);
  expect(await machine.sh("ls /opt/d | xargs")).toBe("roots\n");
});
