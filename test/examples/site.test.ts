import { join } from "node:path";
import { testWith } from "../support/needs";
import { run } from "../support/process";
import { ROOT } from "../support/tools";

testWith("terraform", "sshd").long("npm start has a bad change undone, on a machine and on a fleet", async () => {
  const output = await run(join(ROOT, "node_modules/.bin/tsx"), ["scripts/demo.ts"], { cwd: ROOT });

  const [first, bad, good, , firstOnAll, badOnOne] = output.split(/^== /m).slice(-6);
  expect(first).toContain("site/pages: create ~/www/pages/index.html");
  expect(first).toContain("index.html has: Hello");
  expect(bad).toContain("site/settings: overwrite ~/www/settings");
  expect(bad).toContain("error: site/deploy: healthCheck failed");
  expect(bad).toContain("settings has: front_page=index.html");
  expect(bad).toContain("index.html has: Hello");
  expect(good).toContain("index.html has: Goodbye");

  expect(firstOnAll).toContain("done: a, b, c");
  expect(badOnOne.match(/^\[\w\] version \d/gm)!.join()).toBe(
    "[a] version 2,[b] version 2,[c] version 1,[b] version 1,[a] version 1",
  );
  expect(badOnOne).toContain("undone: a, b\nfailed: c");
  expect(badOnOne.match(/^\w(?=: .* has: echo "version 1")/gm)).toEqual(["a", "b", "c"]);
});
