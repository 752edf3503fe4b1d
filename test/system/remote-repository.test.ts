import { TerraformVariable } from "cdktf";
import {
  Content,
  RemoteFacts,
  RemotePackages,
  RemoteRepository,
  RemoteSequence,
  RemovalPolicy,
  SshClient,
  SshHost,
} from "cdktf-provision";
import type { Lab } from "../support/lab";
import { testWith } from "../support/needs";
import { type Manager, ONLY, SignedRepository } from "../support/package-repository";
import { Project } from "../support/project";
import { newStack } from "../support/synth";
import { ThrowawayHost } from "../support/throwaway-host";

const signedTest = testWith("terraform", "sshd", "root", "Debian's packages", "gpg", "the external provider").on({
  client: SshClient.OPENSSH,
});
const FOLDERS = { apt: "/etc/apt/sources.list.d /etc/apt/keyrings", dnf: "/etc/yum.repos.d /etc/pki/rpm-gpg" };

async function setUp(lab: Lab, manager: Manager, hostProps = {}) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh(`${ONLY[manager]}; rm -rf /etc/apt/keyrings`);
  const vendor = await SignedRepository.start(lab, machine, manager);
  await vendor.publish({ name: "tool" });
  const program = (props?: object, install?: string[]) => (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), ...hostProps });
    if (!props) return;
    const given = { name: "vendor", url: vendor.url, key: Content.bytes(vendor.key), suite: "stable", ...props };
    const repository = new RemoteRepository(stack, "vendor", { host, sudo: true, ...given });
    if (install) new RemotePackages(stack, "tools", { host, sudo: true, dependsOn: [repository], install });
  };
  const files = () => machine.sh(`find ${FOLDERS[manager]} -type f -exec sha256sum {} + 2>/dev/null | sort -k 2`);
  return { machine, as, vendor, program, files, project: new Project(lab) };
}

describe.each(["apt", "dnf"] as const)("with %s", (manager) => {
  (manager === "apt" ? signedTest.quick : signedTest)(
    "packages see a new repository, and a changed one",
    async (lab) => {
      const { machine, program, files, project } = await setUp(lab, manager);
      await project.apply(program({}, ["tool"]));
      expect(machine.read("/opt/tool")).toBe("1\n");

      const next = await SignedRepository.start(lab, machine, manager);
      await next.publish({ name: "more", version: "2" });
      const moved = { name: "next", url: next.url, key: Content.bytes(next.binaryKey), suite: "./" };
      const { output } = await project.apply(program(moved, ["tool", "more"]));
      expect([machine.read("/opt/more"), output.includes("refreshing the package lists")]).toEqual(["2\n", false]);
      expect((await files()).match(/[^/]+$/gm)!.sort()).toEqual([
        expect.stringMatching(/^cdktf-provision-/),
        expect.stringMatching(/^next\./),
      ]);
    },
  );

  signedTest("a repository is previewed, repaired, undone and removed", async (lab) => {
    const { machine, vendor, program, files, project } = await setUp(lab, manager, {
      preview: true,
      removeOrphans: true,
    });
    const props = { detectDrift: true, removalPolicy: RemovalPolicy.DESTROY };
    const file = manager === "apt" ? "/etc/apt/sources.list.d/vendor.sources" : "/etc/yum.repos.d/vendor.repo";
    expect(await project.plan(program(props))).toContain(`test/vendor: create ${file}`);
    expect([await files(), vendor.requests]).toEqual(["", []]);
    await project.apply();
    const wanted = await files();

    machine.write(file, `${machine.read(file)}# edited\n`);
    expect((await project.apply()).output).toContain(`${file} differs`);
    expect(await files()).toBe(wanted);

    const wrong = { ...props, url: `${vendor.url}/none`, key: Content.bytes(vendor.binaryKey) };
    expect(await project.failToApply(program(wrong))).toMatch(/could not use the repository vendor.*change is undone/);
    expect(await files()).toBe(wanted);

    await project.apply(program());
    expect(await files()).toBe("");
  });
});

