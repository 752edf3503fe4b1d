// Pinned tools from conda-forge, each environment in a folder of .tools, and a mirror of the providers among them.
import fs from "node:fs";
import path from "node:path";
import { exists, once, run, tools, wants } from "./common.mjs";

const ENVIRONMENTS = {
  core: ["terraform=1.15.5", "terraform-provider-null=3.2.4", "openssh=10.2p1"],
  external: ["terraform-provider-external=2.4.0"],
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
    etcd: ["etcd=3.4.16"],
    jq: ["jq=1.8.1"],
    shellcheck: ["shellcheck=0.11.0"],
    "terraform-1.9": ["terraform=1.9.8"],
    "opentofu-1.9": ["opentofu=1.9.1"],
    opentofu: ["opentofu=1.11.5"],
    // CDK Terrain's command needs a later Node.js than the library does.
    "node-22": ["nodejs=22.21.1"],
  }),
  ...(wants("--bench") && { peers: ["ansible-core=2.19.3", "rsync=3.4.4", "pip"] }),
};

const FROM_PYPI = { peers: ["pyinfra==3.10.0", "mitogen==0.3.54"] };

export const conda = ["micromamba", "mamba", "conda"].find(exists);

export function installWithConda() {
  for (const [name, packages] of Object.entries(ENVIRONMENTS)) {
    mirrorProviders(path.join(createEnvironment(name, packages), "plugins/registry.terraform.io/hashicorp"));
  }
}

/** Returns its folder. */
export function createEnvironment(name, packages) {
  const prefix = path.join(tools, name);
  once(prefix, [prefix, ...packages, ...(FROM_PYPI[name] ?? [])].join(" "), () => {
    fs.rmSync(prefix, { recursive: true, force: true });
    run(conda, ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
    if (FROM_PYPI[name]) run(path.join(prefix, "bin/pip"), ["install", "-q", ...FROM_PYPI[name]]);
  });
  return prefix;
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
