import { Eip } from "@cdktf/provider-aws/lib/eip";
import { EipAssociation } from "@cdktf/provider-aws/lib/eip-association";
import { Instance, type InstanceConfig } from "@cdktf/provider-aws/lib/instance";
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { CloudInit } from "../cloud-init/cloud-init";
import { refuse, within } from "../errors";
import { BaseHost } from "../hosts/base-host";
import type { HostOptions } from "../hosts/host-options";
import { checkProps } from "../props/check";
import { checkSshOf } from "../provisioners/ssh-checks";
import type { SshOptions } from "../provisioners/ssh-options";
import { finishHost } from "../runs/finish-host";
import { awaitable } from "../terraform/cross-stack";
import type { Dependency } from "../terraform/dependencies";
import { call, element } from "../terraform/functions";
import { validlyNamed } from "../terraform/ids";
import { applyMetaArguments, attributeOf, literally, type MetaArguments } from "../terraform/meta-arguments";
import { Repetition } from "../terraform/repetition";
import { AwsAddress, WHY_EMPTY } from "./aws-address";
import { checkUserData, setCloudInit } from "./user-data";

const NAMING = { renames: { fetchPasswordData: "get_password_data" }, maps: ["tags", "tags_all", "volume_tags"] };

/** What `AwsHost` adds to an instance. */
export interface AwsHostOptions extends HostOptions {
  /**
   * How to log in. The user depends on the AMI, such as `ec2-user` or `ubuntu`.
   *
   * @default - the host takes no remote steps
   */
  readonly ssh?: SshOptions & { readonly user: string };

  /**
   * Which address to connect to.
   *
   * @default - the Elastic IP if one is given, or else the public IP
   */
  readonly address?: AwsAddress;

  /**
   * An Elastic IP to associate with the instance. For a fleet, repeat it as the host is.
   *
   * @default - one for each machine if `address` is `AwsAddress.ELASTIC_IP`, or else none
   */
  readonly elasticIp?: Eip;

  /**
   * The user data, gzipped if that is needed to fit. A change replaces the instance, unless `userDataReplaceOnChange` is
   * false.
   *
   * @default - none
   */
  readonly cloudInit?: CloudInit;
}

/** Every prop of an `Instance`, in which text is literal, and the host's own options. */
export interface AwsHostProps extends AwsHostOptions, MetaArguments, Omit<InstanceConfig, keyof MetaArguments> {
  /**
   * An instance to adopt, at its own address and with its own settings. Only `AwsHostOptions` can go with it.
   *
   * @default - a new instance, which requires IMDSv2 unless `metadataOptions` says otherwise
   */
  readonly instance?: Instance;
}

/**
 * An `aws_instance`, or a fleet of them, as a host. From `cdktf-provision/aws`.
 *
 * In `lifecycle`, `ignoreChanges` takes the names of props, and `replaceTriggeredBy` resources. The identity is the
 * instance id, so a new address alone runs nothing. An empty address fails only a step that has to run, so a stopped
 * instance does not fail a plan. With an Elastic IP, the public address and DNS name are those of the Elastic IP.
 *
 * @example
 * ```ts
 * new AwsHost(stack, "web", { ami, instanceType: "t3.micro", keyName: "deploy", ssh: { user: "ubuntu" } });
 * ```
 */
export class AwsHost extends BaseHost implements ITerraformDependable {
  /** The resource. On a fleet its own getters are invalid references: use `attribute`. */
  public readonly instance: Instance;
  /** The Elastic IP, if there is one. */
  public readonly elasticIp?: Eip;
  public readonly address: string;
  public readonly identity: string;
  public readonly ssh?: SshOptions;
  /** What must exist before anyone logs in. */
  public readonly dependsOn: readonly Dependency[] = [];
  /** Whether steps wait for cloud-init. */
  public readonly waitForCloudInit: boolean;
  /** Why the address might be empty. */
  public readonly emptyAddressHint: string;
  /** The machines that an apply makes take their first turn together. */
  public readonly makesMachines = true;

