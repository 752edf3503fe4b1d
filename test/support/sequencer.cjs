const { readFileSync } = require("node:fs");
const Sequencer = require("@jest/test-sequencer").default;

/** Starts the longest files first. On a new checkout Jest would go by their size, and end with one worker busy. */
module.exports = class extends Sequencer {
  sort(tests) {
    const long = new Set(
      tests.filter(({ path }) =>
        /guestTest|applicationTest|"npm"|describePath|\.across\(/.test(readFileSync(path, "utf8")),
      ),
    );
    return super.sort(tests).sort((a, b) => long.has(b) - long.has(a));
  }
};
