import { TerraformStack } from "cdktf";
import { Construct, type IConstruct } from "constructs";
import { LocalCommand } from "../commands/local-command";
import { RemoteResource } from "../commands/remote-resource";
import { RemoteValue } from "../commands/remote-value";
import { refuse, show, within } from "../errors";
import { RemoteFiles } from "../files/remote-files";
import type { Host } from "../hosts/host";
import { givenProps, inOrderWritten } from "../props/construct";
import { RemoteSequence } from "../runs/remote-sequence";
import { withSequenceDefaults } from "../runs/sequence";
import { RemoteStep } from "../steps/remote-step";
import { commandsOf } from "../steps/summary";
import { RemoteFacts } from "../system/remote-facts";
import { shownText } from "../terraform/shown";
import { type InspectedFile, PlainData } from "./plain-data";

/** A step as plain data. A token shows as its expression, such as `${var.port}`. */
export interface InspectedStep {
  /** Its path in the app, such as `web/pages`. */
  readonly path: string;

  /** The name of its class, such as `RemoteFiles`, or of your own. */
  readonly kind: string;

  /**
   * The path of the sequence that it is a member of.
   *
   * @default - it is in none
   */
  readonly sequence?: string;

  /** What it was given, but for what is in `files`. A construct shows as its path, and a `Content` as an `InspectedContent`. */
  readonly props: Readonly<Record<string, unknown>>;

  /** Each command of yours that it may run, and the text of each script. `props` says which is which. */
  readonly commands: readonly string[];

  /** A set's entries by their paths on the host, with all that a local folder holds; or the `files` of a `RemoteResource`. */
  readonly files: Readonly<Record<string, InspectedFile>>;
}

const KINDS = [RemoteStep, RemoteSequence, RemoteValue, RemoteFacts, LocalCommand];
const ENTRY_PROPS = ["files", "directories", "links", "absent", "edits", "permissions"];

/**
 * The steps and sequences in a construct, in the order written. It needs no synth and no Terraform. The result holds nothing
 * of the library's scripts or of the checkout's place, so it suits a snapshot. From `cdktf-provision/testing`.
 *
 * A token of the library's shows by name, as `${machines/facts.distribution}`. A literal secret in a prop is shown.
 *
 * @example
 * ```ts
 * const pages = inspect(stack).find((step) => step.path === "web/pages");
 * console.log(pages?.files["/srv/www/index.html"]?.text);
 * ```
 */
export function inspect(scope: IConstruct): InspectedStep[] {
  if (!Construct.isConstruct(scope)) {
    within("inspect", () => refuse(`it was given ${show(scope)}. Give an app, a stack or another construct.`));
  }
  const steps = scope.node.findAll().filter((each) => KINDS.some((kind) => each instanceof kind));
  return inOrderWritten(steps).map(describe);
}

function describe(step: IConstruct): InspectedStep {
  const stack = TerraformStack.of(step);
  const plain = new PlainData(stack);
  const member = step instanceof RemoteStep ? step.member : undefined;
  const given = givenProps(step) as Record<string, unknown> & { host: Host };
  const isFiles = step instanceof RemoteFiles || step instanceof RemoteResource;
  const props = Object.entries(member ? withSequenceDefaults(step, given) : given).filter(
    ([key]) => !(isFiles && ENTRY_PROPS.includes(key)),
  );
  return {
    path: step.node.path,
    kind: step.constructor.name,
    ...(member?.sequence && { sequence: member.sequence.scope.node.path }),
    props: plain.props(Object.fromEntries(props)),
    commands: commandsOf(step, member?.work).map((command) => shownText(stack, command)),
    files:
      step instanceof RemoteResource
        ? (plain.object(given.files ?? {}) as InspectedStep["files"])
        : plain.files(member?.work.entries ?? []),
  };
}
