// The README and the manual, as programs and scripts that tests can run.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { marked, type Token } from "marked";
import { copyExample } from "./examples";
import type { Lab } from "./lab";
import { ROOT } from "./tools";

export const pageOf = (name: string) => readFileSync(join(ROOT, name), "utf8");

function partsOf(page: string) {
  const parts: Token[] = [];
  void marked.walkTokens(marked.lexer(page), (part) => void parts.push(part));
  return parts;
}

const codeOf = (page: string) =>
  partsOf(page).flatMap((part) => (part.type === "code" ? { language: part.lang, code: `${part.text}\n` } : []));

export const blocksOf = (page: string, wanted: string) =>
  codeOf(page).flatMap(({ language, code }) => (language === wanted ? code : []));

/** A page's blocks as one script. A file is named by its first line, or else by its language. */
export function scriptOf(page: string, tarball: string) {
  return codeOf(page.replace("npm install cdktf-provision ", `npm install ${tarball} `))
    .map(({ language, code }) => {
      const file = /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? { ts: "main.ts", json: "cdktf.json" }[language];
      return language === "sh" ? code : file ? `cat >${file} <<'END'\n${code}END\n` : "";
    })
    .join("");
}

/** The entry of `~/.ssh/config` by which a page's program reaches a machine. */
export const knownAs = (name: string, { address, ssh }) =>
  `Host ${name}\nHostName ${address}\nPort ${ssh.port}\nUser ${ssh.user}\nIdentityFile ${ssh.privateKeyPath}\n`;

const readmeBlock = (kind: string) =>
  blocksOf(pageOf("README.md"), "ts").find((code) => code.includes(`new ${kind}(`))!;

export const readmeProgram = () => readmeBlock("GridVm");
export const readmeSequence = () => readmeBlock("RemoteSequence");

/** The README's first program, with the block for another machine. */
export const readmeOn = (host: "SshHost" | "AwsHost") =>
  readmeProgram()
    .replace(/\/\/ The machine\n[^]*?\n\n/, readmeBlock(host))
    .replace("RemoteFiles }", "RemoteFiles, SshHost }");

/** A project folder that has the program as an example, for `synthExample`. */
export function appWith(lab: Lab, name: string, program: string) {
  const app = copyExample(lab, "files");
  mkdirSync(join(app, "examples", name), { recursive: true });
  writeFileSync(join(app, "examples", name, "main.ts"), program);
  return app;
}

/** The links in the pages among these files that lead to none of them, or to no heading there. */
export function deadLinks(files: string[]) {
  const pages = files.filter((path) => path.endsWith(".md")).map((path) => ({ path, parts: partsOf(pageOf(path)) }));
  const places = new Set(files.flatMap((path) => [path, dirname(path)]));
  for (const { path, parts } of pages) {
    const slugger = new Slugger();
    for (const part of parts) if (part.type === "heading") places.add(`${path}#${slugger.slug(part.text)}`);
  }
  return pages.flatMap(({ path, parts }) =>
    parts
      .flatMap((part) => (part.type === "link" || part.type === "image" ? part.href : []))
      .filter((href) => !/^https?:/.test(href))
      .filter((href) => !places.has(href.startsWith("#") ? path + href : join(dirname(path), href)))
      .map((href) => `${path}: ${href}`),
  );
}
