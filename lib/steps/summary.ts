import { TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { Content, loadScript } from "../content/content";
import type { NamedEntry } from "../content/file-set";
import { type FileContent, readableText } from "../content/payload";
import { shownUrl } from "../content/sources/url";
import { givenProps } from "../props/construct";
import { wordIfNeeded } from "../shell/quote";
import { isPlainObject, wholeToken } from "../terraform/expression";
import type { Body } from "../terraform/resource";
import { readable, shownText } from "../terraform/shown";
import { Text, text } from "../terraform/text";
import type { Work } from "./kind";

// What a user has written into a step, for people: in the JSON, and in their tests.

/** The props of any kind that hold commands, in the order in which they would run. */
const COMMAND_PROPS = [
  ...["onlyIf", "unless", "beforeChange", "check", "validate", "inline", "script", "scripts", "apply", "program"],
  ...["onChange", "afterFiles", "healthCheck", "afterChange", "undo", "remove", "onDestroy"],
];

type Shown = Pick<Work<unknown>, "entries" | "commands">;

const LONGEST_TOKEN = 80;
const PIECES_OF_A_LINE = /[^\n]{1,400}/gu;

/** Each command of a step, and the text of each script. */
export function commandsOf(step: IConstruct, { entries = [], commands }: Shown = {}): Text[] {
  const onChange = entries.flatMap(({ given }) => (given.onChange ? [given.onChange] : []));
  const props = givenProps(step);
  if (commands) return commandsIn({ onlyIf: props.onlyIf, inline: commands, healthCheck: props.healthCheck });
  // Elsewhere than in a kind of one's own, that is a list of packages.
  return commandsIn({ ...props, onChange, remove: props.apply && props.remove });
}

function commandsIn(props: Record<string, unknown>): Text[] {
  const commands = (key: string, value: unknown): Text[] => {
    const token = typeof value !== "string" && wholeToken(value);
    if (token) return [text`${token}`];
    if (Array.isArray(value)) return value.flatMap((each) => commands(key, each));
    if (Content.isContent(value) || key.startsWith("script")) return [scriptText(loadScript(value as Content, key))];
    if (!isPlainObject(value)) return [readable(String(value))];
    return key === "program" ? [commandLine(value.command)] : commandsIn(value);
  };
  return COMMAND_PROPS.flatMap((key) => (props[key] == null ? [] : commands(key, props[key])));
}

function commandLine(command: unknown): Text {
  const token = wholeToken(command);
  if (token) return text`${token}`;
  const words = (command as string[]).map((each) => readable(String(each)));
  return Text.join(
    words.map((each) => (each.known === undefined ? each : wordIfNeeded(each))),
    " ",
  );
}

function scriptText(script: FileContent): Text {
  if (script.kind === "fetched") {
    return text`(a script${script.url ? text` from ${shownUrl(script.url)}` : ""} with the SHA-256 ${script.digest})`;
  }
  if (script.isPrivate) return text`(a private script)`;
  const source = script.template?.source ?? script;
  return source.kind === "computed"
    ? source.text
    : text`${readableText(source) ?? `(a script with the SHA-256 ${source.digest})`}`;
}

/** The props that change what a command does, and the lists of packages. */
const DETAIL_PROPS = ["interpreter", "arguments", "workingDirectory", "user", "sudo", "install", "remove"];

function detailsOf(step: IConstruct): Text[] {
  const props = givenProps(step);
  const given = DETAIL_PROPS.filter((key) => props[key] && !(key === "remove" && props.apply));
  return given.map((key) => text`${key}: ${commandLine(Array.isArray(props[key]) ? props[key] : [props[key]])}`);
}

/** A path, and what becomes of it unless that is a file. */
function pathLine({ kind, path, given }: NamedEntry): Text {
  const { target, recursive, purge } = given as { target?: string; recursive?: boolean; purge?: boolean };
  if (target != null) return text`${path} -> ${readable(target)}`;
  const notes = [kind !== "file" && kind !== "each" && kind, recursive && "recursive", purge && "purge"].filter(
    Boolean,
  );
  return notes.length ? text`${path} (${notes.join(", ")})` : path;
}

/** A resource's comment on one step that it carries: its commands and its paths, a line at a time. */
export function commentOn(step: IConstruct, work: Shown = {}): Body {
  const stack = TerraformStack.of(step);
  // CDKTF looks for its tokens in comments too.
  const linesOf = (each: Text): string[] =>
    shownText(stack, each, LONGEST_TOKEN).replaceAll("TfToken[", "TfToken [").match(PIECES_OF_A_LINE) ?? [];
  const { path } = givenProps(step);
  const paths = [...(typeof path === "string" ? [readable(path)] : []), ...(work.entries ?? []).map(pathLine)];
  const all = { commands: commandsOf(step, work), paths, with: detailsOf(step) };
  const lists = Object.entries(all).filter(([, list]) => list.length);
  if (!lists.length) return {};
  return { [step.node.path]: Object.fromEntries(lists.map(([name, list]) => [name, list.flatMap(linesOf)])) };
}
