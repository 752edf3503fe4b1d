// Installs what is missing: npm packages, then pinned tools into .tools. With --tests or --bench, theirs too.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = path.resolve(path.dirname(fileURLToPath(import.meta.url)), "..");
const tools = path.join(root, ".tools");
const wants = (flag) => process.argv.includes(flag);

const ENVIRONMENTS = {
  core: ["terraform=1.15.5", "terraform-provider-null=3.2.4", "openssh=10.2p1"],
  ...(wants("--tests") && {
    services: [
      "terraform-provider-aws=6.25.0",
      "moto=5.1.22",
      "flask",
      "flask-cors",
      "consul=1.7.3",
      "nginx=1.30.0",
      "gawk=5.4.1",
    ],
    shellcheck: ["shellcheck=0.11.0"],
    "terraform-1.9": ["terraform=1.9.8"],
    "opentofu-1.9": ["opentofu=1.9.1"],
    opentofu: ["opentofu=1.11.5"],
  }),
  ...(wants("--bench") && { ansible: ["ansible-core=2.19.3"] }),
};

// For the throwaway hosts. They are unpacked, never installed.
const DEBIAN_PACKAGES = ["sudo", "busybox-static", "cloud-init"];

const run = (command, args, cwd = root) => execFileSync(command, args, { cwd, stdio: "inherit" });
const exists = (command) => spawnSync("sh", ["-c", `command -v ${command}`]).status === 0;

/** Runs `install` unless it has already finished for this version. */
function once(folder, version, install) {
  const stamp = path.join(folder, ".installed");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === version) return;
  console.log(`Installing ${path.relative(root, folder)}`);
  install();
  fs.writeFileSync(stamp, version);
}

function installWithConda(conda) {
  for (const [name, packages] of Object.entries(ENVIRONMENTS)) {
    const prefix = path.join(tools, name);
    once(prefix, [prefix, ...packages].join(" "), () => {
      fs.rmSync(prefix, { recursive: true, force: true });
      run(conda, ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
    });
    mirrorProviders(path.join(prefix, "plugins/registry.terraform.io/hashicorp"));
  }
}

/** OpenTofu wants real folders down to the version. */
function mirrorProviders(providers) {
  if (!fs.existsSync(providers)) return;
  const platforms = fs
    .readdirSync(providers, { recursive: true })
    .filter((entry) => entry.split(path.sep).length === 3);
  for (const registry of ["registry.terraform.io", "registry.opentofu.org"]) {
    for (const platform of platforms) {
      const link = path.join(tools, "mirror", registry, "hashicorp", platform);
      fs.mkdirSync(path.dirname(link), { recursive: true });
      fs.rmSync(link, { force: true });
      fs.symlinkSync(path.join(providers, platform), link);
    }
  }
}

function unpackDebianPackages() {
  const folder = path.join(tools, "debian");
  once(folder, DEBIAN_PACKAGES.join(" "), () => {
    const [lists, archives, tree] = ["lists", "archives", "root"].map((name) => path.join(folder, name));
    fs.rmSync(folder, { recursive: true, force: true });
    [`${lists}/partial`, `${archives}/partial`, tree].forEach((each) => fs.mkdirSync(each, { recursive: true }));
    const settings = [`Dir::State::Lists=${lists}`, `Dir::Cache=${folder}`, "APT::Sandbox::User=root"];
    const apt = (...args) => run("apt-get", ["-qq", ...settings.flatMap((each) => ["-o", each]), ...args]);
    apt("update");
    apt("install", "--download-only", "--reinstall", "--no-install-recommends", ...DEBIAN_PACKAGES);
    for (const name of fs.readdirSync(archives).filter((each) => each.endsWith(".deb"))) {
      run("dpkg", ["-x", path.join(archives, name), tree]);
    }
    // These are links into /usr on the machine that the tree is laid over.
    for (const name of ["bin", "sbin", "lib"].filter((each) => fs.existsSync(path.join(tree, each)))) {
      run("cp", ["-a", name, "usr/"], tree);
      fs.rmSync(path.join(tree, name), { recursive: true });
    }
  });
}

const lock = fs.readFileSync(path.join(root, "package-lock.json"), "utf8");
once(path.join(root, "node_modules"), lock, () => run("npm", ["ci", "--ignore-scripts"]));
run("npm", ["run", "--silent", "build"]);

const conda = ["micromamba", "mamba", "conda"].find(exists);
if (conda) installWithConda(conda);
else if (!["terraform", "tofu"].some(exists) || !["sshd", "/usr/sbin/sshd"].some(exists)) {
  console.error("Install micromamba, mamba or conda, and the rest is fetched into .tools.");
  console.error("Or put terraform or tofu (1.9 or later) and OpenSSH's sshd on PATH.");
  process.exit(1);
}
if (wants("--tests") && process.getuid?.() === 0 && exists("apt-get")) unpackDebianPackages();
