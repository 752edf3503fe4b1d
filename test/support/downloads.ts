import { readdirSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { Content } from "cdktf-provision";
import { sha256 } from "../../lib/terraform/ids";
import type { Lab } from "./lab";

/** A web server on loopback. A route is a body, or a function that answers. */
export async function serve(lab: Lab, routes: Record<string, string | Buffer | RequestListener>) {
  const requests: { path: string; login?: string }[] = [];
  const server = createServer((request, response) => {
    const path = request.url!.slice(1).split("?")[0];
    requests.push({ path, login: request.headers.authorization });
    const route = routes[path];
    if (typeof route === "function") route(request, response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  lab.atEnd(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    requests,
    takePaths: () => requests.splice(0).map(({ path }) => path),
    content: (path: string, expected = routes[path] as string | Buffer, headers?: Record<string, string>) =>
      Content.url(`${url}/${path}`, { sha256: sha256(expected), headers }),
  };
}

export const redirect = (location: string) => (_, response) => response.writeHead(302, { location }).end();

/** The arguments of each process whose folder is in the lab. */
export function argumentsIn(lab: Lab) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, "latin1").includes(lab.folder);
      return isOurs ? readFileSync(`/proc/${pid}/cmdline`, "latin1") : [];
    } catch {
      return [];
    }
  });
}
