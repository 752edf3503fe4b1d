import type { Target } from "../hosts/target";
import type { Expression } from "../terraform/expression";
import {
  asKnownAs,
  call,
  element,
  filterList,
  groupedEntries,
  groupedKeys,
  letting,
  mapList,
  operator,
  self,
} from "../terraform/functions";
import { ifKnownAtPlan } from "../terraform/references";
import { Repetition } from "../terraform/repetition";
import { precondition, Resource } from "../terraform/resource";
import { text } from "../terraform/text";

/**
 * Terraform cleans up after an entry of a fleet by its key, before it knows that the same machine stays under another key.
 * So a seat remembers which key had which machine, and refuses a plan that has lost the key and kept the machine.
 *
 * Each machine has its own seat, named by its identity. An identity from a resource or a module may be unknown at plan, and
 * so cannot name an instance. Such a fleet shares one seat, which starts afresh in each apply that makes a machine.
 */
export function refuseRenumbering({ stack, host, repetition, identity }: Target, id: string, cleaner: Resource): void {
  const fleet = repetition.map(identity.base64.digest.expression);
  const seats = Repetition.over(ifKnownAtPlan(fleet, groupedEntries(fleet), { all: true }));
  // A refresh may find a machine gone.
  const machines = ifKnownAtPlan(fleet, seats.value, call("try", fleet, {}));
  const remembered = (key: Expression): Expression => element(self("input"), key);

  const gone = call("sort", call("setsubtract", call("keys", self("input")), call("keys", repetition.map(true))));
  const lost = filterList(gone, (key) => call("contains", call("compact", call("values", machines)), remembered(key)));
  const found = letting(groupedKeys(machines), (keys) =>
    call(
      "flatten",
      mapList(lost, (key) => element(keys, remembered(key))),
    ),
  );

  const seat: Resource = new Resource(stack, id, {
    type: "terraform_data",
    repetition: seats,
    body: () => {
      const index = repetition.variable === "count" ? "%s" : "%q";
      const cleaners = call("join", " ", call("formatlist", `'${cleaner.fullAddress}[${index}]'`, lost));
      const message = text`${host.node.path}: the machine that was the entry ${call("join", ", ", lost)} is now the entry ${call("join", ", ", found)}. As the first leaves, removeOrphans would take away what the second wants. Keep its key. Or, to go on and leave all that the old entry has made, run: terraform state rm ${cleaners} '${seat.instanceAddress}'`;
      const postcondition = [precondition(operator(call("length", lost), "==", 0), message)];
      return {
        input: machines,
        triggers_replace: asKnownAs(machines),
        lifecycle: { ignore_changes: ["input"], postcondition },
      };
    },
  });
}
