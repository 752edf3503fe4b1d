import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { Lab } from "./lab";
import { Project } from "./project";
import { Sshd, type SshdOptions } from "./sshd";
import { DEBIAN, ENGINE, GUEST, isRoot, MIRROR, OTHER_ENGINES, tool } from "./tools";

const SPECIAL = {
  terraform: () => ENGINE,
  "a Terraform plan": () => ENGINE,
  "the AWS provider": () => MIRROR && existsSync(`${MIRROR}/registry.terraform.io/hashicorp/aws`),
  "the external provider": () => !MIRROR || existsSync(`${MIRROR}/registry.terraform.io/hashicorp/external`),
  root: () => isRoot && spawnSync("unshare", ["-mn", "true"]).status === 0,
  "Debian's packages": () => DEBIAN,
  "the QEMU guest": () => GUEST,
  IPv6: () =>
    Object.values(networkInterfaces())
      .flat()
      .some((each) => each?.address === "::1"),
  ...Object.fromEntries(Object.entries(OTHER_ENGINES).map(([name, path]) => [name, () => path])),
};

/** `npm run test:fast` leaves out the tests that need these. */
const SLOW = ["sshd", "root", "moto_server", "the QEMU guest", "terraform", "npm"];

/** As a need, this keeps a test for `npm run test:all`: with them, CI would not finish in half an hour. */
export const TIME = "time";

/** A `test` that gets a lab of its own. If something it needs is missing it says so, and under CI=true it fails. */
export function testWith(...needs: string[]) {
  const missing = needs.filter((need) => need !== TIME && !(SPECIAL[need] ?? tool)(need)).join(", ");
  return (name: string, body: (lab: Lab) => Promise<void>, timeout?: number) => {
    if (process.env.FAST && needs.some((need) => SLOW.includes(need))) return test.skip(name, () => undefined);
    if (needs.includes(TIME) && process.env.ALL !== "1") {
      process.stderr.write(`Skipped, and left to npm run test:all: ${name}\n`);
      return test.skip(name, () => undefined);
    }
    if (missing && process.env.CI !== "true") {
      process.stderr.write(`Skipped, for lack of ${missing}: ${name}\n`);
      return test.skip(`${name} (needs ${missing})`, () => undefined);
    }
    test(
      name,
      async () => {
        if (missing) throw new Error(`This test needs ${missing}`);
        const lab = new Lab();
        try {
          await body(lab);
        } finally {
          await lab.end();
        }
      },
      timeout,
    );
  };
}

export const labTest = testWith();
export const applyTest = testWith("terraform", "sshd");
export const rootTest = testWith("terraform", "sshd", "root", "Debian's packages");
export const guestTest = testWith("terraform", "ssh", "the QEMU guest");
export const longApplyTest = testWith("terraform", "sshd", TIME);
export const longRootTest = testWith("terraform", "sshd", "root", "Debian's packages", TIME);
export const longGuestTest = testWith("terraform", "ssh", "the QEMU guest", TIME);

/** One sshd and one project, which is what most tests need. */
export async function setUp(lab: Lab, options?: SshdOptions) {
  return { box: await Sshd.start(lab, options), project: new Project(lab) };
}
