import type { Construct } from "constructs";
import type { Cargo, Upload } from "../clients/client";
import { type Entry, forEachItem } from "../content/entry";
import type { Format, Source } from "../content/sources/source";
import { uploadSource } from "../content/sources/upload";
import { warn } from "../errors";
import type { Target } from "../hosts/target";
import { isBuiltIn } from "../provisioners/ssh-options";
import { line } from "../shell/quote";
import type { Member } from "../steps/member";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import { call } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import { Resource } from "../terraform/resource";
import { type Piece, type Text, text } from "../terraform/text";
import { Delivery } from "./delivery";

const MOST_CONNECTIONS_WITHOUT_WARNING = 100;
const connections = new StackFact(() => ({ count: 0 }));

interface UploadsProps {
  readonly target: Target;
  readonly machines: Repetition;
  readonly delivery: Delivery;
  readonly setId: string | Expression;
  readonly dependsOn: () => readonly Dependency[];
  /** The step that sends them with each run, in place of resources of their own. */
  readonly carrier?: Resource;
}

interface Wanted {
  readonly id: string;
  readonly entry?: Entry;
  readonly path: Piece;
  readonly format: Format;
  readonly digest: () => Piece;
  readonly cargo: () => Cargo;
}

/** The resources that put a step's content in the inbox. */
export class Uploads {
  public static of(member: Member, delivery: Delivery): Uploads {
    const { scope, target, machines, record, sequence } = member;
    return new Uploads(scope, {
      ...{ target, machines, delivery, setId: record.name },
      dependsOn: () => member.outerDependencies,
      // A resource that failed on a machine that is down would hold up all the others.
      carrier: sequence?.props.maxUnreachable == null ? undefined : sequence.step.step,
    });
  }

  private readonly ids: Text[] = [];
  private readonly toCarry: (() => Upload)[] = [];

  private constructor(
    private readonly scope: Construct,
    private readonly props: UploadsProps,
  ) {}

  /** Changes whenever something is uploaded again. */
  public get digest(): Text {
    const ids = this.ids.map((id) => id.expression);
    return ids.length ? text`${call("sha256", call("join", "", call("sort", ids)))}` : text``;
  }

  public get carried(): Upload[] {
    return this.toCarry.map((upload) => upload());
  }

  public add({ id, entry, path, format, digest, cargo }: Wanted): Source {
    const { target, machines, delivery, setId, dependsOn, carrier } = this.props;
    if (carrier) {
      const isHere = machines === target.repetition ? undefined : machines.includesThisMachine;
      this.toCarry.push(() => ({ name: text`${setId}-${digest()}`, cargo: cargo(), isHere }));
      return uploadSource(format, digest, () => carrier.instanceAddress);
    }
    const isPerFile = delivery === Delivery.PER_FILE;
    const resource = new Resource(this.scope, id, {
      type: isPerFile ? "null_resource" : "terraform_data",
      repetition: entry?.items ? machines.times(entry.items) : machines,
      dependsOn: () => [target.ready.done, ...dependsOn()],
      body: () => {
        const triggers = { path: text`${path}`, digest: text`${digest()}`, machine: target.ready.id, set: setId };
        return {
          [isPerFile ? "triggers" : "triggers_replace"]: triggers,
          provisioner: target.client.upload(text`${setId}-${digest()}`, cargo(), this.scope.node.path),
        };
      },
    });
    const uploadId = line(resource.get("id"));
    this.ids.push(entry ? forEachItem(entry, uploadId) : uploadId);
    if (isPerFile && isBuiltIn(target.ssh)) this.countConnection();
    return uploadSource(format, digest, () => resource.instanceAddress);
  }

  private countConnection(): void {
    if (++connections.of(this.scope).count <= MOST_CONNECTIONS_WITHOUT_WARNING) return;
    warn(
      this.scope,
      `The stack uploads more than ${MOST_CONNECTIONS_WITHOUT_WARNING} files one by one, and Terraform keeps each connection ` +
        "open until the apply ends. Use delivery: Delivery.BUNDLE, or SshClient.OPENSSH.",
    );
  }
}
