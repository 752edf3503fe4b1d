const { TestEnvironment } = require("jest-environment-node");

const LONG = " @long";
const SUITES = { quick: (title) => !title.endsWith(LONG), long: (title) => title.endsWith(LONG), all: () => true };

/** Jest's environment. It skips the tests that are not in the suite that SUITE names, by the tag that needs.ts adds. */
module.exports = class extends TestEnvironment {
  handleTestEvent({ name }, { rootDescribeBlock }) {
    if (name !== "run_start") return;
    const isSelected = SUITES[process.env.SUITE || "all"];
    if (!isSelected) throw new Error(`SUITE must be one of ${Object.keys(SUITES).join(", ")}`);
    const visit = (node) => {
      if (node.children) node.children.forEach(visit);
      else if (!isSelected(node.name)) node.mode = "skip";
    };
    visit(rootDescribeBlock);
  }
};
