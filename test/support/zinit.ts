import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Lab } from "./lab";
import { until } from "./process";
import { ThrowawayHost } from "./throwaway-host";

/** A throwaway host on which zinit runs, with these services. It is a stand-in, unless ZINIT is the path of a real one. */
export async function zinitHost(lab: Lab, services: Record<string, string> = {}, options = {}) {
  const machine = await ThrowawayHost.start(lab, options);
  if (process.env.ZINIT) {
    machine.write("/usr/sbin/zinit", readFileSync(process.env.ZINIT), 0o755);
  } else {
    const node = machine.has(process.execPath) ? process.execPath : "/opt/zinit/node";
    if (!machine.has(node)) machine.write(node, readFileSync(process.execPath), 0o755);
    machine.write("/opt/zinit/zinit.cjs", readFileSync(join(__dirname, "zinit-stand-in.cjs")));
    machine.write("/opt/zinit/yaml.js", 'module.exports = require("./parser");');
    cpSync(join(dirname(require.resolve("yaml/package.json")), "dist"), machine.path("/opt/zinit/parser"), {
      recursive: true,
    });
    machine.write("/usr/sbin/zinit", `#!/bin/sh\nexec ${node} /opt/zinit/zinit.cjs "$@"\n`, 0o755);
  }
  await machine.sh("mkdir -p /etc/zinit; rm -f /usr/bin/systemctl");
  for (const [name, text] of Object.entries(services)) machine.write(`/etc/zinit/${name}.yaml`, text);
  await machine.sh("zinit init --container >/run/zinit.log 2>&1 &");
  await until(() => machine.has("/run/zinit.sock"), "zinit");
  return machine;
}
