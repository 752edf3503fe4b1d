import { sha256 } from "../terraform/ids";

export const WORK_FOLDER = ".cdktf-provision";

/**
 * The built-in client uploads through a link to the inbox, whose name says how to repair a wiped work folder. When
 * that happens, all that Terraform shows is scp's complaint about this path. These names are on users' hosts.
 */
export class InboxLink {
  /** Keeps the link two levels down: an upload just under a missing folder would become a file of that name. */
  public readonly folder: string;
  private readonly name: string;

  /** @param repairAddress - The address of the resource whose replacement makes the work folder again. */
  public constructor(public readonly repairAddress: string) {
    this.folder = `door-${sha256(repairAddress).slice(0, 8)}`;
    this.name = `if scp finds no such folder, run terraform apply -replace=${repairAddress.length < 170 ? repairAddress : "THE_READY_RESOURCE"} to repair`;
  }

  /** Terraform hands a path to scp as it is, quotes included, but to the shell as a word. */
  public get names(): string[] {
    return [this.name, `"${this.name}"`];
  }

  public get inbox(): string {
    return `${WORK_FOLDER}/${this.folder}/"${this.name}"`;
  }
}
