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

module.exports = {
  projects: [
    { ...common, displayName: "built-in", testPathIgnorePatterns: ["/test/openssh/"] },
    {
      ...common,
      displayName: "openssh",
      globals: { SSH_CLIENT: "openssh" },
      testMatch: [...WITH_BOTH, "openssh/*"].map((name) => `<rootDir>/test/${name}.test.ts`),
    },
  ],
  testSequencer: "<rootDir>/test/support/sequencer.cjs",
  testTimeout: 300_000,
  // Most of a test's time goes in waiting for Terraform and sshd.
  maxWorkers: 3,
};
