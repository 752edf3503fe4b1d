const Sequencer = require("@jest/test-sequencer").default;

/** Starts the longest files first. On a new checkout Jest would go by their size, and end with one worker busy. */
module.exports = class extends Sequencer {
  sort(tests) {
    const isLong = ({ path }) => /\/test\/(guest|package|faults)\//.test(path);
    return super.sort(tests).sort((a, b) => isLong(b) - isLong(a));
  }
};
