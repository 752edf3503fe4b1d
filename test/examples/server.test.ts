import { renameSync, rmSync, writeFileSync } from "node:fs";
import { copyExample, edit } from "../support/examples";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

guestTest(
  "the server example takes over a machine made by hand, repairs drift, and keeps answering through a bad site, a revert, a rename, a 500 and a removal",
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
    await guest.sh(`useradd -r -s /bin/sh app; mkdir /opt/app; echo 'sleep;' >/opt/app/server.pl
      printf '[Service]\\nExecStart=/usr/bin/perl /opt/app/server.pl\\n' >/etc/systemd/system/app.service
      systemctl start app`);
    const preview = await (await synth()).plan();
    for (const action of [
      "nginx: install nginx",
      "account: change the shell of app (not made by the library) from /bin/sh to /usr/sbin/nologin",
      "program: overwrite /opt/app/server.pl (not made by the library)",
      "program: create /var/lib/app/",
      "service: overwrite /etc/systemd/system/app.service (not made by the library)",
      "service: enable app.service",
      "service: restart app.service",
      "sites: create /etc/nginx/sites-available/blog",
    ]) {
      expect(preview.slice(preview.indexOf("Preview of")).replace(/\s+/g, " ")).toContain(action);
    }
    expect(await guest.sh("ls -A /home/deploy /var/lib | grep cdktf || :")).toBe("");
    await project.apply();
    await expectSites("app blog");

    await guest.sh("dpkg -r nginx nginx-common; systemctl stop app; usermod -s /bin/bash app");
    // An apply starts with its plan.
    const [repairPlan] = (await project.apply()).output.split("\nPlan: ");
    for (const difference of [
      "nginx is not installed",
      "app.service is not running",
      "the shell of app is /bin/bash",
    ]) {
      expect(repairPlan).toContain(difference);
    }
    await expectSites("app blog");
    expect(await guest.sh("getent passwd app | cut -d : -f 7")).toBe("/usr/sbin/nologin\n");
    expect(await project.plan()).toContain("No changes");

    writeFileSync(`${sites}/bad`, "server { lissen 82; }\n");
    expect(await (await synth()).failToApply()).toMatch(/unknown directive "lissen".*The old files are in place/);
    await expectSites("app blog");
    rmSync(`${sites}/bad`);
    await (await synth()).apply();
    await expectSites("app blog");

    renameSync(`${sites}/app`, `${sites}/main`);
    edit(`${folder}/server.pl`, "Hello", "Greetings");
    const { output } = await (await synth()).apply();
    expect(output.match(/: restarting app.service/g)).toHaveLength(1);
    const plan = output.slice(output.indexOf("Terraform will perform"), output.indexOf("\nPlan: "));
    expect(plan.split("\n").length).toBeLessThan(40);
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
  1_800_000,
);
