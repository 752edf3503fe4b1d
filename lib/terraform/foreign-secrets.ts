import { type TerraformElement, TerraformOutput, type TerraformStack } from "cdktf";
import { raw } from "./expression";
import { StackFact } from "./facts";
import { inStack, isMarkedSensitive } from "./references";

/** How CDKTF names the output by which a variable or a local reaches another stack. */
const EXPORTED = /^cross-stack-output-((?:var|local)\.[\w-]+)/;

const watched = new StackFact((stack) => {
  const elements: TerraformElement[] = [];
  stack.node.addValidation({ validate: () => stack.dependencies.flatMap((home) => leaks(home, stack, elements)) });
  return elements;
});

/** Has synth refuse a sensitive variable of another stack here. Both states would hold it, and this stack would not know it for a secret. */
export function refuseForeignSecrets(element: TerraformElement): void {
  watched.of(element).push(element);
}

function leaks(home: TerraformStack, reader: TerraformStack, elements: TerraformElement[]): string[] {
  const secrets = home.node.children.flatMap((output) => {
    const name = output instanceof TerraformOutput && EXPORTED.exec(output.node.id)?.[1];
    return name && isMarkedSensitive(home, [raw(name)]) ? [{ name, output }] : [];
  });
  if (!secrets.length) return [];
  const json = inStack(reader, (context) =>
    JSON.stringify(elements.map((each) => context.resolve(each.toTerraform()) as unknown)),
  );
  const read = new Set(json.match(/[\w-]+\.outputs\.[\w-]+/g));
  const state = reader.registerIncomingCrossStackReference(home).friendlyUniqueId;
  return secrets
    .filter(({ output }) => read.has(`${state}.outputs.${output.friendlyUniqueId}`))
    .map(
      ({ name }) =>
        `A step here uses ${name} of the stack ${home.node.path}, which is sensitive. On its way it would be stored in both states. ` +
        `Declare that variable in ${reader.node.path} too, and use that one. If it is part of a host's login, give ${reader.node.path} ` +
        "an SshHost of its own, with that host's address and identity.",
    );
}
