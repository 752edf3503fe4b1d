import { type Content, loadScript } from "../content/content";
import { type FileContent, type Payload, sendable } from "../content/payload";
import { refuse, show } from "../errors";

/** What to do when a step fails: fail the apply, or go on as if it had succeeded. */
export type OnFailure = "fail" | "continue";

/** Commands, given one to an element. */
export interface InlineCommands {
  /**
   * Commands that share one shell. The first to fail stops the rest.
   *
   * They run under `set -e`. `cd /missing && make` counts as a failure too, so write an optional one as
   * `if test -f x; then rm x; fi`. A pipeline has the status of its last command. An `if` or a here-document may span
   * elements, but none may be empty. A failure names the position of its element, and not its text.
   */
  readonly inline: readonly string[];
  readonly script?: never;
  readonly scripts?: never;
}

/** One script. */
export interface OneScript {
  /**
   * A script, as a local path or content. A BOM and CRLF line ends are removed. Only a `RemoteCommand` takes a `Content.url`.
   *
   * A script from a URL is downloaded only when the command is to run, and once for all its `retries`. `timeout` does
   * not cover that. If the download fails, `undo` does not run. The command's `user` gets neither the URL nor the
   * headers.
   */
  readonly script: string | Content;
  readonly inline?: never;
  readonly scripts?: never;
}

/** Several scripts. */
export interface SeveralScripts {
  /** Scripts to run in order. The first to fail stops the rest. Those from a URL are all downloaded before the first runs. */
  readonly scripts: readonly (string | Content)[];
  readonly inline?: never;
  readonly script?: never;
}

/** What to run: exactly one of `inline`, `script` and `scripts`. */
export type Commands = InlineCommands | OneScript | SeveralScripts;

/** The scripts of `script` or `scripts`. */
export function loadScripts(commands: Commands): Payload[] {
  return namedScripts(commands).map(([name, script]) => sendable(loadScript(script, name), name));
}

/** The same, where the host may download them. */
export function loadAnyScripts(commands: Commands): FileContent[] {
  return namedScripts(commands).map(([name, script]) => loadScript(script, name));
}

function namedScripts({ script, scripts }: Commands): [string, string | Content][] {
  if (script !== undefined) return [["script", script]];
  if (!Array.isArray(scripts) || !scripts.length) {
    refuse(`scripts is ${show(scripts)} without scripts. Give a list of at least one.`);
  }
  return Array.from(scripts, (each: string | Content, i) => [`scripts[${i}]`, each]);
}
