// CDKTF asks `terraform` for its version during some synths. That must be the pinned one, and must stay offline.
process.env.PATH = `${__dirname}/.tools/core/bin:${process.env.PATH}`;
process.env.CHECKPOINT_DISABLE = "1";

const common = {
  roots: ["<rootDir>/test"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
  moduleNameMapper: { "^cdktf-provision$": "<rootDir>/lib", "^cdktf-provision/(aws|grid)$": "<rootDir>/lib/$1" },
  setupFiles: ["<rootDir>/test/support/quiet.ts"],
};

const WITH_BOTH = ["commands/*", "faults/*", "files/{bundle,lifecycle,model,operations}", "hosts/*"];

const builtIn = { ...common, displayName: "built-in", testPathIgnorePatterns: ["/test/openssh/"] };
const openssh = {
  ...common,
  displayName: "openssh",
  globals: { SSH_CLIENT: "openssh" },
  testMatch: [...WITH_BOTH, "openssh/*"].map((name) => `<rootDir>/test/${name}.test.ts`),
};
// All the tests in these folders apply, and loading a file only to skip it takes half a second.
const ONLY_APPLIES = "/test/(commands|content|faults|guest|hosts|openssh|package|system)/";
const fast = { ...common, displayName: "fast", testPathIgnorePatterns: [ONLY_APPLIES] };

module.exports = {
  projects: process.env.FAST ? [fast] : [builtIn, openssh],
  testSequencer: "<rootDir>/test/support/sequencer.cjs",
  testTimeout: 300_000,
  // Most of a test's time goes in waiting for Terraform and sshd.
  maxWorkers: 3,
};
