import { TerraformResource, TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { refuse, show } from "../errors";
import { Enclosure } from "../terraform/enclosure";
import { StackFact } from "../terraform/facts";
import { nameAt } from "../terraform/ids";
import { Block } from "../terraform/resource";
import { literal } from "../terraform/text";

const movers = new StackFact(() => new Map<string, Construct>());

/** Has Terraform move a construct's resources from where they were. Returns its old path in the app, or else its own. */
export function moveFrom(scope: Construct, movedFrom: string | undefined): string {
  if (movedFrom == null) return scope.node.path;
  const stack = TerraformStack.of(scope);
  const given = literal(movedFrom) ?? refuse("movedFrom has a token. Give the old path as plain text.");
  const ids = given.replace(/^\.\//, "").split("/");
  if (ids.includes("")) {
    refuse(`movedFrom ${show(movedFrom)} is not a path in the stack. Write it like "site" or "web/site".`);
  }
  // Messages show a path with its stack's name. Taken as it is, that would move nothing, and the step would run again.
  if (given.startsWith(`${stack.node.id}/`)) {
    const advice = `Write ${show(ids.slice(1).join("/"))}, or ${show(`./${given}`)} if a construct in the stack had that name too.`;
    scope.node.addValidation({
      validate: () =>
        stack.node.tryFindChild(stack.node.id)
          ? []
          : [`movedFrom ${show(movedFrom)} begins with the stack's name. ${advice}`],
    });
  }
  const path = [stack.node.path, ...ids].join("/");
  if (path === scope.node.path) return path;
  const rival = movers.of(stack).get(path);
  if (rival) refuse(`${rival.node.path} has the same movedFrom, ${show(movedFrom)}. Keep it in one.`);
  movers.of(stack).set(path, scope);

  const resources = (of: Construct | undefined): TerraformResource[] =>
    of?.node.children.filter((child) => TerraformResource.isTerraformResource(child)) ?? [];
  scope.node.addValidation({
    // A construct that only holds others may have taken the id, as when the step has moved into it.
    validate: () => {
      const living = ids.reduce<Construct | undefined>((parent, id) => parent?.node.tryFindChild(id), stack);
      return resources(living).length || Enclosure.around(living)
        ? [`movedFrom ${show(movedFrom)} names a construct that is still in the code. Give its old path.`]
        : [];
    },
  });
  new Block(scope, "moved", () => ({
    moved: resources(scope).map(({ terraformResourceType: type, friendlyUniqueId, node }) => {
      return { from: `${type}.${nameAt(stack, [...ids, node.id])}`, to: `${type}.${friendlyUniqueId}` };
    }),
  }));
  return path;
}
