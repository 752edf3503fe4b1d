import { Guest } from "../support/guest";
import { appWith, blocksOf, knownAs, pageOf, readmeSequence } from "../support/manual";
import { applicationTest } from "../support/needs";
import { Project } from "../support/project";

applicationTest(
  "under systemd, the README's sequence prints the preview and the undo that the README shows",
  async (lab) => {
    const guest = await Guest.start(lab, undefined, { forApplications: true });
    lab.write(".ssh/config", knownAs("box", guest.props));
    const project = new Project(lab);
    // The emulated guest is slow to start Python.
    const program = readmeSequence().replace('"20s"', '"60s"');
    const synth = (source: string) => project.synthExample("web", appWith(lab, "web", source));
    const [preview, undo] = blocksOf(pageOf("README.md"), "text");

    expect(await (await synth(program)).plan()).toContain(preview);
    await project.apply();
    await synth(program.replace("Hello", "Goodbye").replace("http.server", "http.sevrer"));
    const failure = (await project.failToApply()).replace(/\S+ \(local-exec\): /g, "");
    for (const excerpt of undo.split("…")) expect(failure).toContain(excerpt.replace(/\s+/g, " ").trim());
    expect(await guest.sh("curl -fsS 127.0.0.1:8080")).toBe("Hello\n");
  },
  1_800_000,
);
