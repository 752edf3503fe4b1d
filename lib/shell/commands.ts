import { Token } from "cdktf";
import type { IConstruct } from "constructs";
import { refuse, warn } from "../errors";
import type { Text } from "../terraform/text";
import { words } from "./quote";

/** A user's list of commands as shell words, or nothing if there are none. */
export function commandWords(commands: readonly string[] | undefined, name: string): Text | undefined {
  if (commands == null) return undefined;
  const quoted = words(commands, name);
  const empty = Array.isArray(commands) ? commands.indexOf("") : -1;
  if (empty >= 0) refuse(`${name}[${empty}] is empty. Remove it, or write "\\n" for a blank line.`);
  return quoted.known === "" ? undefined : quoted;
}

/** The same, where at least one command is needed. */
export function requiredCommandWords(commands: readonly string[] | undefined, name: string): Text {
  return commandWords(commands, name) ?? refuse(`${name} has no commands. Give at least one.`);
}

/** Warns of a background job that nothing looks after. */
export function warnOfBackgroundJobs(scope: IConstruct, commands: readonly string[] | undefined): void {
  if (!Array.isArray(commands) || Token.isUnresolved(commands)) return;
  const script = commands.join("\n");
  if (!/(?<![&\\])&[ \t]*$/m.test(script) || /\bwait\b|\btrap\b.*HUP/.test(script)) return;
  warn(
    scope,
    `A command that ends in & is not waited for: its output and its failure are lost. Use a RemoteService, or write: (trap '' HUP; command >log 2>&1 &)`,
  );
}
