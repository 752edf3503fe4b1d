import { posix } from "node:path";
import { Token } from "cdktf";
import { base64Of, type FileContent, payloadOfText } from "../content/payload";
import { exactlyOne, refuse, show } from "../errors";
import { type Commands, loadAnyScripts, loadScripts } from "../provisioners/commands";
import { checkDuration } from "../provisioners/ssh-checks";
import { commandWords, requiredCommandWords } from "../shell/commands";
import { assignments, encoded, shellText, word, words } from "../shell/quote";
import { call } from "../terraform/functions";
import { type Piece, Text, text } from "../terraform/text";
import { type Input, input } from "./input";
import type { HealthCheck } from "./step-options";

const SHELLS = ["sh", "ash", "bash", "dash", "ksh", "zsh"];

/** How commands run. */
export interface CommandSettings {
  readonly arguments?: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly workingDirectory?: string;
  readonly interpreter?: readonly string[];
  readonly user?: string;
  readonly timeout?: string;
  readonly retries?: number;
}

/** What the library, and not the user, says about them. Each is a `job_` variable of `runtime/run.sh`. */
export interface CommandRole {
  /** What messages call it. */
  readonly name?: string;
  readonly patience?: string;
  readonly stable_for?: string;
  readonly output?: string;
  readonly is_local?: string;
}

/** Commands with their settings, checked, in the form that `runtime/run.sh` reads. */
export class CommandList {
  private readonly inline?: Text;
  private readonly scripts: FileContent[] = [];
  private readonly shell: string;
  private readonly interpreter: Text;
  private readonly arguments: Text;
  private readonly environment: Text;
  private readonly folder?: Text;
  private readonly variables: Text;
  private readonly lines?: readonly string[];

  /**
   * @param mayDownload - Whether a script may come from a URL. Not where the list reaches the state, since that would keep
   * the URL's secrets, nor where a failed download would pass for an answer or hold up an undo.
   */
  public constructor(options: Commands & CommandSettings, role: CommandRole = {}, mayDownload = false) {
    const { inline, workingDirectory, user, timeout, retries } = options;
    checkDuration("timeout", timeout);
    checkDuration(`${role.name}.timeout`, role.patience);
    checkDuration(`${role.name}.stableFor`, role.stable_for);
    if (retries != null && !Token.isUnresolved(retries) && !(Number.isInteger(retries) && retries >= 0)) {
      refuse(`retries is ${show(retries)}. Give a whole number from 0.`);
    }
    if (user === "") refuse("user is empty. Give a user name.");
    const given = Object.entries({ ...role, user, timeout, retries }).filter(([, value]) => value != null);
    this.variables = Text.join(given.map(([name, value]) => text`job_${name}=${word(shellText(value, name))}\n`));
    if (exactlyOne(options, ["inline", "script", "scripts"]) === "inline") {
      this.lines = inline;
      this.inline = requiredCommandWords(inline, role.name ?? "inline");
    } else this.scripts = mayDownload ? loadAnyScripts(options) : loadScripts(options);
    const interpreter =
      options.interpreter ??
      /^#!(.*)/
        .exec(inline?.[0] ?? "")?.[1]
        .trim()
        .split(/\s+/) ??
      [];
    this.interpreter = words(interpreter, "interpreter");
    if (interpreter.at(-1) === "-c") {
      refuse('interpreter ends in "-c", but it is given a file, not a command. Leave "-c" out.');
    }
    this.shell = interpreter.length ? (interpreter.find((each) => SHELLS.includes(posix.basename(each))) ?? "") : "sh";
    this.arguments = words(options.arguments ?? [], "arguments");
    this.environment = assignments(options.environment ?? {}, "environment");
    this.folder = workingDirectory == null ? undefined : shellText(workingDirectory, "workingDirectory");
    if (/^(~|$)/.test(this.folder?.sketch() ?? ".")) {
      refuse(
        `workingDirectory ${show(workingDirectory)} is empty or starts with "~", which is not expanded. Write the full path.`,
      );
    }
  }

  /** A trigger in users' state, so it covers what the user gave and nothing of how the library runs it. */
  public get digest(): Text {
    const scripts = this.scripts.map((script) =>
      script.kind === "computed" ? script.text.base64.digest : script.digest,
    );
    const fields = [
      this.inline ?? "",
      Text.join(scripts, " "),
      this.interpreter,
      this.arguments,
      this.environment,
      word(this.folder ?? ""),
    ];
    return Text.join(fields, "\n").base64.digest;
  }

  /** The commands as people read them. */
  public get texts(): FileContent[] {
    return this.lines ? [payloadOfText(text`${call("join", "\n", this.lines)}\n`)] : this.scripts;
  }

  public input(name: string): Input {
    return input(name, "base64", text`${this.downloads}${this.settings()}${this.commands}`.base64);
  }

  /** The same for a preview. */
  public inputInParts(name: string): Input {
    return input(name, "parts", text`${this.settings()}${this.commands}`);
  }

  /** The first part of the file. */
  public settings(folder = this.folder): Text {
    return Text.join([
      this.variables,
      `has_interpreter=${this.interpreter.known === "" ? "" : "yes"}\nstart() {\n`,
      folder ? text`cd -- ${word(folder)} || exit\n` : "",
      // With nothing to export, the shell would print its whole environment.
      text`export PATH ${this.environment}\n`,
      text`exec ${this.interpreter} "$@" ${this.arguments}\n}\n`,
    ]);
  }

  /** The rest of the file. */
  public get commands(): Text {
    if (this.inline) return text`inline ${word(Text.of(this.shell, "interpreter"))} ${this.inline}\n`;
    return Text.join(
      this.scripts.map((script, i) =>
        script.kind === "fetched"
          ? text`script ${this.nameOf(i)} ${word(encoded(script.digest))}\n`
          : text`script ${this.nameOf(i)} <<'END'\n${base64Of(script)}\nEND\n`,
      ),
    );
  }

  /** One line before all else, which the host can keep from the command's user. A source's fields have no newline. */
  private get downloads(): Piece {
    const calls = this.scripts.flatMap((script, i) =>
      script.kind === "fetched"
        ? text`download_script ${this.nameOf(i)} ${Text.join(script.source.fields().map(word), " ")}`
        : [],
    );
    return calls.length ? text`${Text.join(calls, "; ")}\n` : "";
  }

  private nameOf(script: number): Piece {
    return word(this.scripts.length > 1 ? `scripts[${script}]` : "the script");
  }
}

/** Commands that go with others: they run in `sh`, with the same user, environment and folder. */
export function companionCommands(
  inline: readonly string[] | undefined,
  of: CommandSettings,
  role: CommandRole,
): CommandList | undefined {
  const { environment, workingDirectory, user, timeout } = of;
  return (
    commandWords(inline, role.name!) &&
    new CommandList({ inline: inline!, environment, workingDirectory, user, timeout }, role)
  );
}

export function healthCommands(check: HealthCheck | undefined, of: CommandSettings = {}): CommandList | undefined {
  if (check == null) return undefined;
  const { timeout, stableFor, ...commands } = check;
  const { environment, workingDirectory, user } = of;
  return new CommandList(
    { ...commands, environment, workingDirectory, user },
    { name: "healthCheck", patience: timeout ?? "1m", stable_for: stableFor },
  );
}
