import { posix } from "node:path";
import { base64Of, type Payload } from "../content/payload";
import { exactlyOne, refuse, show } from "../errors";
import { type Commands, loadScripts } from "../provisioners/commands";
import { requiredCommandWords } from "../shell/commands";
import { assignments, shellText, word, words } from "../shell/quote";
import { type Piece, Text, text } from "../terraform/text";
import type { CommandOptions } from "./command-options";

const SHELLS = ["sh", "ash", "bash", "dash", "ksh", "zsh"];

type JobOptions = Commands & Pick<CommandOptions, "arguments" | "environment" | "workingDirectory" | "interpreter">;

/** Commands with their settings, checked, in the form that `host/run.sh` reads. */
export class Job {
  private readonly inline?: Text;
  private readonly scripts: Payload[] = [];
  private readonly shell: string;
  private readonly interpreter: Text;
  private readonly arguments: Text;
  private readonly environment: Text;
  private readonly folder?: Text;

  /** @param inlineName - What the user called the inline commands. */
  public constructor(options: JobOptions, inlineName = "inline") {
    const { inline, workingDirectory } = options;
    if (exactlyOne(options, ["inline", "script", "scripts"]) === "inline") {
      this.inline = requiredCommandWords(inline, inlineName);
    } else this.scripts = loadScripts(options);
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
    this.folder = workingDirectory === undefined ? undefined : shellText(workingDirectory, "workingDirectory");
    if (/^(~|$)/.test(this.folder?.sketch() ?? ".")) {
      refuse(
        `workingDirectory ${show(workingDirectory)} is empty or starts with "~", which is not expanded. Write the full path.`,
      );
    }
  }

  /** A trigger in users' state, so it covers what the user gave and nothing of how the library runs it. */
  public get digest(): Text {
    const scripts = this.scripts.map((script) => (script.kind === "bytes" ? script.digest : script.text.base64.digest));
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

  /** The first part of the job's file. */
  public settings(folder = this.folder): Text {
    return Text.join([
      `has_interpreter=${this.interpreter.known === "" ? "" : "yes"}\nstart() {\n`,
      folder ? text`cd -- ${word(folder)} || exit\n` : "",
      // With nothing to export, the shell would print its whole environment.
      text`export PATH ${this.environment}\n`,
      text`exec ${this.interpreter} "$@" ${this.arguments}\n}\n`,
    ]);
  }

  /** The rest of the job's file. */
  public get commands(): Text {
    if (this.inline) return text`inline ${word(Text.of(this.shell, "interpreter"))} ${this.inline}\n`;
    const name = (i: number): Piece => word(this.scripts.length > 1 ? `scripts[${i}]` : "the script");
    return Text.join(this.scripts.map((script, i) => text`script ${name(i)} <<'END'\n${base64Of(script)}\nEND\n`));
  }
}
