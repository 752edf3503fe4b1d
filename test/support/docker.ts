import { readFileSync } from "node:fs";
import type { Guest } from "./guest";
import type { ThrowawayHost } from "./throwaway-host";

export const REGISTRY = { server: "127.0.0.1:5000", user: "deploy", password: `pass $word's "7f3a"` };

/** What an image does when it starts. */
export type Behaviour = "serves" | "is unhealthy" | "crashes" | "ends";

/** A machine with Docker, and a registry that asks for a login. */
export interface Docker {
  sh(script: string): Promise<string>;
  /** Gives the registry's tag a new image, which prints its version when asked for /version. The engine does not get it. */
  publish(tag: string, version: string, behaviour?: Behaviour): Promise<unknown>;
}

const START = {
  serves: "touch /well; exec httpd -f -p 80 -h /www",
  "is unhealthy": "echo cannot serve; exec sleep 9999",
  crashes: "echo no such flag; sleep 1; exit 3",
  ends: "true",
};

const write = (path: string, text: string) => `echo ${Buffer.from(text).toString("base64")} | base64 -d >${path}`;

/** Debian's engine and registry. Each image is BusyBox with a start script. */
export async function realDocker(guest: Guest): Promise<Docker> {
  const config = `version: 0.1
storage: { filesystem: { rootdirectory: /var/lib/docker-registry } }
http: { addr: "${REGISTRY.server}" }
auth: { htpasswd: { realm: test, path: /etc/docker/registry/users } }
`;
  await guest.sh(`${write("/etc/docker/registry/config.yml", config)}
    ${write("/root/password", REGISTRY.password)}
    perl -e 'open F, "/root/password"; print "deploy:", crypt(<F>, q($2a$04$abcdefghijklmnopqrstuu)), "\\n"' >/etc/docker/registry/users
    systemctl enable --now --quiet docker docker-registry
    mkdir -p /root/image/bin /root/image/www
    cp /bin/busybox /root/image/bin; touch /root/image/www/health
    for name in sh httpd sleep touch test cat wget; do ln -s busybox /root/image/bin/$name; done
    docker --config /root/publisher login -u deploy --password-stdin ${REGISTRY.server} </root/password 2>&1`);
  return {
    sh: (script) => guest.sh(script),
    // An engine knows an image by its name, so that is put back as it was.
    publish: (tag, version, behaviour = "serves") =>
      guest.sh(`cd /root/image; echo ${version} >www/version; ${write("start", START[behaviour])}
        name=${REGISTRY.server}/${tag}
        old=$(docker image inspect -f '{{.Id}}' $name 2>/dev/null) || :
        new=$(tar -c . | docker import -c 'CMD ["/bin/sh", "/start"]' - $name)
        docker --config /root/publisher push -q $name
        [ -z "$old" ] || docker tag $old $name
        docker rmi -f $new`),
  };
}

/** A program named docker that starts nothing. Its state is in /run/stand-ins. */
export async function dockerStandIn(host: ThrowawayHost): Promise<Docker> {
  await host.sh(
    `rm -f /usr/bin/docker /usr/local/bin/docker; mkdir -p /run/stand-ins; cp ${process.execPath} /opt/node`,
  );
  host.write("/usr/bin/docker", `#!/opt/node\n${readFileSync(`${__dirname}/docker-stand-in.cjs`, "utf8")}`, 0o755);
  host.write("/run/stand-ins/login", `${REGISTRY.user}:${REGISTRY.password}`);
  return {
    sh: (script) => host.sh(script),
    publish: (tag, version, behaviour = "serves") =>
      host.sh(`docker publish ${REGISTRY.server}/${tag} ${version} '${behaviour}'`),
  };
}
