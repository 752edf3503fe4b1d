import type { Lab } from "./lab";
import { Sshd, type SshdOptions } from "./sshd";

/** Servers on 127.0.0.1 and up, with one port and one key. */
export async function startFleet(lab: Lab, size: number, options: SshdOptions = {}) {
  const first = await Sshd.start(lab, options);
  const others = Array.from({ length: size - 1 }, (_, i) =>
    Sshd.start(lab, { ...options, address: `127.0.0.${i + 2}`, port: first.port, key: first.key }),
  );
  return [first, ...(await Promise.all(others))];
}
