import { TerraformVariable } from "cdktf";
import { RemoteMount, RemoteSysctl, RemovalPolicy, SshClient, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

const FILE = "/etc/sysctl.d/zz-cdktf-provision.conf";

/** Plain files stand in for the kernel, which this host shares. The keys are made up, so that no kernel has them. */
async function setUp(lab: Lab) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh(`mount -t tmpfs keys /proc/sys; mkdir -p /proc/sys/test/eth0.1 /etc/sysctl.d; cd /proc/sys/test
    for key in shared own late eth0.1/on; do echo 0 >$key; done; printf '1\\t2\\n' >list; echo >empty`);
  const build = (all: Record<string, object>) => (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), removeOrphans: true, preview: true });
    const common = { host, sudo: true, removalPolicy: RemovalPolicy.DESTROY };
    for (const [id, settings] of Object.entries(all)) new RemoteSysctl(stack, id, { ...common, settings });
    return common;
  };
  const live = () => machine.sh("cd /proc/sys/test; cat shared own late eth0.1/on list empty | tr '\\n' ,");
  return { machine, build, live, project: new Project(lab) };
}

const sharedKernelTest = rootTest.on({ client: SshClient.OPENSSH });

sharedKernelTest.on({ shell: "busybox" })("steps share keys, and a key goes back when none wants it", async (lab) => {
  const { machine, build, live, project } = await setUp(lab);
  machine.write("/etc/sysctl.d/zzz.conf", "# test.own = 9\r\n-test/late=5\r\ntest.shared=1\r\n");
  machine.write("/usr/lib/sysctl.d/zzz.conf", "test.own = hidden by the file of the same name");
  const first = {
    "test.shared": "1",
    "test.own": "a  b\n",
    "test.eth0/1.on": "1",
    "test.list": "1 2",
    "test.empty": "x",
  };
  project.setVariables({ map: { "test.shared": "2" } });
  const plan = await project.plan((stack) => {
    const common = build({ first, late: { "test.late": "1" }, typo: { "test.none": "1" } })(stack);
    const settings = new TerraformVariable(stack, "map", { type: "map(string)" }).value;
    new RemoteSysctl(stack, "rival", { ...common, settings, dependsOn: [stack.node.findChild("first")] });
  });
  expect(plan).toMatch(/change test.shared from 0 to 1.*set test.list to 1 2 at boot/s);
  const failed = await project.failToApply();
  expect(failed).toContain("/etc/sysctl.d/zzz.conf gives test.late another value");
  expect(failed).toContain("the kernel has no setting test.none");
  expect(failed).toContain("this would set test.shared to 2, against what test/first wants");
  expect(failed).toContain("nothing may read /etc/sysctl.d at boot");
  expect(await live()).toBe("1,a b,0,1,1\t2,x,");

  await machine.sh("echo theirs >/proc/sys/test/own");
  await project.apply(build({ first: { "test.list": "3 4" }, second: { "test.shared": "1" } }));
  expect([await live(), machine.read(FILE).split("\n").sort()]).toEqual([
    "1,theirs,0,0,3 4,,",
    ["", "test.list = 3 4", "test.shared = 1"],
  ]);

  await project.destroy();
  expect([await live(), machine.has(FILE)]).toEqual(["0,theirs,0,0,1 2,,", false]);
});

sharedKernelTest(
  "a mount point that another user could move is refused, as is a device that never comes",
  async (lab) => {
    const { machine, build, project } = await setUp(lab);
    await machine.sh("ln -s /srv /linked");
    const plan = await project.plan((stack) => {
      const common = { ...build({})(stack), device: "/dev/none", deviceTimeout: "1s" };
      const paths = { theirs: "/home/guest/data", linked: "/linked/data", missing: "/srv/data" };
      for (const [id, path] of Object.entries(paths)) new RemoteMount(stack, id, { ...common, path });
    });
    expect(plan).toContain("mount /dev/none at /srv/data, after it appears");
    const failed = await project.failToApply();
    expect(failed).toContain("a user other than root can change a folder above /home/guest/data");
    expect(failed).toContain("/linked/data leads to /srv/data");
    expect(failed).toContain("/dev/none has not appeared in 1s");
    expect(machine.has("/srv/data")).toBe(false);
  },
);