  public constructor(scope: Construct, id: string, props: AwsHostProps) {
    super(scope, id, props.instance ?? props);
    checkProps(this, "AwsHostProps", props);
    const {
      ssh,
      address: chosen,
      elasticIp,
      cloudInit,
      waitForCloudInit = true,
      removeOrphans,
      preview,
      instance,
      ...config
    } = props;
    const kind = chosen ?? (elasticIp ? AwsAddress.ELASTIC_IP : AwsAddress.PUBLIC_IP);
    this.instance = within(this, () => {
      if (ssh && !ssh.user) refuse('ssh.user is missing. It depends on the AMI: "ec2-user", "ubuntu", "admin"...');
      if (ssh) checkSshOf(this, ssh);
      const extra = Object.entries(config).find(([, value]) => value !== undefined);
      if (instance && extra) refuse(`${extra[0]} cannot go with instance. Set it on the Instance itself.`);
      const resource = instance ?? this.newInstance(config);
      if (cloudInit) setCloudInit(this, resource, cloudInit);
      return resource;
    });
    this.node.defaultChild = this.instance;
    if (elasticIp ?? kind === AwsAddress.ELASTIC_IP) {
      const eip = (this.elasticIp =
        elasticIp ?? validlyNamed(new Eip(this, "ip", { ...this.placement, domain: "vpc" })));
      this.dependsOn = [within(this, () => this.associate(eip))];
    }
    this.ssh = ssh;
    this.identity = this.id;
    this.address = this.addressOf(kind);
    this.waitForCloudInit = waitForCloudInit;
    this.emptyAddressHint = WHY_EMPTY[kind];
    finishHost(this, { removeOrphans, preview });
  }

  /** This machine's instance id. */
  public get id(): string {
    return this.attribute("id");
  }

  /** This machine's address in the VPC. For all of them, write `host.listOf(host.privateIp)`. */
  public get privateIp(): string {
    return this.attribute("private_ip");
  }

  /** Lets any resource name the instance in `dependsOn`. */
  public get fqn(): string {
    return awaitable(this.instance, this.instance.fqn);
  }

  /** An attribute of this machine's instance, by its name in Terraform, such as `availability_zone`. */
  public attribute(name: string): string {
    return attributeOf(this.instance, this.repetition, name).toString();
  }

  private newInstance(props: Omit<AwsHostProps, keyof AwsHostOptions | "instance">): Instance {
    const { count, forEach, provider, dependsOn, lifecycle, provisioners, connection, ...config } = props;
    const hasUserData = (config.userData ?? config.userDataBase64) !== undefined;
    // CDKTF leaves "Default" out of addresses, so the instance is named after the host.
    const instance = new Instance(this, "Default", {
      ...literally(config),
      userDataReplaceOnChange: config.userDataReplaceOnChange ?? (hasUserData || undefined),
      metadataOptions: { ...config.metadataOptions, httpTokens: config.metadataOptions?.httpTokens ?? "required" },
    });
    const meta = { count, forEach, provider, dependsOn, lifecycle, provisioners, connection };
    applyMetaArguments(validlyNamed(instance), meta, NAMING);
    checkUserData(this, instance, config.userData, config.userDataBase64);
    return instance;
  }

  /** What puts another resource beside each instance. */
  private get placement(): Pick<InstanceConfig, "count" | "forEach" | "provider" | "region"> {
    return {
      count: this.count,
      forEach: this.forEach,
      provider: this.instance.provider,
      region: this.instance.regionInput,
    };
  }

  private associate(eip: Eip): EipAssociation {
    if (Repetition.of(eip).variable !== this.repetition.variable) {
      refuse("elasticIp is not repeated as the host is. Give both the same count or forEach.");
    }
    const allocationId = attributeOf(eip, this.repetition, "allocation_id").toString();
    return validlyNamed(
      new EipAssociation(this, "association", { ...this.placement, allocationId, instanceId: this.id }),
    );
  }

  private addressOf(kind: AwsAddress): string {
    // Associating an Elastic IP releases the public address and the name that the instance started with.
    if (this.elasticIp && [AwsAddress.ELASTIC_IP, AwsAddress.PUBLIC_IP, AwsAddress.PUBLIC_DNS].includes(kind)) {
      const name = kind === AwsAddress.PUBLIC_DNS ? "public_dns" : "public_ip";
      return attributeOf(this.elasticIp, this.repetition, name).toString();
    }
    if (kind !== AwsAddress.IPV6) return this.attribute(kind.replace("-", "_"));
    return call("try", element(this.attribute("ipv6_addresses"), 0), "").toString();
  }
}
