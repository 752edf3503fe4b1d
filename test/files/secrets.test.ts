import { readFileSync } from "node:fs";
import { TerraformLocal, TerraformVariable } from "cdktf";
import { Content, RemoteCommand } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { textSet } from "../support/sets";

applyTest.quick.onEach(
  "engine",
  "client",
  "delivery",
)("a secret reaches neither state nor output, and the output stays readable", async (lab) => {
  const { box, project } = await setUp(lab);
  const secret = "hunter2-secret-value";
  const template = lab.write("secret.tftpl", "${secret}");
  const { output } = await project.setVariables({ secret }).apply((stack) => {
    const token = new TerraformVariable(stack, "secret", { sensitive: true }).stringValue;
    const files = {
      text: token,
      rendered: Content.template(template, { secret: token }),
      literal: "literal-content",
    };
    const site = textSet(box, files, { afterFiles: [`echo "${token}" >hook`, "echo hook is readable"] })(stack);
    new RemoteCommand(stack, "command", {
      host: stack.node.findChild("box"),
      inline: ['printf %s "$TOKEN" >environment', "echo command is readable"],
      environment: { TOKEN: token },
      triggers: { token, files: site.digest },
      onDestroy: [`echo "${token}"`],
    });
  });
  expect(["text", "rendered", "hook", "environment"].map((name) => box.read(name).trim())).toEqual(
    Array(4).fill(secret),
  );
  expect(output).toMatch(/hook is readable[^]*command is readable/);
  expect(output).not.toContain("suppressed");
  const key = readFileSync(box.key, "utf8").split("\n")[2];
  for (const hidden of [secret, btoa(secret), "literal-content", "printf", key]) {
    expect(output + project.state).not.toContain(hidden);
  }
});

applyTest.onEach("delivery")("a file is closed when its variable only becomes sensitive", async (lab) => {
  const { box, project } = await setUp(lab);
  const program = (sensitive: boolean) => (stack) => {
    const token = new TerraformVariable(stack, "token", { default: "t", sensitive }).stringValue;
    textSet(box, { conf: new TerraformLocal(stack, "line", `token=${token}`).asString })(stack);
  };
  await project.apply(program(false));
  expect(box.mode("conf")).toBe("644");
  await project.apply(program(true));
  expect([box.mode("conf"), await project.plan()]).toEqual(["600", expect.stringContaining("No changes")]);
});
