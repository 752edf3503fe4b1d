// Copies dist for CDK Terrain. The two cores have one API, so only the names of the packages differ, in code and in types.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const [from, to] = ["dist", "dist-cdktn"].map((name) => fileURLToPath(new URL(`../${name}`, import.meta.url)));
const CORE = /(?<=(?:require\(|import\(|from |import |CORE = )"@?)cdktf(?=["/])/g;

fs.rmSync(to, { recursive: true, force: true });
for (const name of fs.readdirSync(from, { recursive: true }).filter((each) => /\.(js|json|d\.ts)$/.test(each))) {
  fs.mkdirSync(path.dirname(path.join(to, name)), { recursive: true });
  fs.writeFileSync(path.join(to, name), fs.readFileSync(path.join(from, name), "utf8").replace(CORE, "cdktn"));
}
