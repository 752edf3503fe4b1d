import {
  RemoteGroup,
  RemotePackages,
  Content,
  RemoteRepository,
  RemoteResource,
  RemoteSysctl,
  RemoteService,
  RemoteUser,
} from "cdktf-provision";
import { Members } from "../../support/members";
import { rootTest } from "../../support/needs";
import { deb, ONLY, SignedRepository } from "../../support/package-repository";
import { service } from "../../support/services";
import { ThrowawayHost } from "../../support/throwaway-host";
import { zinitHost } from "../../support/zinit";

// No Terraform runs here, so a list is joined at once.
jest.mock("../../../lib/terraform/functions", () => {
  const real = jest.requireActual("../../../lib/terraform/functions");
  const call = (name, ...args) =>
    name === "join" && Array.isArray(args[1]) ? args[1].join(args[0]) : real.call(name, ...args);
  return { ...real, call };
});

const ending = (command: string) => (stack, host) =>
  new RemoteResource(stack, "last", { host, check: ["false"], apply: [command] });
const failing = ending("false");
// Records the claims as those of a second state too, but for one group and one key, and fails.
const claim = `cd /var/lib/cdktf-provision/claims; for each in *; do case $each in *.*) continue ;; esac
    step=$(sed -n '1s,^[^/]*,other,p' $each)
    sed 's,^[^/]*,other,; /web daemon/d; /test.own/d' $each >$(echo $each | cut -d - -f 1)-$(echo $step | sha256sum | cut -c -16); done; false`;
const PUBLISH = "echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list; apt-get -q update";

rootTest("an undo leaves what another state has claimed since, and hands it over", async (lab) => {
  const machine = await zinitHost(lab);
  await machine.sh([ONLY.apt, deb("lib"), deb("app", { fields: ["Depends: lib"] }), PUBLISH].join("\n"));
  const members = new Members(machine);
  const steps = (stack, host) => [
    new RemotePackages(stack, "packages", { host, install: ["app"] }),
    new RemoteGroup(stack, "group", { host, name: "ops" }),
    new RemoteUser(stack, "user", { host, name: "web", groups: ["ops", "daemon"] }),
    new RemoteService(stack, "service", { host, name: "app", program: { command: ["sleep", "600"] } }),
  ];
  const output = await members.fail((stack, host) => [...steps(stack, host), ending(claim)(stack, host)]);
  for (const what of ["app", "the group ops", "the user web", "/etc/zinit/app.yaml"]) {
    expect(output).toContain(`${what} stays, since other/`);
  }
  expect(output).not.toContain("could not be undone");
  expect(await machine.sh("id -Gn web; cat /opt/app /opt/lib; ls /etc/zinit; zinit list")).toBe(
    "web ops\n1\n1\napp.yaml\napp: Running\n",
  );
  expect((await machine.sh("cat /var/lib/cdktf-provision/claims/*.made")).split("\n")).toEqual(
    expect.arrayContaining(["package app", "has-group ops", "user web", "group web ops", "unit app.service"]),
  );
});

rootTest("dpkg forgets an undone package, and what was there before stays", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const scripts = { postrm: '[ "$1" != purge ] || rm /srv/data' };
  const packages = ["old", "new"].map((name) => deb(name, { config: true, scripts }));
  await machine.sh([ONLY.apt, ...packages, PUBLISH, "echo mine | tee /etc/old.conf /srv/data"].join("\n"));
  const members = new Members(machine);
  const install = (names: string[]) => (stack, host) => new RemotePackages(stack, "all", { host, install: names });
  const output = await members.fail((stack, host) => [install(["old", "new"])(stack, host), failing(stack, host)]);
  expect(output).toMatch(/Setting up new.*The change is undone/);
  expect(await machine.sh("cat /etc/old.conf* /srv/data; ls /etc/new.conf || dpkg-query -W old new || :")).toBe(
    "mine\nmine\n",
  );
  expect(await members.fail(install(["nwe"]))).toContain("apt failed: Unable to locate package nwe.");
});

rootTest("an undo brings an administrator back, and does not give way to a change that failed", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  await machine.sh("useradd -u 3000 ada; groupadd ops; gpasswd -A ada ops");
  const members = new Members(machine);
  const output = await members.fail((stack, host) => [
    new RemoteUser(stack, "ada", { host, name: "ada", absent: true }),
    new RemoteUser(stack, "one", { host, name: "web", shell: "/bin/zshh" }),
    new RemoteUser(stack, "two", { host, name: "web", groups: ["ops"] }),
    failing(stack, host),
  ]);
  expect(output).toMatch(
    /has the shell \/bin\/zshh. Check the path.*joined the group ops.*deleted the user web.*brought the user ada back/,
  );
  expect(output).not.toContain("SYS_UID");
  expect(await machine.sh("grep ^ops: /etc/gshadow")).toBe("ops:!:ada:\n");
});

rootTest("a renamed service is warned of and removed, and a failure shows only new log lines", async (lab) => {
  const machine = await zinitHost(lab);
  const members = new Members(machine);
  const named = (name: string, script = "echo earlier; exec sleep 600") =>
    service("step", { name, program: { command: ["sh", "-c", script] } });
  await members.apply(named("one"));
  expect(await members.apply(named("two"))).toContain("this step set up the service one, which stays");
  await members.ask("remove", named("two"));
  expect(await machine.sh("find /etc/zinit -type f; zinit list")).toBe("");
  expect(await members.fail(named("one", "exit 1"))).toContain("one.yaml. It has logged nothing.");
});

rootTest("an undo leaves a source and a kernel setting that another state has claimed since", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const vendor = await SignedRepository.start(lab, machine, "apt");
  await vendor.publish({ name: "tool" });
  // Plain files stand in for the kernel.
  await machine.sh("mount -t tmpfs keys /proc/sys; mkdir /proc/sys/test; cd /proc/sys/test; echo 0 | tee own both");
  const source = { name: "vendor", url: vendor.url, key: Content.bytes(vendor.key), suite: "stable" };
  const output = await new Members(machine).fail((stack, host) => [
    new RemoteRepository(stack, "source", { host, ...source }),
    new RemoteSysctl(stack, "kernel", { host, settings: { "test.own": "1", "test.both": "1" } }),
    ending(claim)(stack, host),
  ]);
  expect(output).toMatch(/test.own: 0 -> 1.*test.both stays, since other.*repository vendor stays, since other/);
  expect(
    await machine.sh(`cat /proc/sys/test/* /etc/sysctl.d/zz-*; ls /etc/apt/sources.list.d/vendor*
      ls /etc/apt/keyrings | grep -c cdktf`),
  ).toBe("1\n0\ntest.both = 1\n/etc/apt/sources.list.d/vendor.sources\n1\n");
});
