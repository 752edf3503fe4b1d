import { checkUsableOnDestroy } from "../provisioners/ssh-block";
import { word } from "../shell/quote";
import { script as runtime } from "../shell/scripts";
import { Expression } from "../terraform/expression";
import { after, call, computedOnlyIf, conditional, numbered, operator, self } from "../terraform/functions";
import type { Refusal } from "../terraform/refusals";
import { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import type { Cargo, Client, Route, DestroyOptions, Script, Upload } from "./client";
import { assignmentsOf, machineOf, mapOf, openSettings, secretSettings } from "./openssh-settings";
import { compressedVariables, printingCommand, withText } from "./carried-text";

/** A fleet's machines, to be given their turns by `runtime/client/turns.sh`. */
export interface Turns {
  readonly machines: Repetition;
  /** Without it, one machine goes first, and then a quarter of the fleet at a time. */
  readonly batchSize?: Text;
  /** Whether the new machines are one batch. Without it, those that the stack has just made are. */
  readonly startTogether?: boolean;
  /** Steps that name the same fleet do not take turns at the same time. */
  readonly fleet: string;
  /** How many machines may be passed over. */
  readonly mostSilent?: Text;
  /** One of `UndoScope`. */
  readonly undoScope?: Text;
  /** The variables of each command that runs once. */
  readonly keys: readonly Text[];
  /** What the output calls this machine. */
  readonly name: Piece;
  /** The id of its `ready`. */
  readonly ready: Expression;
  readonly isHeld?: Expression;
  /** Whether this apply has sent this machine its work. */
  readonly isFresh: Expression;
  /** Whether a machine that has no trace of the work may never have got it. */
  readonly mayHaveMissed: Expression | true;
  /** What sends it otherwise. */
  readonly work?: Script;
  /** The resource whose replacement sends it too. */
  readonly address: Text;
  /** Shell for this machine, which comes before either script. */
  readonly prelude: Text;
  /** Each runs the command in `$order`. */
  readonly question: Script;
  readonly script: Script;
}

/** The user's own `ssh`, through `local-exec`. It can also hand something back, which the built-in client cannot. */
export class OpenSshClient implements Client {
  private readonly settings: Body;
  private readonly shared: Expression;
  private readonly secrets?: Text;

  public constructor(private readonly to: Route) {
    this.settings = openSettings(to.address, to.identity, to.ssh);
    this.shared = to.share(machineOf(mapOf(this.settings)));
    const secrets = secretSettings(to.ssh);
    this.secrets = Object.keys(secrets).length ? assignmentsOf(mapOf(secrets)) : undefined;
  }

  /** @param replies - A local file that takes the script's replies, if it succeeds. */
  public run(script: Script, replies?: Text): Body[] {
    const subject = script.subject ?? script.construct;
    const common = {
      ...(script.mayPassOver && { CDKTF_SSH_MAY_PASS_OVER: "yes" }),
      ...(script.isHeld && { CDKTF_SSH_IS_HELD: call("tostring", script.isHeld) }),
      ...constructVariable(script),
    };
    const variables = {
      CDKTF_SSH: this.machine,
      ...common,
      ...(replies && { CDKTF_SSH_REPLIES: replies.expression }),
      ...(script.isHeld &&
        script.whileHeld && { CDKTF_SSH_WHILE_HELD: call("nonsensitive", script.whileHeld.expression) }),
      ...(script.finisher && { CDKTF_SSH_FINISHER: script.finisher }),
      ...fleetVariable(script),
    };
    const step = localExec(script.fleet ? "turn" : "step", withText(variables, framed(script), subject));
    const uploads = (script.uploads ?? []).map((upload) => this.sending(upload, script.construct, common));
    return [...this.login(common), ...uploads, step].map((each) =>
      provisioner({ ...each, on_failure: script.onFailure }),
    );
  }

  public upload(name: Text, cargo: Cargo, construct: string): Body[] {
    return [...this.login(), this.sending({ name, cargo }, construct)].map(provisioner);
  }

  public onDestroy(script: Script, { turns, ifAnswering }: DestroyOptions): { stored: Body; provisioners: Body[] } {
    checkUsableOnDestroy(this.to.ssh);
    const variables = turns && {
      CDKTF_SSH_FLEET: turns.fleet,
      CDKTF_SSH_BATCH_SIZE: String(turns.batchSize),
      CDKTF_SSH_STOP: script.onFailure === "continue" ? "" : turns.step,
    };
    const step = ifAnswering
      ? onDestroy("orphans", script, { CDKTF_SSH_RESOURCE: word(ifAnswering.resource).expression }, ifAnswering.timeout)
      : onDestroy("command", script, variables ?? {});
    return { stored: this.settings, provisioners: [provisioner({ ...step, on_failure: script.onFailure })] };
  }

  /**
   * Provisioners that run a script only if their resource replaces one that had the same `machine`.
   *
   * @param machine - Made of `self` alone.
   * @param generation - Stays the same when a failed replacement is tried again.
   */
  public ifReturning(machine: Expression, generation: Expression, script: Script): Body[] {
    const program = "client/returning.sh";
    const note = { CDKTF_SSH_NOTE: call("nonsensitive", call("sha256", machine)) };
    const known = { ...note, CDKTF_SSH_GENERATION: generation };
    const greeting = withText({ ...known, CDKTF_SSH: this.machine }, framed(script));
    return [
      { ...localExec("leave", note, program), when: "destroy", on_failure: "continue" },
      // The note must be kept even if the login fails.
      ...(this.secrets ? [localExec("arrive", known, program), ...this.login()] : []),
      localExec("greet", greeting, program),
    ].map(provisioner);
  }

  /** Provisioners for one resource that runs a script on all the machines, a few at a time. */
  public takeTurns(given: Turns): Body[] {
    const { machines, batchSize, startTogether, fleet, mostSilent, undoScope, keys, prelude, script } = given;
    const flag = (value: Expression | boolean): Piece =>
      value instanceof Expression ? call("tostring", value) : `${value}`;
    const variables = (more: Piece): Expression => {
      const machine = text`${this.machine} ssh_name=${word(given.name)} ssh_is_held=${flag(given.isHeld ?? false)} ${more}`;
      return numbered("CDKTF_SSH_MACHINE_", machines.list(machine.expression));
    };
    const about = text`ssh_is_fresh=${flag(given.isFresh)} ssh_may_have_missed=${flag(given.mayHaveMissed)} ssh_address=${word(given.address)}`;
    const ready = keys.length ? text` ssh_ready=${given.ready}` : "";
    const open = variables(text`ssh_prelude=${call("nonsensitive", word(prelude).expression)} ${about}${ready}`);
    const most = mostSilent ? { CDKTF_SSH_MAY_PASS_OVER: mostSilent.expression } : {};
    const fixed = {
      CDKTF_SSH_BATCH_SIZE: batchSize?.expression ?? "-",
      CDKTF_SSH_START_TOGETHER: String(startTogether ?? "-"),
      CDKTF_SSH_FLEET: fleet,
      CDKTF_SSH_READY: this.to.inboxLink().repairAddress,
      CDKTF_SSH_QUESTION: printingCommand(framed(given.question)),
      ...(undoScope && { CDKTF_SSH_UNDO_SCOPE: undoScope.expression }),
      ...Object.fromEntries(keys.map((key, i) => [`CDKTF_SSH_ONCE_${i}`, key.expression])),
      ...most,
      ...constructVariable(script),
    };
    const all = call("merge", fixed, open, given.work ? workVariables(given, given.work) : {});
    const turns = localExec("turns", withText(all, framed(script)), "client/turns.sh");
    const login = this.secrets && localExec("login", call("merge", most, variables(this.secrets)), "client/turns.sh");
    return [...(login ? [login] : []), turns].map(provisioner);
  }

  /**
   * The `program` of an external data source, which answers with a script's replies. It is kept in the state.
   *
   * @param parts - A list of commands that print the middle of the script, each at most 100 kB, or "". With none, nothing logs in.
   */
  public question(opening: Script, parts: Expression, closing: Text): Expression {
    const around = [text`${frameOpening(opening)}${opening.commands}`, text`${closing}${FRAME_CLOSING}`];
    const fixed = ["sh", runtime("client/ask.sh").path, "ask", this.shared, ...around.map(printingCommand)];
    return call("concat", fixed, call("compact", parts));
  }

  private get machine(): Expression {
    const { address, addressToDial, isJustMade } = this.to;
    const settings = addressToDial === address ? this.shared : after(addressToDial, this.shared);
    return isJustMade ? text`${settings} ssh_is_just_made=${call("tostring", isJustMade)}`.expression : settings;
  }

  private sending({ name, cargo, isHere }: Upload, construct?: string, more: Body = {}): Body {
    const variables = {
      CDKTF_SSH: this.machine,
      CDKTF_SSH_NAME: isHere ? conditional(isHere, name.expression, "") : name.expression,
      CDKTF_SSH_READY: this.to.inboxLink().repairAddress,
      ...more,
    };
    const environment =
      "file" in cargo
        ? { ...variables, CDKTF_SSH_FILE: cargo.file }
        : withText(variables, text`${cargo.text}`, construct);
    return localExec("upload", environment);
  }

  /** A secret hides a provisioner's output, and an ephemeral one cannot be unmarked. So it gets one of its own. */
  private login(more: Body = {}): Body[] {
    return this.secrets ? [localExec("login", { CDKTF_SSH: text`${this.machine} ${this.secrets}`, ...more })] : [];
  }
}

/** A destroy-time provisioner that fails if `proof` does, or the login is refused. On Windows, or without `ssh`, it does nothing. */
export function witness(proof: Script, resource: Text): Body {
  const step = onDestroy("witness", proof, { CDKTF_SSH_RESOURCE: word(resource).expression }, "1s");
  return provisioner({ ...step, interpreter: conditional(isWindows(), ["cmd", "/C", "rem"], step.interpreter) });
}

/** A destroy-time provisioner: see `runtime/client/once-note.sh`. Without its note, an apply may have to ask. */
export function localNote(action: "leave" | "forget", name: Expression): Body {
  const step = localExec(action, { CDKTF_SSH_NOTE: name }, "client/once-note.sh");
  return provisioner({ ...step, when: "destroy", on_failure: "continue" });
}

/** `local-exec` would say only that it finds no `sh`. */
export function refusalOnWindows(subject: string): Refusal {
  const message = text`${subject}: Terraform runs on Windows, where OpenSSH cannot share a connection. Run it in WSL, or give ssh.client: SshClient.BUILT_IN. That client verifies no host without hostKey, forwards your agent, gives a fleet no turns, and confirms no login.`;
  return { machines: Repetition.ONCE, isRefused: isWindows(), message };
}

function isWindows(): Expression {
  return call("can", call("regex", "^([A-Za-z]:|//)", call("abspath", ".")));
}

/** What `send_work` in `runtime/client/turns.sh` runs for each machine that is not fresh. */
function workVariables({ machines, isFresh, name: key }: Turns, work: Script): Expression {
  const printing = (content: Text): Text => text`print_work() {\n${printingCommand(content)}\n}\n`;
  const uploads = (work.uploads ?? []).map(({ name, cargo, isHere }) => {
    const upload = text`upload ${word(isHere ? conditional(isHere, name.expression, "") : name)}`;
    return "file" in cargo ? text`${upload} ${word(cargo.file)}\n` : text`${printing(text`${cargo.text}`)}${upload}\n`;
  });
  const sending = text`printing=print_work\n${Text.join(uploads)}${printing(framed(work))}run_script send_text\n`;
  const commands = text`if [ "$ssh_name" = ${word(key)} ]; then\n${sending}exit\nfi\n`;
  return compressedVariables(machines.list(computedOnlyIf(operator(isFresh, "==", false), commands.expression)));
}

/** See `runtime/client/on-destroy.sh`. */
function onDestroy(command: string, script: Script, variables: Body, timeout?: string): Body {
  const machine = text`${machineOf(self("input.ssh"))}${timeout ? ` ssh_timeout=${timeout}` : ""}`;
  const environment = withText(
    { ...variables, ...fleetVariable(script), CDKTF_SSH: machine.expression },
    framed(script),
  );
  return { ...localExec(command, environment, "client/on-destroy.sh"), when: "destroy" };
}

function constructVariable({ construct }: Script): Body {
  return construct ? { CDKTF_SSH_CONSTRUCT: Text.of(construct, "id").expression } : {};
}

function fleetVariable({ fleet }: Script): Body {
  return fleet ? { CDKTF_SSH_FLEET: fleet } : {};
}

// In braces, so that no part of a script that was cut short can run.
const FRAME_CLOSING = ")\nclose_session $?\n}\n";

function frameOpening({ uses, isInert }: Script): Text {
  return text`{\n${runtime("client/session.sh", ...uses)}\n${isInert ? "" : "watch_groups\n"}set +e\n(\nset -e\n`;
}

function framed(script: Script): Text {
  return text`${frameOpening(script)}${script.commands}${FRAME_CLOSING}`;
}

function localExec(command: string, environment: unknown, program: `${string}.sh` = "client/openssh.sh"): Body {
  return { command, interpreter: ["sh", runtime(program).path], environment, quiet: true };
}

function provisioner(block: Body): Body {
  return { "local-exec": block };
}
