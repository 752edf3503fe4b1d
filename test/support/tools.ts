import { existsSync, realpathSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { SshClient } from "cdktf-provision";

export const ROOT = resolve(__dirname, "../..");
export const TOOLS = existsSync(join(ROOT, ".tools")) ? realpathSync(join(ROOT, ".tools")) : join(ROOT, ".tools");
export const MIRROR = existsSync(join(TOOLS, "mirror")) ? join(TOOLS, "mirror") : undefined;
export const DEBIAN = existsSync(join(TOOLS, "debian/.installed")) ? join(TOOLS, "debian/root") : undefined;
export const GUEST = existsSync(join(TOOLS, "guest/.installed")) ? join(TOOLS, "guest") : undefined;
export const isRoot = process.getuid?.() === 0;

const folders = [
  ...["core", "services", "etcd", "peers"].map((name) => join(TOOLS, name, "bin")),
  ...process.env.PATH!.split(delimiter),
  "/usr/sbin",
];

/** A program from .tools, or else from PATH. */
export function tool(name: string) {
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

const pinned = (path: string) => (existsSync(join(TOOLS, path)) ? join(TOOLS, path) : undefined);

export const OTHER_ENGINES = {
  "terraform-1.9": pinned("terraform-1.9/bin/terraform"),
  "opentofu-1.9": pinned("opentofu-1.9/bin/tofu"),
  opentofu: pinned("opentofu/bin/tofu"),
};

/** ENGINE=opentofu runs every test on another of the pinned engines. */
export const ENGINE = process.env.ENGINE ? OTHER_ENGINES[process.env.ENGINE] : (tool("terraform") ?? tool("tofu"));

/** jest.config.js runs the tests of behaviour and of faults once with each client. */
export const CLIENT = (globalThis.SSH_CLIENT ?? "built-in") as SshClient;
export const isOpenSsh = CLIENT === "openssh";

/** How many logins an apply of this many steps takes. */
export const loginsFor = (steps: number) => (isOpenSsh ? 1 : steps);
