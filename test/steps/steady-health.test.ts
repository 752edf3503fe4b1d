import { dirname } from "node:path";
import { remote } from "../support/commands";
import { applyTest, setUp, testWith } from "../support/needs";
import { freePort } from "../support/process";
import { textSet } from "../support/sets";
import { tool } from "../support/tools";

testWith(
  "terraform",
  "sshd",
  "nginx",
  "curl",
)("the old workers of a real nginx let no bad change stay", async (lab) => {
  const { box, project } = await setUp(lab, { path: [dirname(tool("nginx")!)] });
  lab.atEnd(() => box.has("pid") && process.kill(Number(box.read("pid"))));
  const listen = `127.0.0.1:${await freePort()}`;
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((each) => `${each}_temp_path ${each};`);
  const config = (status: number) =>
    `pid pid; events {} http { ${temporary.join(" ")} access_log off; server { listen ${listen}; return ${status}; } }`;
  const nginx = 'nginx -p "$PWD" -c nginx.conf -e errors';
  const serving = (status: number) =>
    textSet(
      box,
      { "nginx.conf": config(status) },
      {
        afterFiles: [`if [ -e pid ]; then ${nginx} -s reload; else ${nginx}; fi`],
        healthCheck: { inline: [`curl -fsS http://${listen}/`], timeout: "1s" },
      },
    );
  await project.apply(serving(204));
  for (const status of [500, 502, 503]) {
    expect(await project.failToApply(serving(status))).toContain(`returned error: ${status}`);
    expect(box.read("nginx.conf")).toBe(config(204));
  }
});

applyTest.onEach("shell")(
  "a check that passes once and then fails undoes the step, unless it need not be stable",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const checked = (more = {}) =>
      remote(box, {
        inline: ["touch fresh"],
        undo: ["echo undone >>log"],
        healthCheck: { inline: ["rm fresh"], timeout: "1s", ...more },
      });
    expect(await project.failToApply(checked())).toContain("within 3s of its first pass");
    await project.apply(checked({ stableFor: "0s" }));
    expect(box.takeLog()).toEqual(["undone"]);
  },
);
