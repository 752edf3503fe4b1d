import { renameSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { opensshTest, setUp } from "../support/needs";

opensshTest.across("engine")(
  "a machine that was not looked at is never clean, on any runner, and blocks no destroy",
  async (lab) => {
    const { box, project } = await setUp(lab);
    await project.setVariables({ address: box.address }).apply((stack) => {
      const address = new TerraformVariable(stack, "address", {}).stringValue;
      const host = new SshHost(stack, "box", { ...box.props, address, identity: "i-1" });
      const sequence = new RemoteSequence(stack, "all", { host, detectDrift: true });
      const afterFiles = ["echo hook >>log"];
      new RemoteFiles(stack, "lone", {
        host,
        detectDrift: true,
        afterFiles,
        files: { [box.path("a")]: Content.text("a") },
      });
      const set = new RemoteFiles(stack, "member", { host: sequence, files: { [box.path("b")]: Content.text("b") } });
      new RemoteCommand(stack, "load", { host: sequence, runOn: [set], inline: ["echo load >>log"] });
    });
    box.takeLog();
    const plan = (...args: string[]) => project.terraform("plan", "-detailed-exitcode", ...args);
    /** On the runner that has planned before, and on a new one. */
    const statuses = async () => {
      const { status } = await plan();
      project.env.XDG_STATE_HOME = lab.newFolder("runner");
      const fresh = await plan();
      delete project.env.XDG_STATE_HOME;
      return [status, fresh.status];
    };
    expect(await statuses()).toEqual([0, 0]);

    renameSync(box.key, `${box.key}.away`);
    expect(await statuses()).toEqual([2, 2]);
    expect((await plan("-out=blind")).output.replace(/\s+/g, " ")).toMatch(
      /not looked at.*cannot read the private key/,
    );
    renameSync(`${box.key}.away`, box.key);
    expect(await statuses()).toEqual([0, 0]);

    // The machine is back by the time of the apply, which finds nothing to do there.
    await project.applyWith("blind");
    expect([box.takeLog(), await statuses()]).toEqual([[], [0, 0]]);
    box.write("b", "edited");
    expect(await statuses()).toEqual([2, 2]);
    await project.apply();
    expect([box.read("b"), box.takeLog()]).toEqual(["b", ["load"]]);

    await box.stop();
    expect(await statuses()).toEqual([2, 2]);
    project.setVariables({ address: "" });
    expect(await plan()).toMatchObject({ status: 2 });
    expect(await project.destroy()).toContain("Destroy complete");
  },
);
