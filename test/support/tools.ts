import { existsSync, realpathSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const ROOT = resolve(__dirname, "../..");
export const TOOLS = existsSync(join(ROOT, ".tools")) ? realpathSync(join(ROOT, ".tools")) : join(ROOT, ".tools");
export const MIRROR = existsSync(join(TOOLS, "mirror")) ? join(TOOLS, "mirror") : undefined;
export const DEBIAN = existsSync(join(TOOLS, "debian/.installed")) ? join(TOOLS, "debian/root") : undefined;
export const HAPROXY = existsSync(join(TOOLS, "haproxy/.installed")) ? join(TOOLS, "haproxy/root") : undefined;
export const GUEST = existsSync(join(TOOLS, "guest/.installed")) ? join(TOOLS, "guest") : undefined;
export const GUEST_FOR_APPLICATIONS = existsSync(join(TOOLS, "guest-for-applications/.installed"))
  ? join(TOOLS, "guest-for-applications")
  : undefined;
export const NEWEST = existsSync(join(TOOLS, "newest/.installed")) ? join(TOOLS, "newest/tree") : undefined;
export const isRoot = process.getuid?.() === 0;

const folders = [
  ...["core", "services", "etcd", "jq", "peers"].map((name) => join(TOOLS, name, "bin")),
  ...process.env.PATH!.split(delimiter),
  "/usr/sbin",
];

/** A program from .tools, or else from PATH. */
export function tool(name: string) {
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

const pinned = (path: string) => (existsSync(join(TOOLS, path)) ? join(TOOLS, path) : undefined);

export const NODE_22 = pinned("node-22/bin");

export const ENGINES = {
  terraform: tool("terraform") ?? tool("tofu"),
  "terraform-1.9": pinned("terraform-1.9/bin/terraform"),
  "opentofu-1.9": pinned("opentofu-1.9/bin/tofu"),
  opentofu: pinned("opentofu/bin/tofu"),
};
