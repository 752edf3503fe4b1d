import { dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { startFleet } from "../support/fleet";
import { testWith } from "../support/needs";
import { attempt, freePort } from "../support/process";
import { Project } from "../support/project";
import { tool } from "../support/tools";

function killIfRunning(pid: number) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

testWith("terraform", "sshd", "etcd")
  .on({ client: "openssh" })
  .soak("a real etcd cluster keeps its quorum through good and bad changes", async (lab) => {
    const boxes = await startFleet(lab, 4, { path: [dirname(tool("etcd")!)] });
    lab.atEnd(() =>
      boxes.filter((box) => box.has("etcd/pid")).forEach((box) => killIfRunning(Number(box.read("etcd/pid")))),
    );
    const [clientPort, peerPort] = [await freePort(), await freePort()];
    const nodes = (count: number) => ({
      nodes: Object.fromEntries(
        boxes.slice(0, count).map((box, i) => ["abcd"[i], { address: box.address, folder: box.path("etcd") }]),
      ),
    });
    const project = new Project(lab).setVariables({
      ...boxes[0].variables,
      ...nodes(3),
      client_port: clientPort,
      peer_port: peerPort,
    });
    const { output } = await (await project.synthExample("etcd")).apply();
    expect(project.outputs.member_names).toBe("a b c");
    const secret = boxes[0].read(".etcd-secret").trim();
    expect([boxes[2].read("etcd/etcd.yaml").includes(secret), output.includes(secret)]).toEqual([true, false]);

    const urls = boxes.slice(0, 3).map(({ address }) => `http://${address}:${clientPort}`);
    const isDown = (url: string) =>
      fetch(`${url}/version`, { signal: AbortSignal.timeout(1500) }).then(
        () => false,
        (error) => error.cause?.code === "ECONNREFUSED",
      );
    const write = () =>
      attempt(tool("etcdctl")!, ["--endpoints", urls.join(), "--command-timeout", "1s", "put", "key", "value"]);
    const seen = { writes: 0, longestGap: 0, mostDown: 0 };
    let isDone = false;
    const writer = (async () => {
      for (let last = Date.now(); !isDone; await pause(50)) {
        seen.mostDown = Math.max(seen.mostDown, (await Promise.all(urls.map(isDown))).filter(Boolean).length);
        const { ok } = await write();
        seen.longestGap = Math.max(seen.longestGap, Date.now() - last);
        if (ok) [last, seen.writes] = [Date.now(), seen.writes + 1];
      }
    })();
    lab.atEnd(() => (isDone = true));

    await project.setVariables({ heartbeat_ms: 120 }).apply();
    // etcd refuses to start with a heartbeat this close to its election timeout.
    for (const parallelism of [10, 1]) {
      expect(
        await project.setVariables({ heartbeat_ms: 900 }).failToApply(undefined, `-parallelism=${parallelism}`),
      ).toContain("failed: a waiting, and untouched: b, c");
    }
    await project.setVariables({ heartbeat_ms: 150 }).apply();
    await project.setVariables(nodes(4)).apply();
    isDone = true;
    await writer;

    expect(project.outputs.member_names).toBe("a b c d");
    expect(boxes.map((box) => /heartbeat-interval: (\d+)/.exec(box.read("etcd/running.yaml"))![1])).toEqual(
      Array(4).fill("150"),
    );
    // A gap is an election, after the leader has restarted.
    expect([seen.mostDown, seen.writes > 50, seen.longestGap < 8000]).toEqual([1, true, true]);
  });
