import type { Construct } from "constructs";
import { hostPath } from "../content/host-path";
import { refuse, show, within } from "../errors";
import { checkDuration } from "../provisioners/ssh-checks";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import type { StepOptions } from "../steps/step-options";
import { known, knownOf } from "./claims";
import { checkName, checkNames } from "./names";
import { systemMember } from "./system-step";

/** A disk of a host, and where it is mounted. */
export interface RemoteMountProps extends StepOptions {
  /**
   * A block device, such as `/dev/vdb` or `/dev/disk/by-id/...`; or `UUID=`, `LABEL=`, `PARTUUID=` or `PARTLABEL=` and a value.
   *
   * Prefer `/dev/disk/by-id`, since a name such as `/dev/vdb` can lead to another disk after a boot. For that reason
   * the step looks first for the UUID that it has mounted, until you change this prop.
   *
   * A device is refused if it has a partition table or no file system. Except for btrfs, so is one that is mounted
   * elsewhere or shares its UUID. A new device or `path` unmounts the old one, which fails while that is in use. No
   * files are copied.
   */
  readonly device: string;

  /**
   * The mount point. It is made if it is missing, and must otherwise be empty.
   *
   * It may not go through a link, have another disk mounted, or lie below a folder that a user other than root can
   * change. A line that `/etc/fstab` has for it is replaced.
   */
  readonly path: string;

  /**
   * The type of file system, such as `ext4`. A device that holds another is refused.
   *
   * @default - the one on the device
   */
  readonly type?: string;

  /**
   * Whether a blank device gets a file system of that `type`. A device that has anything on it is never formatted.
   *
   * A device is blank if it has no signature and no partition table, and its first 256 MiB and last 4 MiB are zeros.
   * The new file system gets its SELinux label from `restorecon`.
   *
   * @default false
   */
  readonly format?: boolean;

  /**
   * The serial of a disk that you know to be new, such as the id of an EBS volume. `format` then takes that disk for blank,
   * once, though it does not read as zeros, as an encrypted one may not. One with a file system is still left alone.
   *
   * @default - only a device of zeros is blank
   */
  readonly blankSerial?: string;

  /**
   * Options of the mount, such as `noatime`. `nofail` is always added, and the bare mount point is made immutable.
   *
   * Unless you give `_netdev`, systemd is also told to wait for the disk before it starts services, for up to 90
   * seconds. New options are applied by a remount, and the output names one that holds until the next mount. On the
   * live mount, only `ro`, `nosuid`, `nodev`, `noexec` and `noatime` are compared.
   *
   * @default - none
   */
  readonly options?: readonly string[];

  /**
   * How long to wait for the device to appear.
   *
   * @default "1m"
   */
  readonly deviceTimeout?: string;
}

/** These would not mount a device at boot, or imply other options. `runtime/kinds/system/mount.sh` has the same, for tokens. */
const UNFIT = /^(noauto|x-systemd\.automount|r?bind|move|remount|users?|owner|group)$/;

/**
 * A disk, mounted now and after each boot.
 *
 * @example
 * ```ts
 * new RemoteMount(stack, "data", { host, sudo: true, device: "/dev/vdb", path: "/data", type: "ext4", format: true });
 * ```
 */
export class RemoteMount extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteMountProps) {
    super(scope, id, "RemoteMountProps", props);
    const { device, type, format, options, deviceTimeout } = props;
    this.member = within(this, () => {
      const path = hostPath(props.path, "folder").withTokens;
      checkName("path", path, /^[^\\\p{Cc}]+$/u, '"/data"');
      if (known(device ?? "") !== undefined) {
        checkName("device", device, /^(\/dev\/|(PART)?(UUID|LABEL)=)[^\p{Cc}]+$/u, '"/dev/vdb" or "LABEL=data"');
      }
      if (type != null) checkName("type", type, /^[a-z0-9]+$/, '"ext4"');
      if (format && type == null) refuse('format needs a type, such as "ext4".');
      if (props.blankSerial != null && !format) refuse("blankSerial is for format. Give that too.");
      checkNames("options", options, /^[^\s,\\]+$/, '"noatime", one to an element');
      checkDuration("deviceTimeout", deviceTimeout);
      const unfit = knownOf(options).find((option) => UNFIT.test(option ?? ""));
      if (unfit) refuse(`the option ${show(unfit)} is not for a device that is mounted at boot. Leave it out.`);
      const wanted = [known(device), ...knownOf(options)];
      return systemMember(this, props, {
        script: "mount.sh",
        needs: ["a boot that mounts fstab"],
        // A set may be editing /etc/fstab.
        lock: "files",
        touches: ["mount", path],
        settings: { device, path, type, format: Boolean(format), options, device_timeout: deviceTimeout ?? "1m" },
        optionalSettings: { blank_serial: props.blankSerial },
        claims: [
          ["mount", known(path)?.replaceAll(" ", "\\040"), wanted.includes(undefined) ? undefined : wanted.join(",")],
        ],
        disputes: { mount: "the device or the options at" },
      });
    });
  }
}
