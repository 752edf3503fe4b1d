// Installs what is missing: npm packages, then pinned tools into .tools. With --tests, --soak or --bench, theirs too.
import fs from "node:fs";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { exists, once, root, run, wants } from "./setup/common.mjs";
import { conda, installWithConda } from "./setup/conda.mjs";

// In a thread of its own, since it takes as long as all the rest and needs none of it. Its failure fails this script.
if (wants("--tests") && process.getuid?.() === 0 && exists("apt-get")) {
  new Worker(new URL("setup/debian.mjs", import.meta.url), { argv: process.argv.slice(2) });
}

const lock = fs.readFileSync(path.join(root, "package-lock.json"), "utf8");
once(path.join(root, "node_modules"), lock, () => run("npm", ["ci", "--ignore-scripts"]));
run("npm", ["run", "--silent", "build"]);

if (conda) installWithConda();
else if (!["terraform", "tofu"].some(exists) || !["sshd", "/usr/sbin/sshd"].some(exists)) {
  console.error("Install micromamba, mamba or conda, and the rest is fetched into .tools.");
  console.error("Or put terraform or tofu (1.9 or later) and OpenSSH's sshd on PATH.");
  process.exit(1);
}
