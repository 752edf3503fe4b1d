import { RemotePackages, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

/** Shell that builds a Debian package, with more control fields and maintainer scripts, and adds it to a repository. */
export function deb(
  name: string,
  { version = "1", fields = [] as string[], scripts = {}, repository = "/srv/repository" } = {},
) {
  const control = [`Package: ${name}`, `Version: ${version}`, "Architecture: all", "Maintainer: tests", ...fields];
  return `mkdir -p /run/p/DEBIAN /run/p/opt ${repository}; cd /run/p; echo ${version} >opt/${name}
    printf '%s\\n' ${control.map((line) => `'${line}'`).join(" ")} 'Description: test' >DEBIAN/control
    ${Object.entries(scripts)
      .map(([script, body]) => `printf '#!/bin/sh\\n%s\\n' '${body}' >DEBIAN/${script}; chmod +x DEBIAN/${script}`)
      .join("\n")}
    cd ${repository}; file=${name}_${version}.deb; dpkg-deb -b /run/p $file; rm -r /run/p
    { dpkg-deb -f $file; printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' $file $(stat -c %s $file) $(sha256sum <$file | cut -c -64); } >>Packages`;
}

/** The same for rpm. Each package has the one file /opt/FILE. */
export function rpm(name: string, fields: string[] = [], file = name) {
  const head = [`Name: ${name}`, "Version: 1", "Release: 1", "Summary: test", "License: none", "BuildArch: noarch"];
  const body = ["%description", "%install", `mkdir -p %{buildroot}/opt; echo ${name} >%{buildroot}/opt/${file}`];
  return `printf '%s\\n' ${[...head, ...fields, ...body, "%files", `/opt/${file}`].map((line) => `'${line}'`).join(" ")} >/run/p.spec
    rpmbuild --quiet -bb -D '_topdir /run/rpm' -D '_rpmdir /srv/repository' -D '__os_install_post %{nil}' /run/p.spec`;
}

const AROUND = {
  apt: [
    `rm -rf /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/* /var/lib/apt/lists/*
    echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list
    for file in status available; do true >/var/lib/dpkg/$file; done`,
    "apt-get -q update",
  ],
  dnf: [
    `rm /usr/bin/apt-get; mkdir -p /etc/rpm /etc/yum.repos.d /etc/dnf/vars; echo 1 >/etc/dnf/vars/releasever
    echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
    printf '[local]\\nname=local\\nbaseurl=file:///srv/repository\\ngpgcheck=0\\n' >/etc/yum.repos.d/local.repo`,
    "createrepo_c -q /srv/repository",
  ],
};

/** A host that knows only these packages. `steps` makes a RemotePackages for each key, and each waits for the last. */
export async function hostWith(lab: Lab, manager: keyof typeof AROUND, packages: string[], hostProps = {}) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh([AROUND[manager][0], ...packages, AROUND[manager][1]].join("\n"));
  const steps = (all: Record<string, object>) => (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), ...hostProps });
    Object.entries(all).reduce(
      (dependsOn, [id, props]) => [new RemotePackages(stack, id, { host, sudo: true, dependsOn, ...props })],
      [] as RemotePackages[],
    );
  };
  return { machine, steps, project: new Project(lab) };
}
