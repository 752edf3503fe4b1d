import { refuse, show } from "../errors";
import { assignments, shellText, word, words } from "../shell/quote";
import { sha256 } from "../terraform/ids";
import { type Text, text } from "../terraform/text";
import { known, knownOf } from "./claims";
import { checkName } from "./names";

/**
 * A program that stays in the foreground. It is started again two seconds after it ends, unless it is a job: one with a
 * `schedule`, or in the state `UNMANAGED`.
 *
 * Its arguments and variables arrive as they are written, with no `$` or `%` expanded. Any user of the host can see the
 * arguments, so put secrets in `environment`. A preview is not sent those, so only `detectDrift` sees a change to their
 * file.
 *
 * Under systemd it is `/etc/systemd/system/NAME.service`, with its variables in `NAME.service.env`. Under zinit it is
 * `/etc/zinit/NAME.yaml`, or in `not-at-boot/` there, and also gets zinit's own variables. It then starts after half a
 * second, since zinit 0.2.5 would miss a quicker crash, and is killed ten seconds after its stop signal. `user` needs
 * `setpriv` or `su` there.
 */
export interface ServiceProgram {
  /** Its name or absolute path, and then its arguments. No shell reads them. */
  readonly command: readonly string[];

  /**
   * The name of the user that it runs as, with that user's groups.
   *
   * @default "root"
   */
  readonly user?: string;

  /**
   * Its variables. On the host, only root and the program's user can read them.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * The absolute path of the folder that it runs in.
   *
   * @default "/"
   */
  readonly workingDirectory?: string;
}

const MOST_BYTES = 100_000;

/** What `runtime/kinds/system/service-files.sh` reads. That looks again at what tokens add. */
interface ProgramFiles {
  readonly program: Text;
  readonly variables?: Text;
  /** As the host computes it, unless there are tokens. */
  readonly digest?: string;
}

export function programFiles(
  { command, user, environment, workingDirectory }: ServiceProgram,
  isJob: boolean,
): ProgramFiles {
  const commandWords = words(command, "program.command");
  const [first] = knownOf(command);
  if (commandWords.known === "") refuse("program.command is empty. Give the program, and then its arguments.");
  if (first !== undefined && !/^(\/[^\p{Cc}"'\\]+|\w[^\p{Cc}"'\\/ ]*)$/u.test(first)) {
    refuse(
      `program.command[0] ${show(first)} is not a program's name or absolute path, without quotes or backslashes. Write it like ["/opt/app/server", "--port", "80"].`,
    );
  }
  if (user != null) checkName("program.user", user, /^[a-z_][\w.-]*$/i, '"app"');
  const folder = shellText(workingDirectory ?? "/", "program.workingDirectory");
  if (/^(?!\/)|\p{Cc}|\/\.\.(\/|$)/u.test(folder.sketch("/x"))) {
    refuse(`program.workingDirectory ${show(folder.sketch())} is not an absolute path without "..".`);
  }
  const pairs = assignments(environment ?? {}, "program.environment");
  const variables = pairs.known === "" ? undefined : text`with_environment() { "$@" ${pairs}; }\n`;
  const program = text`folder=${word(folder)} variables_digest=${variables?.base64.digest ?? ""}
with_command() { "$@" ${commandWords}; }
`;
  if (Buffer.byteLength(text`${program}${pairs}`.sketch("")) > MOST_BYTES) {
    refuse("program is larger than 100 kB. Put long text in a file.");
  }
  const name = known(user ?? "");
  const digest =
    program.known === undefined || name === undefined
      ? undefined
      : sha256(`${isJob ? "a job\n" : ""}${name}\n${program.known}`);
  return { program, variables, digest };
}
