import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Lab } from "./lab";

/** A TCP relay on loopback that can delay, hold or cut connections. */
export class Proxy {
  /** It listens on the address of its target. */
  static async start(lab: Lab, targetPort: number, roundTripMs = 0, { address = "127.0.0.1", port = 0 } = {}) {
    const proxy = new Proxy(address, targetPort, roundTripMs / 2);
    const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
      client.on("error", () => undefined);
      // TCP's own handshake would take a round trip too.
      setTimeout(() => proxy.relay(client), roundTripMs);
    });
    await new Promise<void>((resolve) => server.listen(port, address, resolve));
    proxy.port = (server.address() as AddressInfo).port;
    lab.atEnd(() => {
      server.close();
      proxy.cut();
    });
    return proxy;
  }

  port = 0;
  /** How many clients have connected. */
  connections = 0;
  /** Called for each piece of data that a server sends, before it is passed on. */
  onAnswer?: () => void;
  private readonly sockets = new Set<Socket>();
  private trap?: { bytes: number; sprung: () => void };

  private constructor(
    private readonly address: string,
    private readonly targetPort: number,
    private readonly delayMs: number,
  ) {}

  /** Resolves when a client has sent this much. Nothing more of that connection gets through. */
  holdAfter(bytes: number) {
    return new Promise<void>((sprung) => (this.trap = { bytes, sprung }));
  }

  /** Says whether there was a connection to cut. */
  cut() {
    const open = [...this.sockets].filter((socket) => !socket.destroyed);
    open.forEach((socket) => socket.destroy());
    return open.length > 0;
  }

  private relay(client: Socket) {
    this.connections++;
    const target = connect({ host: this.address, port: this.targetPort, noDelay: true, allowHalfOpen: true });
    let isHeld = false;
    client.on("data", () => {
      if (!this.trap || client.bytesRead < this.trap.bytes) return;
      isHeld = true;
      this.trap.sprung();
      this.trap = undefined;
    });
    target.on("data", () => this.onAnswer?.());
    const later = (action: () => unknown) => (this.delayMs ? setTimeout(action, this.delayMs) : action());
    for (const [from, to] of [
      [client, target],
      [target, client],
    ]) {
      this.sockets.add(from);
      from.on("data", (data) => isHeld || later(() => to.write(data)));
      from.on("end", () => later(() => to.end()));
      from.on("error", () => undefined);
      from.on("close", () => {
        this.sockets.delete(from);
        later(() => to.destroySoon());
      });
    }
  }
}
