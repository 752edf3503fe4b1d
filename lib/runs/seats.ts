import type { Target } from "../hosts/target";
import { call, groupedKeys, operator, self } from "../terraform/functions";
import { ifKnownAtPlan } from "../terraform/references";
import { Repetition } from "../terraform/repetition";
import { precondition, Resource } from "../terraform/resource";
import { text } from "../terraform/text";

/**
 * Terraform cleans up after an entry of a fleet by its key, before it knows that the same machine stays under another key.
 * So a resource for each identity remembers its first keys, and refuses a plan that has lost one of them.
 *
 * An identity that comes from a resource or a module may be unknown at plan, and so cannot name an instance.
 */
export function refuseRenumbering({ stack, host, repetition, identity }: Target, id: string, cleaner: Resource): void {
  const digests = repetition.map(identity.base64.digest.expression);
  const seats = Repetition.over(ifKnownAtPlan(groupedKeys(digests), call("tomap", {})));
  const lost = call("sort", call("setsubtract", self("input"), call("keys", repetition.map(true))));
  const seat: Resource = new Resource(stack, id, {
    type: "terraform_data",
    repetition: seats,
    body: () => {
      const index = repetition.variable === "count" ? "%s" : "%q";
      const cleaners = call("join", " ", call("formatlist", `'${cleaner.address}[${index}]'`, lost));
      const message = text`${host.node.path}: the machine that was the entry ${call("join", ", ", lost)} is now the entry ${call("join", ", ", seats.value)}. As the first leaves, removeOrphans would take away what the second wants. Keep its key. Or, to go on and leave all that the old entry has made, run: terraform state rm ${cleaners} '${seat.instanceAddress}'`;
      const postcondition = [precondition(operator(call("length", lost), "==", 0), message)];
      return { input: seats.value, lifecycle: { ignore_changes: ["input"], postcondition } };
    },
  });
}
