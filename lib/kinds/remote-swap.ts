import { Token } from "cdktf";
import type { Construct } from "constructs";
import { Content, refuse, RemoteKind, type StepOptions } from "../public";

/** A swap file. */
export interface RemoteSwapProps extends StepOptions {
  /** Its size in MiB. */
  readonly sizeMb: number;

  /**
   * Where it is, in a folder that only root can change.
   *
   * @default "/swapfile"
   */
  readonly path?: string;
}

/**
 * A swap file, in use now and after each boot.
 *
 * @example
 * ```ts
 * new RemoteSwap(stack, "swap", { host, sudo: true, sizeMb: 2048 });
 * ```
 */
export class RemoteSwap extends RemoteKind {
  public constructor(scope: Construct, id: string, props: RemoteSwapProps) {
    super(scope, id, props, {
      script: Content.file(`${__dirname}/../../runtime/kinds/scripted/swap.sh`),
      revision: "1",
      // A set may be editing /etc/fstab.
      lock: "files",
      props: { sizeMb: "number", path: "string" },
      inputs: () => {
        const { sizeMb, path = "/swapfile" } = props;
        if (!Token.isUnresolved(sizeMb) && !(Number.isInteger(sizeMb) && sizeMb >= 1 && sizeMb < 1e7)) {
          refuse(`sizeMb is ${sizeMb ?? "missing"}. Give a whole number of MiB, such as 2048.`);
        }
        if (!Token.isUnresolved(path) && !/^(\/(?!\.\.?(\/|$))[\w.+-]+)+$/.test(path)) {
          refuse(
            `path is ${JSON.stringify(path)}. Give an absolute path of letters, digits and ._+-, such as "/swapfile".`,
          );
        }
        return { subject: `the swap file ${path}`, settings: { FILE: path, SIZE_MB: sizeMb } };
      },
    });
  }
}
