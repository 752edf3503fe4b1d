// Compiles every TypeScript snippet of the README and the docs.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = join(root, ".tools/snippets");

/** For a snippet that has no imports of its own. */
const PRELUDE = `
import { App, DataResource, Op, TerraformIterator, TerraformOutput, TerraformResource, TerraformStack, TerraformVariable, Token } from "cdktf";
import { CloudInit, Connection, Content, Delivery, Edit, type Host, LocalCommand, ModuleStack, Provisioner, RemoteCommand, RemoteCompose, RemoteFacts, RemoteFiles, RemoteFirewall, RemoteHostname, RemoteKind, type StepOptions, RemoteRelease, RemoteSwap, RemoteGroup, RemoteMount, RemoteSysctl, RemotePackages, RemoteReboot, RemoteRepository, RemoteResource, RemovalPolicy, RemoteSequence, RemoteService, RemoteUser, RemoteValue, SshClient, sshConfig, SshHost, UndoScope } from "cdktf-provision";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { AwsAddress, AwsHost } from "cdktf-provision/aws";
import { GridDeployment, GridNetwork, GridProvider, GridScheduler, GridVm } from "cdktf-provision/grid";
import { inspect } from "cdktf-provision/testing";
import { Construct } from "constructs";
declare const app: App, stack: TerraformStack, host: SshHost, box: SshHost, machines: SshHost, site: RemoteFiles, variable: TerraformVariable, ami: string, network: GridNetwork;
declare const database: { address: string }, server: { id: string; ipv4Address: string };
declare const instance: import("@cdktf/provider-aws/lib/instance").Instance;
`;

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
const manual = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" }).map((name) => `docs/${name}`);
const pages = ["README.md", "API.md", "CHANGELOG.md", ...manual].filter((page) => page.endsWith(".md"));
const files = pages.flatMap((page) =>
  [...readFileSync(join(root, page), "utf8").matchAll(/^```(?:ts|typescript)\n([^]*?)^```/gm)].map(([, code], i) => {
    // One that begins with its file's name can be imported by another of its page.
    const file = join(folder, page, /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? `${i + 1}.ts`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, /^import /m.test(code) ? code : `${PRELUDE}{\n${code}}\n`);
    return file;
  }),
);
const options = [
  "--noEmit",
  "--strict",
  "--exactOptionalPropertyTypes",
  "--skipLibCheck",
  "--module",
  "node16",
  "--target",
  "es2022",
];
execFileSync(join(root, "node_modules/.bin/tsc"), [...options, ...files], { stdio: "inherit" });
console.log(`${files.length} snippets compile`);
