// Puts the files of `runtime/kinds/files/planner` together. Its `main.awk` describes the stages and the fields.

/** Each stage, with the parameter that it takes: an operation, a record or a source. */
const STAGES: Readonly<Record<string, string>> = {
  probe: "o",
  want: "o",
  prepare: "o",
  plan: "o",
  finish: "o",
  recall: "r",
  release: "r",
  drop: "r",
  locate: "s",
};

interface Stage {
  readonly kind: string;
  readonly stage: string;
}

/** One awk program. awk cannot call a function by a name in a variable, so the calls to the stages are written out. */
export function assemblePlanner(files: readonly string[]): string {
  const source = files.join("\n");
  const fields = fieldsIn(source);
  const code = source
    .replace(/^ *#( .*)?\n/gm, "")
    .replace(/\b[A-Z]+(_[A-Z0-9]+)+\b/g, (name) => String(fields.get(name) ?? fail(`${name} is no declared field.`)));
  const stages = stagesIn(code, fields);
  const calls = stages.map(
    ({ kind, stage }) => `if (type == "${kind}" && step == "${stage}") return ${kind}_${stage}(n)`,
  );
  const hasStage = (name: string): string =>
    stages.flatMap(({ kind, stage }) => (stage === name ? `type == "${kind}"` : [])).join(" || ");
  return `${code}
function dispatch(step, type, n) {\n${calls.join("\n")}\n}
function is_operation(type) { return ${hasStage("probe")} }
function is_source(type) { return ${hasStage("locate")} }\n`;
}

function fieldsIn(source: string): Map<string, number> {
  const fields = new Map<string, number>();
  for (const [, line, names] of source.matchAll(/^# fields (\w+): (.*)/gm)) {
    names.split(" ").forEach((name, i) => {
      const field = `${line}_${name.toUpperCase()}`;
      if (fields.has(field)) fail(`${field} is declared twice.`);
      fields.set(field, i + 1);
    });
  }
  return fields;
}

/** A function that nothing calls by its name can only be meant as a stage. */
function stagesIn(code: string, fields: Map<string, number>): Stage[] {
  const called = new Set(code.match(/(?<!function )\b\w+(?=\()/g));
  const functions = new Map([...code.matchAll(/^function (\w+)\((\w*)/gm)].map(([, name, first]) => [name, first]));
  return [...functions].flatMap(([name, parameter]) => {
    const [, kind, stage] = /^([a-z]+)_([a-z]+)$/.exec(name) ?? [];
    if (!Object.hasOwn(STAGES, stage)) {
      return called.has(name) ? [] : fail(`nothing calls ${name}. The stages are ${Object.keys(STAGES).join(", ")}.`);
    }
    if (parameter !== STAGES[stage]) fail(`the parameter of ${name} must be named ${STAGES[stage]}.`);
    if (parameter === "o" && !functions.has(`${kind}_probe`)) fail(`${name} needs a ${kind}_probe.`);
    const record = `${kind.toUpperCase()}_RECORD`;
    if (parameter === "r" && !fields.has(`${record}_KIND`)) fail(`${name} needs the fields of ${record}.`);
    return { kind, stage };
  });
}

function fail(message: string): never {
  throw new Error(`The planner cannot be put together: ${message}`);
}
