// Debian's packages, for the tests that need root. They are unpacked into .tools, never installed on this machine.
import fs from "node:fs";
import path from "node:path";
import { once, run, tools, wants } from "./common.mjs";
import { conda, createEnvironment } from "./conda.mjs";

/** Laid over this machine's files in each throwaway host. */
const FOR_THROWAWAY_HOSTS = ["sudo", "busybox-static", "cloud-init", "dnf", "rpm", "createrepo-c", "dropbear-bin"];
const FOR_QEMU = ["qemu-system-x86", "qemu-utils", "mmdebstrap", "e2fsprogs"];
const IN_THE_GUEST = [
  "linux-image-cloud-amd64,tiny-initramfs,systemd-sysv,dbus,udev,iproute2",
  "openssh-server,sudo,curl,cloud-init,e2fsprogs,locales,nftables,procps",
].join(",");
const FOR_APPLICATIONS = "docker.io,docker-registry,busybox-static,git,python3-venv,btrfs-progs,ufw";
const IN_THE_NEWEST =
  "openssh-server,passwd,sudo-rs,rust-coreutils,dnf5,rpm,createrepo-c,gpg,gpg-agent,procps,curl,unzip,acl";

unpack("debian", FOR_THROWAWAY_HOSTS);
unpack("haproxy", ["haproxy"]);
if (process.arch === "x64") {
  const programs = unpack("qemu", FOR_QEMU);
  buildGuest(programs, "guest", IN_THE_GUEST);
  if (wants("--soak")) buildNewest(programs);
  if (wants("--soak") && conda) buildGuestForApplications(programs);
}

/** Returns the folder that holds the packages, and those of their dependencies that this machine lacks. */
function unpack(name, packages) {
  const folder = path.join(tools, name);
  const [lists, archives, tree] = ["lists", "archives", "root"].map((each) => path.join(folder, each));
  once(folder, packages.join(" "), () => {
    fs.rmSync(folder, { recursive: true, force: true });
    [`${lists}/partial`, `${archives}/partial`, tree].forEach((each) => fs.mkdirSync(each, { recursive: true }));
    // It only downloads, into folders of its own, so it need not wait for an apt that is installing.
    const settings = [
      `Dir::State::Lists=${lists}`,
      `Dir::Cache=${folder}`,
      "APT::Sandbox::User=root",
      "Debug::NoLocking=true",
    ];
    const apt = (...args) => run("apt-get", ["-qq", ...settings.flatMap((each) => ["-o", each]), ...args]);
    apt("update");
    apt("install", "--download-only", "--reinstall", "--no-install-recommends", ...packages);
    for (const archive of fs.readdirSync(archives).filter((each) => each.endsWith(".deb"))) {
      run("dpkg", ["-x", path.join(archives, archive), tree]);
    }
    // These are links into /usr on the machine that the tree is laid over.
    for (const link of ["bin", "sbin", "lib"].filter((each) => fs.existsSync(path.join(tree, each)))) {
      run("cp", ["-a", link, "usr/"], { cwd: tree });
      fs.rmSync(path.join(tree, link), { recursive: true });
    }
  });
  return tree;
}

/** A kernel, an initrd and a disk with Debian 12. Each test boots an overlay of the disk. */
function buildGuest(programs, name, packages, more = []) {
  bootstrap(programs, name, packages, [...more, "bookworm"], (options) => {
    run("cp", ["-L", "tree/vmlinuz", "tree/boot/tiny.img", "."], options);
    run("mke2fs", ["-q", "-t", "ext4", "-d", "tree", "disk", "3G"], options);
    fs.rmSync(path.join(options.cwd, "tree"), { recursive: true });
  });
}

/** The same with Docker, git and Python, which would take many minutes to install in an emulated machine. */
function buildGuestForApplications(programs) {
  const compose = path.join(createEnvironment("compose", ["docker-compose=5.5.1"]), "bin/docker-compose");
  const addCompose = `--customize-hook=install -D '${compose}' "$1/usr/libexec/docker/cli-plugins/docker-compose"`;
  buildGuest(programs, "guest-for-applications", `${IN_THE_GUEST},${FOR_APPLICATIONS}`, [addCompose]);
}

/** The root of a throwaway host with the programs that the newest images have. */
function buildNewest(programs) {
  // A cache's copy of that index expires within a week. Its signature is still checked.
  bootstrap(programs, "newest", IN_THE_NEWEST, ['--aptopt=Acquire::Check-Valid-Until "false"', "unstable"]);
}

/** Installs a system into NAME/tree, and runs NAME.sh on it. */
function bootstrap(programs, name, packages, more, finish = () => undefined) {
  const folder = path.join(tools, name);
  const hook = new URL(`${name}.sh`, import.meta.url).pathname;
  once(folder, packages + fs.readFileSync(hook, "utf8"), () => {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder);
    const env = {
      ...process.env,
      PATH: `${programs}/usr/bin:${programs}/usr/sbin:${process.env.PATH}`,
      LD_LIBRARY_PATH: `${programs}/usr/lib/x86_64-linux-gnu`,
      HOOK: hook,
    };
    const options = ["--quiet", "--variant=apt", `--include=${packages}`, '--customize-hook=sh "$HOOK" "$1"'];
    // A mount namespace of its own, so that a build that is killed leaves nothing mounted.
    run("unshare", ["-m", "mmdebstrap", ...options, ...more, "tree"], { cwd: folder, env });
    finish({ cwd: folder, env });
  });
}
