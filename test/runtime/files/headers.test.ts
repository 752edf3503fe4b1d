import type { IncomingHttpHeaders } from "node:http";
import { Content } from "cdktf-provision";
import { sha256 } from "../../../lib/terraform/ids";
import { argumentsIn, redirect, serve } from "../../support/downloads";
import { Installer, installerTest } from "../../support/installer";
import { testWith } from "../../support/needs";

const curlTest = testWith("curl");
const SECRET = `hunter2 "it's" \\n $HOME é`;

installerTest(
  "headers follow a redirect on their own server, and none to another or back from there",
  async (host, lab) => {
    const asked: [string, IncomingHttpHeaders][] = [];
    let running: string[] = [];
    const noting = (answer) => (request, response) => {
      asked.push([request.url, request.headers]);
      running = [...running, ...argumentsIn(lab)];
      answer()(request, response);
    };
    const server = await serve(lab, {
      first: noting(() => redirect("second")),
      second: noting(() => redirect(`${server.url.toUpperCase()}/third`)),
      third: noting(() => redirect(`${other.url}/away`)),
      back: noting(() => (_, response) => response.end("text")),
    });
    const other = await serve(lab, { away: noting(() => redirect(`${server.url}/back`)) });
    // It must not make curl follow a redirect by itself.
    lab.write("settings/.curlrc", "location\n");
    lab.write(
      `${host.job.slice(lab.folder.length)}/curl`,
      `#!/bin/sh\nCURL_HOME=${lab.path("settings")} exec /usr/bin/curl "$@"\n`,
      0o755,
    );
    const headers = { "X-Key": SECRET, "X-Empty": "" };
    const url = `${server.url.replace("//", "//me:word@")}/first`;
    const output = await host.apply({ files: { file: Content.url(url, { sha256: sha256("text"), headers }) } });

    const all = [Buffer.from(SECRET).toString("latin1"), "", `Basic ${btoa("me:word")}`];
    const none = [undefined, undefined, undefined];
    expect(asked.map(([path, each]) => [path, each["x-key"], each["x-empty"], each.authorization])).toEqual([
      ["/first", ...all],
      ["/second", ...all],
      ["/third", ...all],
      ["/away", ...none],
      ["/back", ...none],
    ]);
    expect([host.read("file"), running.join()]).toEqual(["text", expect.stringContaining("curl")]);
    expect(output + running.join()).not.toContain("hunter2");
  },
  curlTest,
);

curlTest(
  "with headers, a redirect leads neither on for ever nor to a local file, and a refusal names its server",
  async (lab) => {
    const host = new Installer(lab);
    lab.write(`${host.job.slice(lab.folder.length)}/sleep`, "#!/bin/sh\n", 0o755);
    const other = await serve(lab, {});
    const server = await serve(lab, {
      loop: redirect("/loop"),
      local: redirect(`file://${lab.write("local", "text")}`),
      away: redirect(`${other.url}/gone?key=hunter2`),
    });
    const failure = (path: string) => host.fail({ files: { file: server.content(path, "text", { "X-Key": SECRET }) } });
    expect([await failure("loop"), server.takePaths().length]).toEqual([
      expect.stringContaining("more than 20 redirects"),
      21,
    ]);
    expect(await failure("local")).toMatch(/Protocol "file"/);
    const refusal = await failure("away");
    expect(refusal).toContain(`the server answered 404, at ${new URL(other.url).host}. No file was changed.`);
    expect(refusal).not.toContain("hunter2");
  },
);

installerTest(
  "a header that a token has made wrong is named without its value, and nothing is asked",
  async (host, lab) => {
    const server = await serve(lab, {});
    for (const [words, message] of [
      ["X-Key 'hunter2\nX-Other: 1'", "its header X-Key has a line break"],
      ["X-Good 1 X-Key 'hunter2\r'", "its header X-Key has a line break"],
      ["'X-Key: hunter2' ''", "a name in its headers is not valid"],
      ["'' hunter2", "a name in its headers is not valid"],
    ]) {
      const script = btoa(`download '${server.url}' "$1" ${words}`);
      const output = await host.fail({
        spec: `entry\t${lab.path("tool")}\nfetched\t${sha256("")}\t${script}\nfile\t\t0644\n`,
      });
      expect([output, output.includes("hunter2")]).toEqual([expect.stringContaining(message), false]);
    }
    expect(server.requests).toEqual([]);
  },
  curlTest,
);
