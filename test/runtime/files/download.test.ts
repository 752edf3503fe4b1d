import { existsSync } from "node:fs";
import { Content } from "cdktf-provision";
import { sha256 } from "../../../lib/terraform/ids";
import { argumentsIn, redirect, serve } from "../../support/downloads";
import { Installer } from "../../support/installer";
import type { Lab } from "../../support/lab";
import { labTest, testWith } from "../../support/needs";

/** A host that lacks some programs, and does not pause between tries. BusyBox runs its own wget and sleep. */
function hostWithout(lab: Lab, ...programs: string[]) {
  const host = new Installer(lab);
  lab.write(`${host.job.slice(lab.folder.length)}/sleep`, "#!/bin/sh\n", 0o755);
  const paths = programs.map((name) => `/usr/bin/${name}`).filter((path) => existsSync(path));
  host.mounts.push(...paths.map((path) => `mount --bind /dev/null ${path}`));
  return host;
}

const rootTest = testWith("root", "curl", "wget").quick;

for (const [client, shell, hidden] of [
  ["curl", "dash", "wget"],
  ["wget", "bash", "curl"],
  ["BusyBox", "busybox", "curl"],
] as const) {
  const test = rootTest.on({ shell });
  test(`${client} follows a redirect, tries a cut download again, and names an error page`, async (lab) => {
    const host = hostWithout(lab, hidden);
    let tries = 0;
    const server = await serve(lab, {
      moved: redirect("/flaky"),
      flaky(_, response) {
        response.writeHead(200, { "content-length": 5 });
        if (tries++) response.end("whole");
        else response.write("wh", () => response.destroy());
      },
      login: "<!DOCTYPE html><p>Sign in",
    });
    const files = { tool: server.content("moved", "whole") };
    await host.apply({ files });
    expect([host.read("tool"), server.takePaths()]).toEqual(["whole", ["moved", "flaky", "moved", "flaky"]]);
    expect(await host.fail({ files: { tool: server.content("gone", "new") } })).toContain(
      `cannot fetch tool: the server answered 404, at ${new URL(server.url).host}`,
    );
    expect(await host.fail({ files: { tool: server.content("login", "new") } })).toContain(
      `should have ${sha256("new")}. It is a web page`,
    );
    expect([host.read("tool"), server.takePaths()]).toEqual(["whole", ["gone", "login", "login"]]);
    await host.apply({ files: { ...files, copy: files.tool } });
    expect([host.read("copy"), server.takePaths()]).toEqual(["whole", []]);
  });

  test(`${client} shows a URL's login to no other server, process or log`, async (lab) => {
    const host = hostWithout(lab, hidden);
    const other = await serve(lab, { file: "text" });
    let running: string[] = [];
    const server = await serve(lab, {
      private(request, response) {
        running = argumentsIn(lab);
        if (request.headers.authorization) redirect(`${other.url}/file`)(request, response);
        else response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
      },
    });
    const secret = (path: string) => ({
      files: {
        [path]: Content.url(`${server.url.replace("//", "//me:hunter2@")}/${path}?key=hunter2`, {
          sha256: sha256(path === "private" ? "text" : ""),
        }),
      },
    });
    const failure = await host.fail(secret("gone"));
    expect(failure).not.toContain("hunter2");
    if (client === "BusyBox") {
      return expect([failure, server.requests]).toEqual([expect.stringContaining("Install curl"), []]);
    }
    expect(await host.apply(secret("private"))).not.toContain("hunter2");
    expect(server.requests.at(-1)?.login).toBe(`Basic ${btoa("me:hunter2")}`);
    expect(other.requests).toEqual([{ path: "file", login: undefined }]);
    expect(running.join()).toContain(client);
    expect(running.join()).not.toContain("hunter2");
  });
}

rootTest("a host without curl and wget says so", async (lab) => {
  const files = { tool: (await serve(lab, { file: "" })).content("file") };
  expect(await hostWithout(lab, "curl", "wget").fail({ files })).toContain("has neither curl nor wget");
});

labTest(
  "a download that is past the limit or is always cut changes nothing; drift and preview ask no server",
  async (lab) => {
    const host = hostWithout(lab);
    const claiming = (length: number) => (_, response) =>
      response.writeHead(200, { "content-length": length }).write("x", () => response.destroy());
    const server = await serve(lab, { huge: claiming(2 ** 30 + 1), cut: claiming(9), file: "text" });
    const set = (path: string) => ({ files: { other: "", tool: server.content(path, "text") } });
    expect(await host.fail(set("huge"))).toContain("past the limit of 1 GiB");
    expect(await host.fail(set("cut"))).toContain("cannot fetch tool: curl: (18)");
    expect(await host.preview(set("file"))).toContain("create tool");
    expect([host.has("other"), server.takePaths()]).toEqual([false, ["huge", "cut", "cut", "cut"]]);
    await host.apply(set("file"));
    lab.write("tool", "edited");
    expect([await host.drift(), server.takePaths()]).toEqual([expect.stringContaining("tool: edited"), ["file"]]);
  },
);

labTest("a URL or a digest that a token has made wrong is named, and nothing is asked", async (lab) => {
  const host = new Installer(lab);
  const server = await serve(lab, {});
  const spec = (url: string, digest: string) =>
    `entry\t${lab.path("tool")}\nfetched\t${digest}\t${btoa(`download '${url}' "$1"`)}\nfile\t\t0644\n`;
  expect(await host.fail({ spec: spec(server.url, "") })).toContain("of tool is not 64 hexadecimal digits");
  expect(await host.fail({ spec: spec(`${server.url}"\noutput = "x`, sha256("")) })).toContain("Percent-encode it");
  expect(await host.fail({ spec: spec(`file://${lab.write("file", "")}`, sha256("")) })).toContain(
    "does not begin with http",
  );
  expect([server.requests, host.has("tool")]).toEqual([[], false]);
});

rootTest("wget sends a URL's login unasked, as curl does", async (lab) => {
  const host = hostWithout(lab, "curl");
  const server = await serve(lab, {
    hidden: ({ headers }, response) => response.writeHead(headers.authorization ? 200 : 404).end("x"),
  });
  const url = `${server.url.replace("//", "//user:word@")}/hidden`;
  await host.apply({ files: { file: Content.url(url, { sha256: sha256("x") }) } });
  expect(host.read("file")).toBe("x");
});

rootTest("a host with only wget refuses headers, and asks nothing", async (lab) => {
  const server = await serve(lab, { file: "" });
  const files = { tool: server.content("file", "", { "X-Key": "hunter2" }) };
  expect([await hostWithout(lab, "curl").fail({ files }), server.requests]).toEqual([
    expect.stringContaining("it has headers, which need curl"),
    [],
  ]);
});
