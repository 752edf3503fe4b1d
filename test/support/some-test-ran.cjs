/** A reporter that fails a run in which every test was skipped, which Jest would pass. */
module.exports = class {
  onRunComplete(_, { numPassedTests, numFailedTests }) {
    if (numPassedTests + numFailedTests) return;
    this.error = new Error("No test was run.");
    process.stderr.write(`${this.error.message}\n`);
  }

  getLastError() {
    return this.error;
  }
};
