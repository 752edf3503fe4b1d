// Edits to a stored program, whose file must not change. A test puts `library` in place of the real one:
//
//   jest.mock("cdktf-provision", () => jest.requireActual("../support/edited").library);

import { Construct } from "constructs";
import type { Build } from "./project";

/** By a construct's id: the props to add or replace, or a function of the old props that gives those. */
export type Edits = Record<string, object | ((props) => object)>;

let pending: Edits = {};
const met = new Set<string>();

function construct(Kind, [scope, id, props]) {
  const edit = pending[id];
  met.add(id);
  return new Kind(scope, id, { ...props, ...(typeof edit === "function" ? edit(props) : edit) });
}

export const library = Object.fromEntries(
  Object.entries<{ prototype? }>(jest.requireActual("cdktf-provision")).map(([name, each]) => [
    name,
    each.prototype instanceof Construct ? new Proxy(each, { construct }) : each,
  ]),
);

export const edited =
  (program: Build, edits: Edits): Build =>
  (stack) => {
    pending = edits;
    met.clear();
    try {
      program(stack);
    } finally {
      pending = {};
    }
    const missed = Object.keys(edits).filter((id) => !met.has(id));
    if (missed.length) throw new Error(`The program has no ${missed.join(", ")} to edit`);
  };
