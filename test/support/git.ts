import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import type { Lab } from "./lab";
import { run } from "./process";

/** A repository in the lab. */
export class Repository {
  readonly folder: string;

  constructor(private readonly lab: Lab) {
    this.folder = lab.newFolder("repository");
  }

  git(...args: string[]) {
    const settings = ["user.name=test", "user.email=test@example.invalid"];
    const env = { PATH: process.env.PATH, HOME: this.lab.folder };
    return run("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd: this.folder, env });
  }

  /** Returns the commit's id. */
  async commit(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      this.lab.write(join(basename(this.folder), name), text, text.startsWith("#!") ? 0o755 : 0o644);
    }
    await this.git("init", "-q");
    await this.git("add", "-A");
    await this.git("commit", "-qm", "A change");
    await this.git("update-server-info");
    return (await this.git("rev-parse", "HEAD")).trim();
  }

  /** Serves it on loopback, to those who give that login. Returns its address, without the scheme. */
  async serve(login: string, onRequest = () => undefined as void) {
    const server = createServer((request, response) => {
      const path = join(this.folder, ".git", request.url!.split("?")[0].replace("/app.git", ""));
      onRequest();
      if (request.headers.authorization !== `Basic ${Buffer.from(login).toString("base64")}`) {
        response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();
      } else if (existsSync(path)) response.end(readFileSync(path));
      else response.writeHead(404).end();
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    this.lab.atEnd(() => server.close().closeAllConnections());
    return `127.0.0.1:${(server.address() as AddressInfo).port}/app.git`;
  }
}
