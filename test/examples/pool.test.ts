import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { copyExample, edit } from "../support/examples";
import { startFleet } from "../support/fleet";
import { testWith } from "../support/needs";
import { freePort, until } from "../support/process";
import { Project } from "../support/project";
import { historyOn } from "../support/rollout";
import { untilIdle } from "../support/sequences";
import { HAPROXY, tool } from "../support/tools";

testWith("terraform", "sshd", "nginx", "curl", "HAProxy")
  .on({ client: "openssh" })
  .soak(
    "behind HAProxy, no request is lost to a canary with a migration, or to a bad release whose undo is killed",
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
      // A stand-in, which notes the first word of each statement.
      const [statements, databasePort] = [[] as string[], await freePort()];
      const database = createServer(async (request, answer) => {
        statements.push((await text(request)).split(" ")[0]);
        answer.end();
      }).listen(databasePort, "127.0.0.1");
      lab.atEnd(() => database.close());
      const project = new Project(lab).setVariables({
        ...boxes[0].variables,
        machines,
        http_port: httpPort,
        balancer_status: status,
        database_url: `http://127.0.0.1:${databasePort}/`,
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
        expect(answers.length).toBeGreaterThan(20);
        return [...new Set(answers)].sort();
      };
      const answersOf = (...versions: number[]) =>
        [..."abc"].flatMap((name) => versions.map((each) => `200 ${name} Version ${each}`));
      const deploy = async () => (await synth()).apply();
      const everywhere = (version: number) => [..."abc"].map((name) => `200 ${name} Version ${version}`);
      const now = () => answersDuring(() => pause(1500));

      edit(page, "1", "2");
      edit(config, "access_log off;", "access_log off; gzip on;");
      writeFileSync(`${app}/examples/pool/migrations/002-add-price.sql`, "ALTER TABLE orders ADD price;\n");
      project.setVariables({ canaries: ["b"], commit: "second" });
      expect(await answersDuring(deploy)).toEqual([...everywhere(1), "200 b Version 2"].sort());
      expect(statements).toEqual(["CREATE", "ALTER"]);
      delete project.env.TF_VAR_canaries;
      expect(await answersDuring(deploy)).toEqual(answersOf(1, 2).filter((each) => each !== "200 b Version 1"));

      // The next release reads a file of each machine's own, which is wrong on the last.
      boxes.forEach((box, i) => box.write("app/local.conf", i === 2 ? "return 500;\n" : ""));
      edit(page, "2", "3");
      edit(config, "root www;", "root www; include local.conf;");
      project.setVariables({ commit: "third" });
      const goneBack = answersOf(2, 3).filter((each) => each !== "200 c Version 3");
      const killDuringUndo = async () => {
        const apply = await (await synth()).start("apply", "-auto-approve");
        await apply.printed(/\[b\] goes back[^]*\[b\] running afterFiles/);
        await apply.stop();
        await pause(300);
        await untilIdle(boxes[1]);
      };
      expect(await answersDuring(killDuringUndo)).toEqual(goneBack);
      expect(await now()).toContain("200 a Version 3");
      const finish = async () =>
        expect(await project.failToApply()).toMatch(
          /finishing a rollout.*\[a\] gone back.*failed: c waiting, and untouched: a, b/,
        );
      expect(goneBack).toEqual(expect.arrayContaining(await answersDuring(finish)));
      expect(await now()).toEqual(everywhere(2));

      edit(page, "3", "2");
      edit(config, " include local.conf;", "");
      expect(await answersDuring(deploy)).toEqual(everywhere(2));
      expect(statements).toEqual(["CREATE", "ALTER"]);
      expect(
        historyOn(boxes[0])
          .map(({ label, outcome }) => `${label} ${outcome}`)
          .slice(0, 3),
      ).toEqual(["null kept", "second kept", "third undone"]);
    },
    600_000,
  );
