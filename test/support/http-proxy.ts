import type { Server } from "node:http";
import { type AddressInfo, connect } from "node:net";
import type { Lab } from "./lab";
import type { Sshd } from "./sshd";

/** Makes a server answer each CONNECT with this one sshd. `asked` gets the target of each. */
export async function startHttpProxy(lab: Lab, box: Sshd, server: Server) {
  const asked: string[] = [];
  const credentials: string[] = [];
  server.on("connect", (request, near) => {
    asked.push(request.url!);
    credentials.push(atob(request.headers["proxy-authorization"]?.slice(6) ?? ""));
    const far = connect(box.port, box.address, () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    // Terraform drops whatever arrives together with the proxy's answer.
    near.once("data", (first) => far.write(first) && near.pipe(far).pipe(near));
    [near, far].forEach((socket) => socket.on("error", () => undefined).unref());
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  lab.atEnd(() => server.close());
  return { port: (server.address() as AddressInfo).port, asked, credentials };
}
