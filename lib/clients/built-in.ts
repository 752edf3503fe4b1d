import { sshBlock, storedSshBlock } from "../provisioners/ssh-block";
import { script as runtime } from "../shell/scripts";
import { call, self } from "../terraform/functions";
import type { Body } from "../terraform/resource";
import { type Text, text } from "../terraform/text";
import type { Cargo, Client, Route, DestroyOptions, Script } from "./client";
import { WORK_FOLDER } from "./inbox-link";
import { witness } from "./openssh";

const PUBLIC_PATH = text`./${WORK_FOLDER}-${self("id")}.sh`;
// Not through the link: Terraform quotes a script's path whenever the script fails, for whatever reason.
const PRIVATE_PATH = text`${WORK_FOLDER}/inbox/${self("id")}.sh`;

/** Terraform's own SSH, through `remote-exec` and `file`. */
export class BuiltInClient implements Client {
  public constructor(private readonly to: Route) {}

  public run(script: Script): Body[] {
    const { isHeld, commands } = script;
    if (isHeld) script = { ...script, commands: text`[ ${call("tostring", isHeld)} = false ] || exit 0\n${commands}` };
    return [remoteExec(script, sshBlock(this.to.addressToDial, this.to.ssh))];
  }

  public upload(name: Text, cargo: Cargo): Body[] {
    const data = "file" in cargo ? { source: cargo.file } : { content: cargo.text };
    const destination = text`${this.to.inboxLink().inbox}/${name}`;
    return [{ file: { ...data, destination, connection: sshBlock(this.to.addressToDial, this.to.ssh) } }];
  }

  public onDestroy(script: Script, { ifAnswering }: DestroyOptions): { stored: Body; provisioners: Body[] } {
    const { stored, block } = storedSshBlock(this.to.address, this.to.ssh);
    if (!ifAnswering) return { stored, provisioners: [remoteExec(script, block, "destroy")] };
    // To Terraform, a machine that does not answer is a failure like any other.
    const attempt = remoteExec(
      { ...script, onFailure: "continue" },
      { ...block, timeout: ifAnswering.timeout },
      "destroy",
    );
    return { stored, provisioners: [attempt, witness(ifAnswering.proof, ifAnswering.resource)] };
  }
}

function remoteExec({ uses, commands, isPublic, onFailure }: Script, connection: Body, when?: "destroy"): Body {
  // When the connection drops, the outer shell dies of the hangup, the kernel passes that on to the running command, and
  // the subshell is left to clean up.
  const whole = text`#!/bin/sh\n${runtime("client/built-in.sh", ...uses)}\n(\n${commands})\nclose_session $?\n`;
  return {
    "remote-exec": {
      // A secret would hide all the output. It is safe to unmark: the script is never shown, and deletes itself first.
      inline: [call("nonsensitive", whole.fromAsset.expression)],
      connection: { ...connection, script_path: isPublic ? PUBLIC_PATH : PRIVATE_PATH },
      on_failure: onFailure,
      when,
    },
  };
}
