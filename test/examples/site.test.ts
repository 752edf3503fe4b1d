import { join } from "node:path";
import { testWith } from "../support/needs";
import { run } from "../support/process";
import { ROOT } from "../support/tools";

testWith("terraform", "sshd").long("npm start applies, previews, and has a bad change undone", async () => {
  const output = await run(join(ROOT, "node_modules/.bin/tsx"), ["scripts/demo.ts"], { cwd: ROOT });

  const [first, bad, good] = output.split(/^== /m).slice(-3);
  expect(first).toContain("site/pages: create ~/www/pages/index.html");
  expect(first).toContain("index.html has: Hello");
  expect(bad).toContain("site/settings: overwrite ~/www/settings");
  expect(bad).toContain("error: site/deploy: healthCheck failed");
  expect(bad).toContain("settings has: front_page=index.html");
  expect(bad).toContain("index.html has: Hello");
  expect(good).toContain("index.html has: Goodbye");
});
