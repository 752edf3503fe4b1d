import { readFileSync } from "node:fs";
import { Content, type KindDefinition, refuse, RemoteKind, RemovalPolicy, SshHost } from "cdktf-provision";
import { on } from "../support/mistakes";
import { rootTest } from "../support/needs";
import { setUpSudo } from "../support/sudo";
import { ROOT } from "../support/tools";

const [, MOTD] = /```sh\n([^]*?)```/.exec(readFileSync(`${ROOT}/docs/guides/own-kinds.md`, "utf8"))!;

const kindWith = (definition: Partial<KindDefinition> = {}) =>
  class extends RemoteKind {
    constructor(scope, id, props) {
      const inputs = () => ({ subject: "the message of the day", settings: { TEXT: props.text } });
      super(scope, id, props, { script: Content.text(MOTD), props: { text: "string" }, inputs, ...definition });
    }
  };

test.each([
  [{ script: Content.text("check() { :; }") }, {}, "the kind's script does not define apply"],
  [
    { script: Content.text("check() { :; }\napply() { :; }") },
    { removalPolicy: RemovalPolicy.DESTROY },
    "removalPolicy is DESTROY, but",
  ],
  [{ inputs: () => ({ settings: { PATH: "/" } }) }, {}, 'settings has the name "PATH", which is taken'],
  [{ script: Content.text(`#!/bin/bash\n${MOTD}`) }, {}, "the kind's script names another shell"],
  [{ inputs: () => refuse("no.") }, {}, "no."],
  [{}, { txet: "Hello" }, "txet is not a prop. Write text."],
])("mistake %# in a kind is refused", (definition, props, message) => {
  expect(() => on(kindWith(definition))(props)).toThrow(`web/it: ${message}`);
});

rootTest.on({ client: "openssh" })(
  "the manual's script gets preview, undo, drift and removal, even saved with CRLF",
  async (lab) => {
    const { machine, as, project } = await setUpSudo(lab);
    await machine.sh(
      "install -m 640 -g app /dev/null /etc/greeting; echo found >/etc/greeting; ln -sf /etc/greeting /etc/motd",
    );
    const motd =
      (text: string, script = MOTD.replaceAll("\n", "\r\n")) =>
      (stack) => {
        const host = new SshHost(stack, "box", { ...as("deploy"), preview: true, removeOrphans: true });
        const healthCheck = { inline: ["! grep -q bad /etc/motd"], timeout: "1ms", stableFor: "0s" };
        const Motd = kindWith({ script: Content.text(script), revision: "1" });
        new Motd(stack, "motd", {
          host,
          sudo: true,
          text,
          healthCheck,
          detectDrift: true,
          removalPolicy: RemovalPolicy.DESTROY,
        });
      };
    const text = "it's $HOME, `é` \\n ${x}";
    await project.apply(motd(text));
    expect((await project.apply(motd(text, `${MOTD}# An edit\n`))).created).toEqual([]);
    expect(await project.plan(motd("bad"))).toContain("test/motd: write /etc/motd");
    expect(await project.failToApply()).toMatch(/healthCheck failed.*The change is undone/);
    expect(await project.failToApply(motd("new", `${MOTD}apply() { umask 077; false; }`))).toContain(
      "its apply failed with exit status 1",
    );
    expect(machine.read("/etc/greeting")).toBe(`${text}\n`);

    await project.apply(motd(text));
    machine.write("/etc/greeting", "edited");
    expect((await project.apply()).output).toContain("/etc/motd has another text");
    expect(machine.read("/etc/greeting")).toBe(`${text}\n`);
    expect(await machine.attributes("/etc/greeting")).toBe("640 root:app");
    await project.destroy();
    expect(machine.read("/etc/greeting")).toBe("found\n");
  },
);
