import { Op, TerraformCount } from "cdktf";
import { hello } from "../support/commands";
import { applyTest, setUp } from "../support/needs";
import { wayOn } from "../support/sequences";
import { jsonOf, newStack } from "../support/synth";

applyTest.onEach("engine")("a new address without an identity stops the plan, and both ways on work", async (lab) => {
  const { box, project } = await setUp(lab);
  const at = (address: string, identity?: string) => hello(box, {}, "echo init >>log", { address, identity });
  await project.apply(at("127.0.0.1"));
  const refusal = await project.failToApply(at("localhost"));
  expect(refusal).toContain('If it is the same, keep "127.0.0.1" as its identity');
  await project.synth(at("localhost")).applyWith(...wayOn(refusal));
  expect(box.takeLog()).toEqual(["init", "init"]);

  await project.failToApply(at("127.0.0.1"));
  await project.apply(at("127.0.0.1", "localhost"));
  expect(box.takeLog()).toEqual([]);
});

applyTest("a destroy is not asked about a new address", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(hello(box));
  expect(await project.synth(hello(box, {}, undefined, { address: "localhost" })).destroy()).toContain(
    "Destroy complete",
  );
});

test("a fleet's index works in a template and in Op, and TypeScript cannot compute with it", () => {
  const { stack, host } = newStack({ count: TerraformCount.of(2) });
  expect(() => host.index + 1).toThrow("Write Op.add(host.index, 1)");
  stack.addOverride("locals", { text: `web${host.index}`, sum: Op.add(host.index, 1) });
  expect(jsonOf(stack).locals).toMatchObject({ text: "web${count.index}", sum: "${(count.index + 1)}" });
});
