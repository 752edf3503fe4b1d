import { dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { copyExample, edit } from "../support/examples";
import { startFleet } from "../support/fleet";
import { testWith } from "../support/needs";
import { freePort, until } from "../support/process";
import { Project } from "../support/project";
import { HAPROXY, tool } from "../support/tools";

testWith("terraform", "sshd", "nginx", "curl", "HAProxy")
  .on({ client: "openssh" })
  .soak(
    "a good deploy, a bad one and its revert lose no request behind HAProxy, and the bad one touches one machine",
    async (lab) => {
      const boxes = await startFleet(lab, 3, { path: [dirname(tool("nginx")!)] });
      lab.atEnd(async () => {
        for (const box of boxes.filter((each) => each.has("app/pid"))) process.kill(Number(box.read("app/pid")));
        await until(() => !boxes.some((box) => box.has("app/pid")), "nginx to end");
      });
      const [port, httpPort, status] = [await freePort(), await freePort(), `127.0.0.1:${await freePort()}`];
      const machines = Object.fromEntries(
        boxes.map((box, i) => ["abc"[i], { address: box.address, folder: box.path("app") }]),
      );
      const project = new Project(lab).setVariables({
        ...boxes[0].variables,
        machines,
        http_port: httpPort,
        balancer_status: status,
      });
      const app = copyExample(lab, "pool");
      const [page, config] = ["www/index.html", "nginx.conf.tftpl"].map((name) => `${app}/examples/pool/${name}`);
      const synth = () => project.synthExample("pool", app);

      const addresses = boxes.map(({ address }, i) => [`MACHINE_${"ABC"[i]}`, `${address}:${httpPort}`]);
      const env = {
        ...Object.fromEntries(addresses),
        LISTEN: `127.0.0.1:${port}`,
        STATUS: status,
        LD_LIBRARY_PATH: `${HAPROXY}/usr/lib/x86_64-linux-gnu`,
      };
      lab.start(`${HAPROXY}/usr/sbin/haproxy`, ["-db", "-f", `${app}/examples/pool/haproxy.cfg`], { env });
      const request = () =>
        fetch(`http://127.0.0.1:${port}/`).then(
          async (answer) => `${answer.status} ${answer.headers.get("x-machine")} ${(await answer.text()).trim()}`,
          (error) => `lost: ${error.cause}`,
        );
      await until(async () => (await request()).startsWith("503"), "HAProxy");
      await (await synth()).apply();

      /** The different answers to steady requests, during the work and a little after. */
      const answersDuring = async (work: () => Promise<unknown>) => {
        const answers: string[] = [];
        let isDone = false;
        const client = (async () => {
          for (let after = 0; after < 6; after += Number(isDone)) {
            answers.push(await request().finally(() => pause(20)));
          }
        })();
        await work().finally(() => (isDone = true));
        await client;
        expect(answers.length).toBeGreaterThan(50);
        return [...new Set(answers)].sort();
      };
      const answersOf = (...versions: number[]) =>
        [..."abc"].flatMap((name) => versions.map((each) => `200 ${name} Version ${each}`));
      const processes = () => boxes.map((box) => box.read("app/pid"));
      const restarted = (before: string[]) => processes().map((pid, i) => pid !== before[i]);

      let before = processes();
      edit(page, "1", "2");
      edit(config, "access_log off;", "access_log off; gzip on;");
      expect(await answersDuring(async () => (await synth()).apply())).toEqual(answersOf(1, 2));
      expect(restarted(before)).toEqual([true, true, true]);

      before = processes();
      edit(page, "2", "3");
      edit(config, "root www;", "return 500;");
      const fail = async () =>
        expect(await (await synth()).failToApply()).toMatch(/healthy again.*failed: a waiting, and untouched: b, c/);
      expect(await answersDuring(fail)).toEqual(answersOf(2));

      edit(page, "3", "2");
      edit(config, "return 500;", "root www;");
      expect(await answersDuring(async () => (await synth()).apply())).toEqual(answersOf(2));
      expect(restarted(before)).toEqual([true, false, false]);
    },
  );
