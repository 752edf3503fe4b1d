import {
  type FileProvisioner,
  type IResolvable,
  type IResolveContext,
  Lazy,
  type LocalExecProvisioner,
  type RemoteExecProvisioner,
  type SSHProvisionerConnection,
  TerraformResource,
  type WinrmProvisionerConnection,
} from "cdktf";
import { Content } from "../content/content";
import type { Payload } from "../content/payload";
import { exactlyOne, refuse, show, within } from "../errors";
import { checkProps } from "../props/check";
import { requiredCommandWords } from "../shell/commands";
import { valueOf, wholeToken } from "../terraform/expression";
import { call, self } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { Text } from "../terraform/text";
import { type Commands, loadScripts, type OnFailure } from "./commands";
import { asArguments, sshOptionsOf } from "./connection";
import { applyTimePath, blockOf, checkUsableOnDestroy } from "./ssh-block";

/** What every provisioner takes. */
export interface ProvisionerOptions {
  /**
   * When to run.
   *
   * @default "create"
   */
  readonly when?: "create" | "destroy";

  /**
   * What to do when it fails. A failure on creation taints the resource.
   *
   * @default "fail"
   */
  readonly onFailure?: OnFailure;
}

/** What the provisioners that log in take. */
export interface RemoteProvisionerOptions extends ProvisionerOptions {
  /**
   * How to log in.
   *
   * @default - the resource's `connection`
   */
  readonly connection?: SSHProvisionerConnection | WinrmProvisionerConnection;
}

/** A `file` provisioner. Give exactly one of `source`, a local file, and `content`. */
export type FileProvisionerOptions = RemoteProvisionerOptions & { readonly destination: string } & (
    | { readonly source: string; readonly content?: never }
    | { readonly content: string | Content; readonly source?: never }
  );

/** A `remote-exec` provisioner. */
export type RemoteExecOptions = RemoteProvisionerOptions & Commands;

/** A `local-exec` provisioner. */
export interface LocalExecOptions extends ProvisionerOptions {
  /** The command. */
  readonly command: string;

  /**
   * The folder to run in. A relative path starts at the folder where synth runs.
   *
   * @default - the stack's folder
   */
  readonly workingDirectory?: string;

  /**
   * The program and the arguments that come before the command.
   *
   * @default ["/bin/sh", "-c"]
   */
  readonly interpreter?: readonly string[];

  /**
   * Variables to add to the environment.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * Whether to keep the command itself out of the output.
   *
   * @default false
   */
  readonly quiet?: boolean;
}

/** Removes the script, which Terraform leaves readable after a failure, and keeps commands from waiting for input. */
const PREAMBLE = 'set -e; rm -f -- "$0"; exec </dev/null';

/**
 * Typed `provisioner` blocks for any `TerraformResource`. Text is literal, and local files travel with the stack.
 *
 * These are Terraform's own provisioners: they run once, and a failure taints the resource. Prefer `RemoteFiles` and
 * `RemoteCommand`.
 *
 * @example
 * ```ts
 * new DataResource(stack, "note", {
 *   connection: Connection.ssh({ host: server.ipv4Address, user: "deploy" }),
 *   provisioners: [
 *     Provisioner.file({ content: "cost: ${5}", destination: "/home/deploy/note" }),
 *     Provisioner.remoteExec({ inline: ["cat note"] }),
 *   ],
 * });
 * ```
 */
export class Provisioner {
  /** Uploads one file. Its folder must exist, and the login user must be able to write there. */
  public static file(options: FileProvisionerOptions): FileProvisioner {
    return within("Provisioner.file", () => {
      checkProps("Provisioner.file", "FileProvisionerOptions", options);
      const { source, content, destination } = options;
      const given = exactlyOne(options, ["source", "content"]) === "source" ? Content.file(source!) : content;
      const payload = Content.load(typeof given === "string" ? Content.text(given) : given, "content");
      const target = Text.of(destination, "destination");
      if (/^$|^~|\/$/.test(target.sketch())) {
        refuse(
          `destination ${show(target.sketch())} is empty, starts with "~" or ends in a slash. Write the file's full path.`,
        );
      }
      const data = payload.kind === "bytes" ? { source: payload.asset() } : { content: payload.text.expression };
      return remoteBlock("file", options, () => ({
        ...data,
        destination: target.argument,
      })) as unknown as FileProvisioner;
    });
  }

