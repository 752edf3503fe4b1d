import { renameSync, rmSync, writeFileSync } from "node:fs";
import { copyExample, edit } from "../support/examples";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

guestTest(
  "the server example keeps answering through a bad site, a revert, a rename, a 500 and a removal",
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab).setVariables(guest.variables);
    const app = copyExample(lab, "server");
    const [folder, sites] = [`${app}/examples/server`, `${app}/examples/server/sites`];
    const synth = () => project.synthExample("server", app);
    const expectSites = async (names: string, greeting = "Hello") =>
      expect(await guest.sh("sleep 1; curl -fsS localhost; ls /etc/nginx/sites-enabled | xargs")).toBe(
        `${greeting} from app\n${names}\n`,
      );

    writeFileSync(`${sites}/blog`, "server { listen 81; return 204; }\n");
    await (await synth()).apply();
    await expectSites("app blog");

    writeFileSync(`${sites}/bad`, "server { lissen 82; }\n");
    expect(await (await synth()).failToApply()).toMatch(/unknown directive "lissen".*The old files are in place/);
    await expectSites("app blog");
    rmSync(`${sites}/bad`);
    await (await synth()).apply();
    await expectSites("app blog");

    renameSync(`${sites}/app`, `${sites}/main`);
    edit(`${folder}/server.pl`, "Hello", "Greetings");
    expect((await (await synth()).apply()).output.match(/: restarting app.service/g)).toHaveLength(1);
    await expectSites("blog main", "Greetings");

    edit(`${sites}/main`, "proxy_pass", "return 500; proxy_pass");
    expect(await (await synth()).failToApply()).toMatch(/returned error: 500.*The old files are in place/);
    await expectSites("blog main", "Greetings");

    edit(`${sites}/main`, "return 500; ", "");
    rmSync(`${sites}/blog`);
    // The set runs again, and nothing in it changes.
    edit(`${folder}/main.ts`, '"program", {', '"program", { validate: ["true"],');
    expect((await (await synth()).apply()).output).toContain("app.service is running");
    await expectSites("main", "Greetings");
  },
  900_000,
);