signedTest("a url that proves to have a login is refused on the host, and written nowhere", async (lab) => {
  const { machine, vendor, program, files, project } = await setUp(lab, "apt");
  project.setVariables({ url: vendor.url.replace("://", "://reader:hunter2@") });
  const output = await project.failToApply((stack) => {
    const url = new TerraformVariable(stack, "url", { type: "string", sensitive: true }).stringValue;
    program({ url })(stack);
  });
  expect(output).toContain("url has a login, which every user of the host could read");
  expect([await files(), vendor.requests, output.includes("hunter2")]).toEqual(["", [], false]);
  expect(await machine.sh("grep -rl hunter2 /etc/apt /home/deploy /var/lib/cdktf-provision || :")).toBe("");
});

signedTest("facts choose a repository's place and its packages", async (lab) => {
  const { machine, as, vendor, project } = await setUp(lab, "apt");
  const program = (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), preview: true });
    const facts = new RemoteFacts(stack, "facts", { host });
    const repository = new RemoteRepository(stack, "vendor", {
      host,
      sudo: true,
      name: "vendor",
      url: facts.choose("family", { debian: vendor.url, rhel: `${vendor.url}/none` }),
      key: Content.text(facts.choose("family", { debian: vendor.key.toString() })),
      suite: facts.choose("family", { debian: "stable" }),
      components: facts.choose("family", { debian: ["main"], rhel: [] }),
    });
    const install = facts.choose("family", { debian: ["tool"], rhel: ["other", "names"] });
    const answers = facts.choose("family", { debian: [`tool tool/for string ${facts.family}`] });
    new RemotePackages(stack, "tools", { host, sudo: true, dependsOn: [repository], install, answers, hold: true });
  };
  await project.apply(program);
  expect(await machine.sh("cat /opt/tool; apt-mark showhold; debconf-show tool")).toBe("1\ntool\n* tool/for: debian\n");
  expect(await project.plan()).toContain("No changes");
});

