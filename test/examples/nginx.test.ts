import { dirname } from "node:path";
import { copyExample, edit } from "../support/examples";
import { setUp, testWith } from "../support/needs";
import { freePort, until } from "../support/process";
import { tool } from "../support/tools";

testWith(
  "terraform",
  "sshd",
  "nginx",
)("a real nginx keeps serving the old site through a broken edit", async (lab) => {
  const { box, project } = await setUp(lab, { path: [dirname(tool("nginx")!)] });
  lab.atEnd(() => box.has("web/nginx.pid") && process.kill(Number(box.read("web/nginx.pid")), "SIGTERM"));
  const listen = `127.0.0.1:${await freePort()}`;
  project.setVariables({ ...box.variables, folder: box.path("web"), listen });
  const app = copyExample(lab, "nginx");
  const config = `${app}/examples/nginx/conf/conf.d/site.conf`;
  const visit = async () => {
    const response = await fetch(`http://${listen}/`, { headers: { connection: "close" } });
    return `${response.headers.get("x-version")} ${await response.text()}`;
  };

  await (await project.synthExample("nginx", app)).apply();
  expect(await visit()).toBe("one <h1>Hello from nginx</h1>\n");

  edit(config, "add_header X-Version one", "add_heder X-Version two");
  edit(`${app}/examples/nginx/site/index.html`, "Hello", "Goodbye");
  expect(await (await project.synthExample("nginx", app)).failToApply()).toMatch(
    /unknown directive "add_heder".*The old files are in place/,
  );
  expect(await visit()).toBe("one <h1>Hello from nginx</h1>\n");

  edit(config, "add_heder", "add_header");
  await (await project.synthExample("nginx", app)).apply();
  // For a moment, old and new workers both answer.
  let page = "";
  await until(async () => (page = await visit()).startsWith("two"), "the reload", 20);
  expect(page).toBe("two <h1>Goodbye from nginx</h1>\n");
});
