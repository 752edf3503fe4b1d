const { TestEnvironment } = require("jest-environment-node");

const SUITES = { quick: ["quick"], ci: ["quick", "long"], soak: ["soak"], all: ["quick", "long", "soak"] };
const paceOf = (title) => / @(long|soak)$/.exec(title)?.[1] ?? "quick";

/** Jest's environment. It skips the tests that are not in the suite that SUITE names, by the tag that needs.ts adds. */
module.exports = class extends TestEnvironment {
  handleTestEvent({ name }, { rootDescribeBlock }) {
    if (name !== "run_start") return;
    const paces = SUITES[process.env.SUITE || "all"];
    if (!paces) throw new Error(`SUITE must be one of ${Object.keys(SUITES).join(", ")}`);
    const visit = (node) => {
      if (node.children) node.children.forEach(visit);
      else if (!paces.includes(paceOf(node.name))) node.mode = "skip";
    };
    visit(rootDescribeBlock);
  }
};
