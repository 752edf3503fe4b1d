import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { setUp, testWith } from "../support/needs";
import { newStack } from "../support/synth";

testWith("terraform", "sshd", "python3").onEach("client", "delivery")(
  "a virtualenv works where keepLinks has shipped it, and the prop alone runs the set again",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const built = lab.path("built");
    execFileSync("python3", ["-m", "venv", "--without-pip", built]);
    lab.write(`built/lib/${readdirSync(`${built}/lib`)[0]}/site-packages/shipped.py`, "word = 'hello'\n");
    execFileSync("tar", ["-cf", lab.path("built.tar"), "-C", built, "."]);
    const set = (keepLinks: boolean) => (stack) =>
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        delivery: lab.delivery,
        directories: {
          [box.path("copied")]: { source: built, keepLinks },
          [box.path("unpacked")]: { archive: Content.file(lab.path("built.tar")), keepLinks: true },
        },
      });
    await project.apply(set(true));
    for (const name of ["copied", "unpacked"]) {
      const program = "import shipped, sys; print(shipped.word, sys.prefix)";
      expect(execFileSync(box.path(`${name}/bin/python`), ["-Bc", program]).toString()).toBe(
        `hello ${box.path(name)}\n`,
      );
      expect(readlinkSync(box.path(`${name}/bin/python3`))).toBe(readlinkSync(`${built}/bin/python3`));
    }
    for (const keepLinks of [false, true]) {
      await project.apply(set(keepLinks));
      expect(lstatSync(box.path("copied/bin/python3")).isSymbolicLink()).toBe(keepLinks);
    }
    expect(await project.plan()).toContain("No changes");
  },
);

test("keepLinks needs a source or an archive", () => {
  const { stack, host } = newStack();
  expect(() => new RemoteFiles(stack, "set", { host, directories: { "/opt/tree": { keepLinks: true } } })).toThrow(
    'folder "/opt/tree" has keepLinks, but no source or archive',
  );
});