  /**
   * Runs commands or scripts on the host. Except on Windows, `inline` runs under `set -e` and without input.
   *
   * Its script deletes itself, but other users of the host may be able to read it first. A sensitive value hides the
   * output.
   */
  public static remoteExec(options: RemoteExecOptions): RemoteExecProvisioner {
    return within("Provisioner.remoteExec", () => {
      checkProps("Provisioner.remoteExec", "RemoteExecOptions", options);
      const form = exactlyOne(options, ["inline", "script", "scripts"]);
      return remoteBlock("remote-exec", options, (onUnix) =>
        form === "inline" ? { inline: inlineOf(options.inline!, onUnix(PREAMBLE)) } : scriptsOf(loadScripts(options)),
      ) as unknown as RemoteExecProvisioner;
    });
  }

  /** Runs a command on the machine that runs Terraform. */
  public static localExec(options: LocalExecOptions): LocalExecProvisioner {
    return within("Provisioner.localExec", () => {
      checkProps("Provisioner.localExec", "LocalExecOptions", options);
      const { command, workingDirectory, interpreter, environment, quiet } = options;
      if (Text.of(command, "command").known === "") refuse("command is empty. Give a command.");
      const block = blockOf({
        command: valueOf(command),
        working_dir: workingDirectory === undefined ? undefined : applyTimePath(workingDirectory),
        interpreter: interpreter && valueOf(interpreter, "interpreter"),
        environment: environment && valueOf(environment, "environment"),
        quiet,
      });
      return { type: "local-exec", ...asArguments(block), ...timing(options) } as unknown as LocalExecProvisioner;
    });
  }

  /**
   * An attribute of the resource that the provisioner or connection belongs to.
   *
   * @param path - In Terraform's own names, such as `vms[0].planetary_ip` or `triggers.myKey`.
   */
  public static self(path: string): string {
    if (/^[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*|\[\d+\]|\["[^"\\$%]*"\])*$/.test(path)) return self(path).toString();
    return within("Provisioner.self", () =>
      refuse(`${show(path)} is not an attribute path. Write it like "vms[0].planetary_ip".`),
    );
  }

  private constructor() {}
}

function timing({ when, onFailure }: ProvisionerOptions): Body {
  return { ...(when && { when }), ...(onFailure && { on_failure: onFailure }) };
}

/** The connection may be on the resource, which is not known until the stack resolves the block. */
function remoteBlock(
  type: string,
  options: RemoteProvisionerOptions,
  body: (onUnix: (value: string) => IResolvable) => Body,
): Body {
  const withConnection = (use: (connection: Body | undefined) => unknown): IResolvable =>
    Lazy.anyValue({
      produce: ({ scope }: IResolveContext) => {
        const resources = scope.node.findAll().filter((child) => TerraformResource.isTerraformResource(child));
        const owner = resources.find((resource) =>
          resource.provisioners?.includes(block as unknown as FileProvisioner),
        );
        return within(owner ?? scope, () => use((options.connection ?? owner?.connection) as Body | undefined));
      },
    });
  const onUnix = (value: string): IResolvable =>
    withConnection((connection) => {
      const isWindows =
        connection?.type === "winrm" || (connection?.target_platform ?? connection?.targetPlatform) === "windows";
      return isWindows ? undefined : value;
    });
  const block: Body = {
    type,
    ...body(onUnix),
    ...timing(options),
    ...(options.connection && { connection: options.connection }),
  };
  if (options.when === "destroy") {
    block.when = withConnection((connection) => {
      const { privateKey, password } = sshOptionsOf(connection) ?? {};
      if ([privateKey, password].some(wholeToken)) checkUsableOnDestroy({ privateKey, password });
      return "destroy";
    });
  }
  return block;
}

function inlineOf(inline: readonly string[], preamble: IResolvable): unknown {
  requiredCommandWords(inline, "inline");
  if (wholeToken(inline)) return call("concat", call("compact", [preamble]), inline);
  const lines = inline.map((line) => Text.of(line, "inline").argument);
  if (!inline[0].startsWith("#!")) return [preamble, ...lines];
  // A #! line must stay first, and only a shell can take the preamble.
  return /^#!.*\b(ba|da|a|k|z)?sh\b.*$/.test(inline[0]) ? [lines[0], preamble, ...lines.slice(1)] : lines;
}

function scriptsOf(scripts: Payload[]): Body {
  const [first] = scripts;
  if (scripts.length === 1) {
    return first.kind === "bytes" ? { script: first.asset() } : { inline: [first.text.expression] };
  }
  return {
    scripts: scripts.map((script, i) =>
      script.kind === "bytes"
        ? script.asset()
        : refuse(
            `scripts[${i}] has tokens or is a template, but Terraform takes only files here. Use script, or RemoteCommand.`,
          ),
    ),
  };
}
