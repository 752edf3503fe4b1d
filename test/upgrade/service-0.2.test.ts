import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { expectNothingToRun, fixturesOf } from "../support/fixtures";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";
import { service } from "./scenes-0.2";

const { fixture, isToRecord } = fixturesOf("0.2");
const LEFT = "home/deploy/.cdktf-provision etc/app etc/systemd/system/app.service";

guestTest.long(
  "a service that 0.2 brought up is not restarted, until its set changes",
  async (lab) => {
    const guest = await Guest.start(lab);
    const project = new Project(lab).synth(service(guest.props, 1));
    if (isToRecord("service.json")) {
      await project.apply();
      copyFileSync(project.stateFile, fixture("service.json"));
      writeFileSync(fixture("service.tar.gz"), await guest.sh(`tar -C / -cz ${LEFT} | base64`), "base64");
    }
    copyFileSync(fixture("service.json"), project.stateFile);
    await guest.sh(`echo ${readFileSync(fixture("service.tar.gz"), "base64")} | base64 -d | tar -C / -xz
      systemctl daemon-reload; systemctl enable --now app`);
    const invocation = () => guest.sh("systemctl show --property InvocationID --value app");
    const first = await invocation();
    expect(first).toMatch(/^\w{32}\n/);
    expectNothingToRun(await project.plan());

    const steps = Object.keys(project.json.resource.null_resource).filter((name) => /^(app_run|set_after)/.test(name));
    const { output } = await project.applyWith(...steps.map((name) => `-replace=null_resource.${name}`));
    expect(output).toMatch(/0 updated, 0 removed, 1 unchanged[^]*app.service is running/);
    expect(await invocation()).toBe(first);

    expect((await project.apply(service(guest.props, 2))).output).toContain("restarting app.service");
    expect(await invocation()).not.toBe(first);
  },
  900_000,
);
