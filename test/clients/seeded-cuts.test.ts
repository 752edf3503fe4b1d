import { randomBytes } from "node:crypto";
import { Fn, TerraformCount, TerraformOutput, Token } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, RemoteValue, SshHost } from "cdktf-provision";
import fc from "fast-check";
import { testWith } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { Proxy } from "../support/proxy";
import { Sshd } from "../support/sshd";

// `CUTS=100 npx jest seeded-cuts` makes more.

const CUTS = Number(process.env.CUTS ?? 3);

testWith("terraform", "sshd", "the external provider").on({ client: "openssh" })(
  `${CUTS} connections that are cut at seeded moments neither hang an apply nor leave it green and wrong`,
  async (lab) => {
    const key = await lab.newKey();
    const boxes = [await Sshd.start(lab, { key }), await Sshd.start(lab, { key })];
    const proxies = await Promise.all(boxes.map(({ port }) => Proxy.start(lab, port, 10)));
    const project = new Project(lab);
    const noise = randomBytes(200_000).toString("base64");

    const build = (version: number) => (stack) => {
      const count = TerraformCount.of(boxes.length);
      const port = Token.asNumber(
        Fn.element(
          proxies.map(({ port }) => port),
          count.index,
        ),
      );
      const ssh = { ...boxes[0].ssh, port };
      const host = new SshHost(stack, "fleet", { ...boxes[0].props, count, identity: `${count.index}`, ssh });
      const home = host.pick(boxes.map((box) => box.home));
      const { value } = new RemoteValue(stack, "value", {
        host,
        onlyOn: 0,
        inline: [`echo ${version}`],
        sensitive: false,
      });
      for (const delivery of Object.values(Delivery)) {
        new RemoteFiles(stack, delivery, {
          host,
          delivery,
          ...(delivery === Delivery.BUNDLE
            ? { batchSize: 1, healthCheck: { stableFor: "0s", inline: ["true"] } }
            : { detectDrift: true }),
          files: {
            [`${home}/${delivery}/large`]: Content.text(`${version}${noise}`),
            [`${home}/${delivery}/value`]: Content.text(value),
          },
          afterFiles: [`cp ${delivery}/value ${delivery}/hook`],
        });
      }
      new RemoteCommand(stack, "command", { host, inline: [`echo ${value} >command`] });
      new TerraformOutput(stack, "fetched", { value });
    };

    await project.apply(build(0));
    let [answers, cutAt, wasCut] = [0, Infinity, false];
    for (const proxy of proxies) proxy.onAnswer = () => ++answers === cutAt && (wasCut = proxy.cut());
    const takeConnections = () => proxies.map((proxy) => [proxy.connections, (proxy.connections = 0)][0]);
    takeConnections();
    await project.apply(build(1));
    const usual = takeConnections();

    // A moment can come after a machine's last word, or never. Such a cut does not count, and the next moment is tried.
    const moments = fc.sample(fc.noBias(fc.integer({ min: 1, max: answers })), {
      seed: Number(process.env.SEED ?? 1),
      numRuns: 2 * CUTS + 3,
    });
    let strikes = 0;
    for (const [i, moment] of moments.entries()) {
      if (strikes === CUTS) break;
      const version = i + 2;
      [answers, cutAt, wasCut] = [0, moment, false];
      takeConnections();
      const apply = await project.synth(build(version)).start("apply", "-auto-approve");
      await until(() => apply.ended, `the end of an apply that was cut at answer ${moment}`);
      cutAt = Infinity;
      const { ok, output } = await apply.done;
      const hasReconnected = takeConnections().some((count, machine) => count > usual[machine]);
      if (!wasCut) expect({ ok, output }).toMatchObject({ ok: true });
      else if (!ok || hasReconnected || /could not be\s+checked/.test(output)) strikes++;
      if (!ok) await project.apply();

      expect(project.outputs.fetched).toBe(`${version}`);
      for (const box of boxes) {
        expect(box.read("command")).toBe(`${version}\n`);
        for (const delivery of Object.values(Delivery)) {
          const [large, ...small] = ["large", "value", "hook"].map((name) => box.read(`${delivery}/${name}`));
          expect([large === `${version}${noise}`, ...small]).toEqual([true, `${version}`, `${version}`]);
        }
      }
      expect(await project.plan()).toContain("No changes");
    }
    expect(strikes).toBe(CUTS);
  },
  120_000 + CUTS * 60_000,
);
