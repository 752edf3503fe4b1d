import { sha256 } from "../terraform/ids";

export const WORK_FOLDER = ".cdktf-provision";

/**
 * The built-in client uploads through a door: a link to the inbox, whose name is the cure for a wiped work folder. When
 * that happens, all that Terraform shows is scp's complaint about this path. These names are on users' hosts.
 */
export class Door {
  /** Keeps the door two levels down: an upload just under a missing folder would become a file of that name. */
  public readonly folder: string;
  private readonly name: string;

  /** @param cure - The address of the resource whose replacement makes the work folder again. */
  public constructor(public readonly cure: string) {
    this.folder = `door-${sha256(cure).slice(0, 8)}`;
    this.name = `if scp finds no such folder, run terraform apply -replace=${cure.length < 170 ? cure : "THE_READY_RESOURCE"} to repair`;
  }

  /** Terraform hands a path to scp as it is, quotes included, but to the shell as a word. */
  public get names(): string[] {
    return [this.name, `"${this.name}"`];
  }

  public get inbox(): string {
    return `${WORK_FOLDER}/${this.folder}/"${this.name}"`;
  }
}
