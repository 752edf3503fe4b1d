// How to declare a test that needs tools, a temporary folder, or variants:
//
//   applyTest("title", async (lab) => { const { box, project } = await setUp(lab); ... });
//
// `testWith(...needs)` makes such a function: labTest, applyTest, opensshTest, rootTest, guestTest. Tags chain:
//
//   applyTest.quick(...)                            in `npm test`
//   labTest.long(...)                               left to `.ci/run`
//   applyTest.soak(...)                             left to `.ci/soak`
//   applyTest.on({ client: "openssh" })(...)        with that value
//   applyTest.across("client", "delivery")(...)     once for each row of a covering of all pairs of values (here 4)
//   applyTest.onEach("client", "delivery")(...)     with each value once, paired off by the title (here 2)
//   labTest.across("shell")(...)                    under dash and mawk, bash and gawk, and BusyBox
//
// Without a tag, a test is for the soak if it needs the guest, and long if it needs anything in SLOW. Others are quick, as
// is a plain `test(...)`. That goes for the first variant. The others are for the soak.
// The variant is `lab.client`, `lab.delivery`, `lab.shell` and `lab.engine` (variants.ts). Sshd, ThrowawayHost, Project and
// Installer follow it; a test gives `delivery: lab.delivery` to its sets. `npx jest PATH` runs all of a file's tests, and
// SUITE=quick, SUITE=ci or SUITE=soak only those.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { SshClient } from "cdktf-provision";
import { Lab } from "./lab";
import { Project } from "./project";
import { SHELLS } from "./shells";
import { Sshd, type SshdOptions } from "./sshd";
import {
  DEBIAN,
  ENGINES,
  GUEST,
  GUEST_FOR_APPLICATIONS,
  HAPROXY,
  isRoot,
  MIRROR,
  NEWEST,
  NODE_22,
  tool,
} from "./tools";
import { DEFAULT_VARIANT, type Dimension, eachValue, pairwise, type Variant } from "./variants";

const SPECIAL = {
  "the AWS provider": () => MIRROR && existsSync(`${MIRROR}/registry.terraform.io/hashicorp/aws`),
  "the external provider": () => !MIRROR || existsSync(`${MIRROR}/registry.terraform.io/hashicorp/external`),
  root: () => isRoot && spawnSync("unshare", ["-mn", "true"]).status === 0,
  "Debian's packages": () => DEBIAN,
  "Debian unstable": () => NEWEST,
  HAProxy: () => HAPROXY,
  "Node.js 22": () => NODE_22,
  "the QEMU guest": () => GUEST,
  "the guest for applications": () => GUEST_FOR_APPLICATIONS,
  IPv6: () =>
    Object.values(networkInterfaces())
      .flat()
      .some((each) => each?.address === "::1"),
  ...Object.fromEntries(Object.entries(ENGINES).map(([name, path]) => [name, () => path])),
};

const SLOW = ["sshd", "root", "moto_server", "terraform", "npm"];

type Pace = "quick" | "long" | "soak";

interface Tags {
  pace: Pace;
  fixed: Partial<Variant>;
  rows: (title: string) => Partial<Variant>[];
}

export interface LabTest {
  (title: string, body: (lab: Lab) => Promise<void>, timeout?: number): void;
  readonly quick: LabTest;
  readonly long: LabTest;
  readonly soak: LabTest;
  on(values: Partial<Variant>): LabTest;
  across(...dimensions: Dimension[]): LabTest;
  onEach(...dimensions: Dimension[]): LabTest;
}

/** A `test` that gets a lab of its own. If something it needs is missing it says so, and under CI=true it fails. */
export function testWith(...needs: string[]) {
  const pace = needs.includes("the QEMU guest") ? "soak" : needs.some((need) => SLOW.includes(need)) ? "long" : "quick";
  return tagged(needs, { pace, fixed: {}, rows: () => [{}] });
}

function tagged(needs: string[], tags: Tags): LabTest {
  const also = (more: Partial<Tags>) => tagged(needs, { ...tags, ...more });
  const declare = (title: string, body: (lab: Lab) => Promise<void>, timeout?: number) =>
    tags.rows(title).forEach((row, i) => {
      const chosen = { ...row, ...tags.fixed };
      const label = Object.keys(chosen).length ? ` [${Object.values(chosen).join(", ")}]` : "";
      const pace = i === 0 ? tags.pace : "soak";
      const suite = pace === "quick" ? "" : ` @${pace}`;
      declareOne(`${title}${label}${suite}`, needs, { ...DEFAULT_VARIANT, ...chosen }, body, timeout);
    });
  return Object.defineProperties(declare, {
    quick: { get: () => also({ pace: "quick" }) },
    long: { get: () => also({ pace: "long" }) },
    soak: { get: () => also({ pace: "soak" }) },
    on: { value: (values: Partial<Variant>) => also({ fixed: { ...tags.fixed, ...values } }) },
    across: { value: (...dimensions: Dimension[]) => also({ rows: () => pairwise(dimensions) }) },
    onEach: { value: (...dimensions: Dimension[]) => also({ rows: (title) => eachValue(dimensions, title) }) },
  }) as LabTest;
}

const found = new Map<string, boolean>();

function isThere(need: string) {
  if (!found.has(need)) found.set(need, Boolean((SPECIAL[need] ?? tool)(need)));
  return found.get(need);
}

function declareOne(title: string, needs: string[], variant: Variant, body, timeout?: number) {
  const missing = [...needs, ...SHELLS[variant.shell].needs]
    .map((need) => (["terraform", "a Terraform plan"].includes(need) ? variant.engine : need))
    .filter((need) => !isThere(need))
    .join(", ");
  if (missing && process.env.CI !== "true") {
    process.stderr.write(`Skipped, for lack of ${missing}: ${title}\n`);
    return test.skip(title, () => undefined);
  }
  test(
    title,
    async () => {
      if (missing) throw new Error(`This test needs ${missing}`);
      const lab = new Lab(variant);
      try {
        await body(lab);
      } finally {
        await lab.end();
      }
    },
    timeout,
  );
}

export const labTest = testWith();
export const applyTest = testWith("terraform", "sshd");
export const opensshTest = applyTest.on({ client: SshClient.OPENSSH });
export const rootTest = testWith("terraform", "sshd", "root", "Debian's packages");
export const guestTest = testWith("terraform", "ssh", "the QEMU guest");
export const applicationTest = testWith("terraform", "ssh", "the guest for applications").soak;

/** One sshd and one project, which is what most tests need. */
export async function setUp(lab: Lab, options?: SshdOptions) {
  return { box: await Sshd.start(lab, options), project: new Project(lab) };
}
