// Writes API.md from the doc comments, and the reports of the public API in api/. With --check, fails if any is stale.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import { reference } from "./reference.mts";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "api-"));

function report(name: string, entry: string) {
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, "package.json"),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: join(root, "dist", entry),
      newlineKind: "lf",
      compiler: { tsconfigFilePath: join(root, "tsconfig.json") },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: scratch,
        reportTempFolder: scratch,
        includeForgottenExports: true,
      },
      messages: Object.fromEntries(
        ["extractor", "tsdoc"].map((kind) => [
          `${kind}MessageReporting`,
          { default: { logLevel: ExtractorLogLevel.None } },
        ]),
      ),
    },
  });
  Extractor.invoke(config, { localBuild: true, messageCallback: (message) => (message.handled = true) });
  return readFileSync(join(scratch, `${name}.api.md`), "utf8");
}

async function main() {
  const files = {
    "API.md": reference(),
    "api/core.api.md": report("core", "index.d.ts"),
    "api/aws.api.md": report("aws", "aws/index.d.ts"),
    "api/grid.api.md": report("grid", "grid/index.d.ts"),
    "api/testing.api.md": report("testing", "testing/index.d.ts"),
  };
  for (const [name, text] of Object.entries(files)) {
    if (!process.argv.includes("--check")) writeFileSync(join(root, name), text);
    else if (readFileSync(join(root, name), "utf8") !== text) throw new Error(`${name} is stale. Run: npm run api`);
    if (name.startsWith("api/") && /[:<|] ?any\b/.test(text)) throw new Error(`${name} has the type any.`);
  }
}

main()
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(() => rmSync(scratch, { recursive: true }));
