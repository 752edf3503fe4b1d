import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { tarOf } from "../support/archives";
import { serve } from "../support/downloads";
import { rootTest } from "../support/needs";
import { ONLY, SignedRepository } from "../support/package-repository";
import { freePort } from "../support/process";
import { Project } from "../support/project";
import { zinitHost } from "../support/zinit";

const server = (version: string) => `#!/usr/bin/perl
use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => $ARGV[0], Listen => 4, ReuseAddr => 1) or die $!;
while (my $client = $server->accept) {
  while (<$client>) { last if /^\\r?$/ }
  print $client "HTTP/1.0 200 OK\\r\\n\\r\\n${version} as ", scalar getpwuid($<);
}`;

// The service manager is the stand-in for zinit, since the virtual machine cannot reach the test's servers.
rootTest
  .on({ client: "openssh" })
  .soak("the release example is installed, upgraded, saved from a bad version, and removed", async (lab) => {
    const machine = await zinitHost(lab);
    const { address, ssh } = (await machine.startSshd())("deploy");
    const vendor = await SignedRepository.start(lab, machine, "apt");
    await vendor.publish({ name: "vendor-agent" });
    const architecture = (await machine.sh(`${ONLY.apt}; dpkg --print-architecture`)).trim();
    const programs = { 1: server("1"), 2: server("2"), 3: "#!/bin/sh\necho 'no such flag' >&2; exit 2\n" };
    const archiveOf = (release: string) =>
      gzipSync(tarOf({ name: "top/exporter", text: programs[release], mode: 0o755 }, { name: `top/notes-${release}` }));
    const nameOf = (release: string) => `exporter-${release}-${architecture}.tar.gz`;
    const downloads = await serve(
      lab,
      Object.fromEntries(Object.keys(programs).map((each) => [nameOf(each), archiveOf(each)])),
    );
    const listen = `127.0.0.1:${await freePort()}`;
    const project = new Project(lab).setVariables({
      ...{ address, port: ssh.port, user: ssh.user, key_path: ssh.privateKeyPath, listen },
      ...{ downloads_url: downloads.url, repository_url: vendor.url, repository_key: vendor.key.toString() },
    });
    const choose = (release: string) => {
      const digest = createHash("sha256").update(archiveOf(release)).digest("hex");
      return project.setVariables({
        release,
        digests: { amd64: "0".repeat(64), arm64: "0".repeat(64), [architecture]: digest },
      });
    };
    const state = async () => [
      await machine.sh(`curl -s ${listen}; echo; ls /opt/exporter /opt/vendor-agent | xargs`),
      ...downloads.takePaths(),
    ];
    const running = (release: string) =>
      `${release} as exporter\n/opt/vendor-agent /opt/exporter: exporter notes-${release}\n`;

    await (await choose("1").synthExample("release")).apply();
    expect(await state()).toEqual([running("1"), nameOf("1")]);
    expect((await project.apply()).output).toContain("No changes");

    await choose("2").apply();
    expect(await state()).toEqual([running("2"), nameOf("2")]);

    expect(await choose("3").failToApply()).toMatch(
      /no such flag.*The old files are in place.*The machine is healthy again/,
    );
    expect(await state()).toEqual([running("2"), nameOf("3")]);
    await choose("2").apply();
    expect(await state()).toEqual([running("2")]);

    await project.destroy();
    const left = `curl -s ${listen} || ls -d /opt/exporter /opt/vendor-agent /etc/apt/sources.list.d/* /etc/zinit/*.yaml 2>/dev/null; id exporter 2>/dev/null || :`;
    expect(await machine.sh(`{ ${left}; } || :`)).toBe("");
  });
