import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Lab } from "./lab";
import { run } from "./process";
import { Project } from "./project";
import { ROOT } from "./tools";

export const bin = (name: string) => join(ROOT, "node_modules/.bin", name);

export const CORES = {
  cdktf: { cdktf: "0.21.0", constructs: "10" },
  cdktn: { cdktn: "0.24.0", constructs: "~10.7.0" },
};

/** The result of `npm pack`, for all the tests of a file. */
export function packOnce() {
  const packed = { tarball: "", files: [] as string[] };
  let shared: Lab;
  beforeAll(async () => {
    shared = new Lab();
    // From a copy, since packing builds dist again while other tests are reading it.
    const checkout = await copyCheckout(shared);
    symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
    const [{ filename, files }] = JSON.parse(await run("npm", ["pack", "--json", "--silent"], { cwd: checkout }));
    Object.assign(packed, { tarball: join(checkout, filename), files: files.map(({ path }) => path) });
  });
  afterAll(() => shared.end());
  return packed;
}

async function copyCheckout(lab: Lab) {
  const checkout = lab.newFolder("checkout");
  const files = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter(Boolean)) cpSync(join(ROOT, file), join(checkout, file));
  return checkout;
}

export async function gitUrl(lab: Lab) {
  const checkout = await copyCheckout(lab);
  const git = (...args: string[]) =>
    run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: checkout });
  for (const args of ["init -q", "add .", "commit -qm Test"]) await git(...args.split(" "));
  return `git+file://${checkout}`;
}

/** A user's project, outside the checkout. */
export async function install(lab: Lab, manifest: object) {
  const app = lab.newFolder("app");
  writeFileSync(join(app, "package.json"), JSON.stringify({ private: true, ...manifest }));
  await run("npm", ["install", "--prefer-offline", "--no-audit"], { cwd: app });
  return app;
}

/** For a user's shell in the lab. npm keeps its own settings and cache, which are not in the lab's home. */
export async function shellEnvironment(lab: Lab): Promise<NodeJS.ProcessEnv> {
  const setting = async (name: string) => (await run("npm", ["config", "get", name])).trim();
  return {
    ...process.env,
    ...new Project(lab).env,
    npm_config_userconfig: await setting("userconfig"),
    npm_config_cache: await setting("cache"),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS: undefined,
    NO_COLOR: "1",
    CI: "true",
  };
}

/** A program as a user of CDK Terrain writes it. */
export const forTerrain = (program: string) =>
  program.replaceAll('"cdktf"', '"cdktn"').replaceAll('"cdktf-provision', '"cdktf-provision/cdktn');
