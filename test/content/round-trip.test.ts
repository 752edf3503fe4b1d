import { readFileSync } from "node:fs";
import { Fn, Op, TerraformLocal, TerraformVariable, Token } from "cdktf";
import { Content, Delivery, LocalCommand, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { parse } from "yaml";
import { applyTest, setUp } from "../support/needs";
import { awkwardStrings, TOKEN, TOKEN_VALUE } from "../support/strings";

const resolved = (sample: string) => sample.replaceAll(TOKEN, () => TOKEN_VALUE);

function tokenFiller(stack) {
  const token = new TerraformVariable(stack, "value", { type: "string" }).stringValue;
  return (sample: string) => sample.replaceAll(TOKEN, () => token);
}

applyTest.onEach(
  "engine",
  "delivery",
  "shell",
)("any string round-trips as text, JSON, YAML, a template variable and a path", async (lab) => {
  const { box, project } = await setUp(lab);
  const count = lab.delivery === Delivery.BUNDLE ? 150 : 15;
  const samples = awkwardStrings(count);
  const normalised = awkwardStrings(count, { normalised: true });
  const nested = (text: string) => ({ [`key ${text}`]: [text, { deep: text }], number: 1.5, nothing: null });
  const template = lab.write("echo.tftpl", "${jsonencode(data)}\n${text}");

  await project.setVariables({ value: TOKEN_VALUE }).apply((stack) => {
    const fill = tokenFiller(stack);
    const files = new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: lab.delivery });
    samples.map(fill).forEach((text, i) => {
      files.addFile(box.path(`text/${i}`), Content.text(text));
      files.addFile(box.path(`json/${i}`), Content.json(nested(text)));
      files.addFile(box.path(`yaml/${i}`), Content.yaml(nested(text)));
      files.addFile(
        box.path(`paths/${i % 3}${text.slice(0, 1) === "\n" ? "\n" : ""}/${i} `) + text,
        Content.text(`${i}`),
      );
    });
    normalised.map(fill).forEach((text, i) => {
      files.addFile(box.path(`template/${i}`), Content.template(template, { data: nested(text), text }));
    });
  });

  samples.map(resolved).forEach((text, i) => {
    expect(readFileSync(box.path(`text/${i}`))).toEqual(Buffer.from(text));
    expect(JSON.parse(box.read(`json/${i}`))).toEqual(nested(text));
    expect(parse(box.read(`yaml/${i}`), { version: "1.1" })).toEqual(nested(text));
    expect(parse(box.read(`yaml/${i}`), { version: "1.2" })).toEqual(nested(text));
    expect(box.read(`paths/${i % 3}${samples[i].startsWith("\n") ? "\n" : ""}/${i} ${text}`)).toBe(`${i}`);
  });
  normalised.map(resolved).forEach((text, i) => {
    const [json, ...rest] = box.read(`template/${i}`).split("\n");
    expect([JSON.parse(json), rest.join("\n")]).toEqual([nested(text), text]);
  });

  await project.apply(
    (stack) => new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: lab.delivery }),
  );
  expect(["text", "paths"].filter((name) => box.has(name))).toEqual([]);
});

applyTest.quick.onEach(
  "engine",
  "client",
  "shell",
)("any string round-trips as an argument and an environment value, remotely and locally", async (lab) => {
  const { box, project } = await setUp(lab);
  const samples = awkwardStrings(100);
  const names = samples.map((_, i) => `V${i}`);
  await project.setVariables({ value: TOKEN_VALUE }).apply((stack) => {
    const values = samples.map(tokenFiller(stack));
    const props = (file: string) => ({
      inline: [`printf '%s\\0' "$@" ${names.map((name) => `"$${name}"`).join(" ")} >${box.path(file)}`],
      arguments: values,
      environment: Object.fromEntries(names.map((name, i) => [name, values[i]])),
    });
    new RemoteCommand(stack, "remote", { host: new SshHost(stack, "box", box.props), ...props("remote") });
    new LocalCommand(stack, "local", props("local"));
  });
  const expected = [...samples, ...samples].map(resolved);
  for (const file of ["remote", "local"]) expect(box.read(file).split("\0").slice(0, -1)).toEqual(expected);
});

applyTest.quick("tokens of every type resolve, and content that differs at each evaluation arrives", async (lab) => {
  const { box, project } = await setUp(lab);
  const long = "-".repeat(200_000) + "é\u0301${x}";
  await project.apply((stack) => {
    const number = new TerraformVariable(stack, "number", { type: "number", default: 7 }).numberValue;
    const list = new TerraformVariable(stack, "list", { type: "list(string)", default: ["a", "b"] }).listValue;
    const map = new TerraformLocal(stack, "map", { k: "v" }).asStringMap;
    const flag = new TerraformVariable(stack, "flag", { type: "bool", default: true }).booleanValue;
    const mixed = Token.asString(Token.asAny('${var.number} "and" ${join("}", var.list)}'));
    const data = { number, text: `${number}`, list, map, flag, upper: Fn.upper("x"), sum: Op.add(number, 1), mixed };
    const host = new SshHost(stack, "box", box.props);
    new RemoteFiles(stack, "set", {
      host,
      files: {
        [box.path("json")]: Content.json(data),
        [box.path("yaml")]: Content.yaml(data),
        [box.path("template")]: Content.template(lab.write("t.tftpl", "${jsonencode(data)}"), { data }),
        [box.path("text")]: Content.text(`1-${number}0 ${flag} ${long}`),
        [box.path("random")]: Content.text(Fn.uuid()),
      },
    });
    new RemoteCommand(stack, "command", { host, inline: ['echo "$k $*" >command'], arguments: list, environment: map });
  });
  const expected = {
    number: 7,
    text: "7",
    list: ["a", "b"],
    map: { k: "v" },
    flag: true,
    upper: "X",
    sum: 8,
    mixed: '7 "and" a}b',
  };
  for (const name of ["json", "yaml", "template"]) expect(parse(box.read(name))).toEqual(expected);
  expect(box.read("text") === `1-70 true ${long}`).toBe(true);
  expect(box.read("random")).toMatch(/^[\da-f-]{36}$/);
  expect(box.read("command")).toBe("v a b\n");
  expect(project.state.length).toBeLessThan(30_000);
});
