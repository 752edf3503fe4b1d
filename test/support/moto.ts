import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Lab } from "./lab";
import { freePort } from "./process";
import { Project } from "./project";
import { Sshd } from "./sshd";
import { tool } from "./tools";

export const AWS_NEEDS = ["terraform", "sshd", "moto_server", "the AWS provider"];
/** One of the images that moto comes with. */
export const AMI = "ami-12c6146b";
const REGION = "eu-west-1";

/** moto on loopback, with a subnet whose instances get 127.0.0.4 and up. */
export class Moto {
  static async start(lab: Lab) {
    const port = await freePort();
    const env = { PATH: process.env.PATH, HOME: lab.folder, AWS_EC2_METADATA_DISABLED: "true" };
    await lab.start(tool("moto_server")!, ["-H", "127.0.0.1", "-p", `${port}`], { env }).printed(/Running on/);
    const moto = new Moto(lab, `http://127.0.0.1:${port}`, await lab.newKey(), await freePort());
    const VpcId = await moto.call("CreateVpc", { CidrBlock: "127.0.0.0/16" }, "vpcId");
    moto.subnetId = await moto.call("CreateSubnet", { VpcId, CidrBlock: "127.0.0.0/24" }, "subnetId");
    await moto.call(
      "ImportKeyPair",
      { KeyName: "test", PublicKeyMaterial: btoa(readFileSync(`${moto.key}.pub`, "utf8")) },
      "keyName",
    );
    return moto;
  }

  subnetId = "";

  private constructor(
    private readonly lab: Lab,
    private readonly url: string,
    readonly key: string,
    readonly sshPort: number,
  ) {}

  /** Calls EC2's API, and returns one element of the answer. */
  async call(Action: string, parameters: Record<string, string>, element: string) {
    const response = await fetch(this.url, {
      method: "POST",
      headers: {
        Authorization: `AWS4-HMAC-SHA256 Credential=test/20260101/${REGION}/ec2/aws4_request, SignedHeaders=host, Signature=0`,
      },
      body: new URLSearchParams({ Action, Version: "2016-11-15", ...parameters }),
    });
    const xml = await response.text();
    const value = new RegExp(`<${element}>([^<]*)<`).exec(xml)?.[1];
    if (value === undefined) throw new Error(`No ${element} in the answer to ${Action}:\n${xml}`);
    return value;
  }

  async userDataOf(InstanceId: string) {
    return Buffer.from(
      await this.call("DescribeInstanceAttribute", { InstanceId, Attribute: "userData" }, "value"),
      "base64",
    );
  }

  /** An sshd for each of the first instances that moto will make. */
  async sshds(count: number) {
    const options = { port: this.sshPort, key: this.key, path: tool("consul") ? [dirname(tool("consul")!)] : [] };
    const boxes: Sshd[] = [];
    for (let i = 0; i < count; i++) boxes.push(await Sshd.start(this.lab, { ...options, address: `127.0.0.${4 + i}` }));
    return boxes;
  }

  project(user = "nobody") {
    const project = new UnhashedProject(this.lab);
    Object.assign(project.env, {
      AWS_ENDPOINT_URL: this.url,
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_REGION: REGION,
    });
    project.rewrite = guardLoopback;
    this.lab.write(".ssh/config", "Host * !127.*\nProxyCommand false\n");
    return project.setVariables({
      region: REGION,
      ami: AMI,
      subnet_id: this.subnetId,
      key_name: "test",
      key_path: this.key,
      port: this.sshPort,
      user,
    });
  }
}

/** Without hashes in the lock file, Terraform does not read the whole of the large AWS provider again for each command. */
class UnhashedProject extends Project {
  async init() {
    await super.init();
    const lock = join(this.folder, ".terraform.lock.hcl");
    if (existsSync(lock)) writeFileSync(lock, readFileSync(lock, "utf8").replace(/hashes = \[[^\]]*\]/g, ""));
  }
}

/** moto also invents addresses that are not ours. OpenSSH's configuration refuses those, and so does the `ready` of the built-in client. */
function guardLoopback(json) {
  for (const [name, ready] of Object.entries<{ lifecycle; provisioner }>(json.resource.terraform_data ?? {})) {
    if (!/_ready_[0-9A-F]{8}$/.test(name) || !ready.provisioner[0]["remote-exec"]) continue;
    const address = ready.provisioner[0]["remote-exec"].connection.host.slice(2, -1);
    const condition = `\${can(regex("^(127\\\\.\\\\d+\\\\.\\\\d+\\\\.\\\\d+)?$", try(${address}, "")))}`;
    (ready.lifecycle.precondition ??= []).push({ condition, error_message: "The test's guard: not in 127.0.0.0/8." });
  }
  return json;
}