signedTest.on({ shell: "busybox" })("a bad key, component or rival source leaves apt as it was", async (lab) => {
  const { machine, vendor, program, files, project } = await setUp(lab, "apt", { removeOrphans: true });
  const other = await SignedRepository.start(lab, machine, "apt");
  const handMade = `Types: deb\nURIs: ${vendor.url}\nSuites: stable\nComponents: main\nSigned-By: ${vendor.folder}/key.asc\n`;
  machine.write("/etc/apt/sources.list.d/vendor.sources", handMade);
  await machine.sh("apt-get -q update");
  const before = await files();
  const cut = vendor.key.toString().replace(/(\n.{64}){3}\n(.{1,63}\n)/, "\n$2");
  for (const [props, message] of [
    [{ key: Content.text(cut) }, /key is not a whole public OpenPGP key/],
    [{ key: Content.bytes(other.key) }, /NO_PUBKEY.*The change is undone/],
    [{ components: ["mian"] }, /doesn't have the component 'mian'.*The change is undone/],
    [{ name: "second" }, /Signed-By.*change or remove them: \S+\/vendor.sources.*The change is undone/],
  ] as const) {
    expect(await project.failToApply(program(props))).toMatch(message);
    expect(await files()).toBe(before);
  }

  // Two keys in one file, as an editor on Windows saves it.
  const saved = `\ufeff${other.key}${vendor.key}`.replaceAll("\n", "\r\n").trimEnd();
  await project.apply(program({ key: Content.text(saved), removalPolicy: RemovalPolicy.DESTROY }));
  expect((await project.apply(program())).output).toContain("vendor.sources stays");
  expect(await machine.sh("apt-get -q update 2>&1; apt-get -y install tool")).not.toMatch(/^(W|E|Err):/m);
});

const key = Content.text("-----BEGIN PGP PUBLIC KEY BLOCK-----");
const valid = { name: "vendor", url: "https://example.com/apt", key };

test.each([
  [{ key: Content.text("<html>Not found</html>") }, "key is not a public OpenPGP key"],
  [{ key: Content.text("-----BEGIN PGP PRIVATE KEY BLOCK-----") }, "key is a private key"],
  [{ key: Content.bytes(Buffer.alloc(300_000, 0x99)) }, "key has 300000 bytes, and the limit is 256 KiB"],
  [{ key: Content.url("https://example.com/key", { sha256: "0".repeat(64) }) }, "key cannot be a Content.url"],
  [{ name: "../x" }, 'name "../x" is not a name'],
  [{ url: "example.com/apt" }, 'url "example.com/apt" is not a name'],
  [{ url: "https://me:secret@example.com" }, "url has a login"],
  [{ suite: "stable main" }, 'suite "stable main" is not a name'],
  [{ suite: "./", components: ["main"] }, "a suite that ends in a slash has no components"],
  [{ suite: "other" }, 'web/first disagrees on the repository "vendor"'],
])("mistake %# is refused at synth", (props, message) => {
  const { stack, host } = newStack();
  new RemoteRepository(stack, "first", { host, ...valid });
  new RemoteRepository(stack, "same", { host, ...valid });
  expect(() => new RemoteRepository(stack, "it", { host, ...valid, ...props })).toThrow(`web/it: ${message}`);
});

signedTest("a package that adds a rival source fails its step, and leaves apt working", async (lab) => {
  const { machine, vendor, program, project } = await setUp(lab, "apt");
  const postinst = `echo "deb [signed-by=/etc/other.gpg] ${vendor.url} stable main" >/etc/apt/sources.list.d/own.list`;
  await vendor.publish({ name: "rival", scripts: { postinst } });
  expect(await project.failToApply(program({}, ["rival"]))).toContain(
    "a package has added /etc/apt/sources.list.d/own.list",
  );
  await machine.sh("apt-get -y install tool");
  expect([machine.has("/opt/rival"), machine.has("/opt/tool")]).toEqual([false, true]);
});

signedTest("two members with one url and suite get a new key together", async (lab) => {
  const { machine, as, vendor, files, project } = await setUp(lab, "apt");
  const program = (key: Buffer) => (stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", as("deploy")), sudo: true });
    for (const name of ["one", "two"]) {
      new RemoteRepository(stack, name, { host, name, url: vendor.url, suite: "stable", key: Content.bytes(key) });
    }
  };
  await project.apply(program(vendor.binaryKey));
  const before = await files();
  const next = await SignedRepository.start(lab, machine, "apt");
  await project.apply(program(Buffer.concat([vendor.binaryKey, next.binaryKey])));
  const after = (await files()).trim().split("\n");
  expect([after.length, after.filter((line) => before.includes(line))]).toEqual([3, []]);
});

signedTest("a repository that has changed its codename is named, with the command that accepts it", async (lab) => {
  const { machine, vendor, program, project } = await setUp(lab, "apt");
  const sign = (codename: string) =>
    machine.sh(`export GNUPGHOME=${vendor.folder}.gnupg; cd ${vendor.folder}/dists/stable
      text=$(gpg -q -d InRelease); printf 'Codename: ${codename}\\n%s\\n' "$text" | gpg --clearsign >InRelease`);
  await sign("old");
  await project.apply(program({}, ["tool"]));
  await vendor.publish({ name: "tool", version: "2" });
  await sign("new");
  const [, cure] = /changed its 'Codename'.*?sudo (apt-get \S+ \S+)/.exec(
    (await project.failToApply(program({}, ["tool=2"]))).replace(/^.*?error: /, ""),
  )!;
  await machine.sh(cure.replace(/\.$/, ""));
  await project.apply();
  expect(machine.read("/opt/tool")).toBe("2\n");
});
