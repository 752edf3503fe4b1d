// CDKTF asks `terraform` for its version during some synths. That must be the pinned one, and must stay offline.
process.env.PATH = `${__dirname}/.tools/core/bin:${process.env.PATH}`;
process.env.CHECKPOINT_DISABLE = "1";
// Terraform and its providers live for seconds, and would spend much of that collecting garbage.
process.env.GOGC = "400";
// The tests' hosts inherit this, and sshd refuses a folder that its group may write.
process.umask(0o022);

module.exports = {
  roots: ["<rootDir>/test"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
  moduleNameMapper: {
    "^cdktf-provision$": "<rootDir>/lib",
    "^cdktf-provision/(aws|grid|testing)$": "<rootDir>/lib/$1",
    "^archiver$": "<rootDir>/test/support/no-archiver.cjs",
  },
  setupFiles: ["<rootDir>/test/support/quiet.ts"],
  testEnvironment: "<rootDir>/test/support/suites.cjs",
  reporters: ["default", "<rootDir>/test/support/some-test-ran.cjs"],
  testSequencer: "<rootDir>/test/support/sequencer.cjs",
  testTimeout: 300_000,
  // Most of a test's time goes in waiting for Terraform and sshd.
  maxWorkers: 3,
};
