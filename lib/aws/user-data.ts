import type { Instance } from "@cdktf/provider-aws/lib/instance";
import { Lazy } from "cdktf";
import type { IConstruct } from "constructs";
import { base64Fits, type CloudInit } from "../cloud-init/cloud-init";
import { refuse, within } from "../errors";
import { call, lazily } from "../terraform/functions";
import { addPrecondition } from "../terraform/meta-arguments";
import { Text, text } from "../terraform/text";

const LIMIT = 16_384;

export function setCloudInit(host: IConstruct, instance: Instance, cloudInit: CloudInit): void {
  if (typeof cloudInit?.encode !== "function") refuse("cloudInit is not a CloudInit. For a script, use userData.");
  if ((instance.userDataInput ?? instance.userDataBase64Input) !== undefined) {
    refuse("cloudInit and userData are both given. Move the script into cloudInit's commands.");
  }
  const encoded = (): Text => within(host, () => cloudInit.encode(LIMIT));
  // Now, for an error at the user's own line; and again at synth, for files that were added since.
  encoded();
  instance.userDataBase64 = Lazy.stringValue({ produce: () => encoded().argument });
  instance.userDataReplaceOnChange = instance.userDataReplaceOnChangeInput ?? true;
  checkWhenKnown(host, instance, () => {
    const base64 = encoded();
    return base64.known === undefined ? base64 : text``;
  });

  const ignored = instance.lifecycle?.ignoreChanges;
  if (Array.isArray(ignored) && ignored.includes("user_data")) {
    instance.lifecycle = { ...instance.lifecycle, ignoreChanges: [...ignored, "user_data_base64"] };
  }
}

/** The provider finds too much user data only during the apply, or in base64 not at all. */
export function checkUserData(host: IConstruct, instance: Instance, userData?: string, userDataBase64?: string): void {
  if (userData === undefined && userDataBase64 === undefined) return;
  const base64 =
    userData === undefined ? Text.of(userDataBase64, "userDataBase64") : Text.of(userData, "userData").base64;
  if (base64.known === undefined) return checkWhenKnown(host, instance, () => base64);
  const size = Buffer.byteLength(base64.known, "base64");
  if (size > LIMIT) {
    refuse(`the user data has ${size} bytes, and the limit is ${LIMIT}. Use cloudInit, which is gzipped.`);
  }
}

function checkWhenKnown(host: IConstruct, instance: Instance, base64: () => Text): void {
  const fits = call(
    "nonsensitive",
    base64Fits(
      lazily(() => base64().expression),
      LIMIT,
    ),
  );
  addPrecondition(
    instance,
    fits,
    text`${host.node.path}: the user data is over EC2's ${`${LIMIT}`} bytes. Send large files with RemoteFiles.`,
  );
}
