import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Lab } from "./lab";
import type { ThrowawayHost } from "./throwaway-host";

export type Manager = "apt" | "dnf";

/** Shell that leaves a throwaway host with that manager, no sources and no packages. */
export const ONLY = {
  apt: `rm -rf /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/* /var/lib/apt/lists/*
    for file in /etc/apt/sources.list /var/lib/dpkg/status /var/lib/dpkg/available; do true >$file; done`,
  dnf: `rm /usr/bin/apt-get; mkdir -p /etc/rpm /etc/yum.repos.d /etc/dnf/vars; echo 1 >/etc/dnf/vars/releasever
    echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros`,
};

/** Shell that builds a Debian package, with more control fields and maintainer scripts, and adds it to a repository.
 * It has the file /opt/NAME, and with `config` /etc/NAME.conf. Both hold its version. */
export function deb(
  name: string,
  { version = "1", fields = [] as string[], scripts = {}, config = false, repository = "/srv/repository" } = {},
) {
  const control = [`Package: ${name}`, `Version: ${version}`, "Architecture: all", "Maintainer: tests", ...fields];
  return `mkdir -p /run/p/DEBIAN /run/p/opt ${repository}; cd /run/p; echo ${version} >opt/${name}
    printf '%s\\n' ${control.map((line) => `'${line}'`).join(" ")} 'Description: test' >DEBIAN/control
    ${Object.entries(scripts)
      .map(([script, body]) => `printf '#!/bin/sh\\n%s\\n' '${body}' >DEBIAN/${script}; chmod +x DEBIAN/${script}`)
      .join("\n")}
    ${config ? `mkdir etc; echo ${version} >etc/${name}.conf; echo /etc/${name}.conf >DEBIAN/conffiles` : ""}
    cd ${repository}; file=${name}_${version}.deb; dpkg-deb -b /run/p $file; rm -r /run/p
    { dpkg-deb -f $file; printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' $file $(stat -c %s $file) $(sha256sum <$file | cut -c -64); } >>Packages`;
}

/** The same for rpm. Each package has the one file /opt/FILE. */
export function rpm(
  name: string,
  fields: string[] = [],
  file = name,
  { version = "1", repository = "/srv/repository" } = {},
) {
  const head = [
    `Name: ${name}`,
    `Version: ${version}`,
    "Release: 1",
    "Summary: test",
    "License: none",
    "BuildArch: noarch",
  ];
  const body = ["%description", "%install", `mkdir -p %{buildroot}/opt; echo ${version} >%{buildroot}/opt/${file}`];
  return `printf '%s\\n' ${[...head, ...fields, ...body, "%files", `/opt/${file}`].map((line) => `'${line}'`).join(" ")} >/run/p.spec
    rpmbuild --quiet -bb -D '_topdir /run/rpm' -D '_rpmdir ${repository}' -D '__os_install_post %{nil}' /run/p.spec`;
}

/**
 * A repository that is signed with a new key, and served on loopback. It is built in a throwaway host, which may be the
 * one that uses it. For apt it has the suite "stable" with the component "main", and is also flat, with the suite "./".
 *
 *   const vendor = await SignedRepository.start(lab, machine, "apt");
 *   await vendor.publish({ name: "tool", version: "2" });
 *   new RemoteRepository(stack, "vendor", { ..., url: vendor.url, key: Content.bytes(vendor.key), suite: "stable" });
 */
export class SignedRepository {
  private static count = 0;

  static async start(lab: Lab, builder: ThrowawayHost, manager: Manager) {
    const repository = new SignedRepository(builder, manager, `/srv/signed${++this.count}`);
    await repository.sh(`mkdir -m 700 $GNUPGHOME
      gpg -q --batch --passphrase '' --quick-generate-key 'Tests <tests@example.invalid>' rsa2048 sign never
      gpg --export >key.gpg; gpg --export --armor >key.asc`);
    const server = createServer((request, response) => {
      const { pathname } = new URL(request.url!, repository.url);
      repository.requests.push(pathname);
      readFile(builder.path(repository.folder + decodeURIComponent(pathname))).then(
        (data) => response.end(data),
        () => response.writeHead(404).end(),
      );
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    lab.atEnd(() => server.close().closeAllConnections());
    repository.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return repository;
  }

  url = "";
  /** The paths that were asked for. */
  readonly requests: string[] = [];

  private constructor(
    private readonly builder: ThrowawayHost,
    private readonly manager: Manager,
    /** In the builder. */
    readonly folder: string,
  ) {}

  /** Armoured. */
  get key() {
    return readFileSync(this.builder.path(`${this.folder}/key.asc`));
  }

  get binaryKey() {
    return readFileSync(this.builder.path(`${this.folder}/key.gpg`));
  }

  /** Adds packages, and signs a new index. Only apt's take `scripts` and `config`. */
  publish(...packages: ({ name: string } & Parameters<typeof deb>[1])[]) {
    const repository = this.folder;
    const built = packages.map(({ name, ...options }) =>
      this.manager === "apt"
        ? deb(name, { ...options, repository })
        : rpm(name, options.fields, name, { version: options.version, repository }),
    );
    return this.sh([...built, `cd ${repository}`, SIGN[this.manager]].join("\n"));
  }

  private sh(script: string) {
    return this.builder.sh(
      `export GNUPGHOME=${this.folder}.gnupg; mkdir -p ${this.folder}; cd ${this.folder}\n${script}`,
    );
  }
}

const SIGN = {
  apt: `release() {
      printf 'Suite: stable\\nDate: %s\\n%bSHA256:\\n %s %s %s\\n' "$(date -Ru)" "$2" $(sha256sum <Packages | cut -c -64) $(stat -c %s Packages) $1 | gpg --clearsign
    }
    index=main/binary-$(dpkg --print-architecture)
    mkdir -p dists/stable/$index; cp Packages dists/stable/$index
    release Packages '' >InRelease
    release $index/Packages 'Components: main\\n' >dists/stable/InRelease`,
  dnf: `rpmsign --addsign -D '__gpg /usr/bin/gpg' -D '_gpg_name tests@example.invalid' noarch/*.rpm >/dev/null
    createrepo_c -q .`,
};
