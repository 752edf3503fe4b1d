import { type ITerraformDependable, type TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import type { RunOptions } from "../commands/command-options";
import { triggersDigest } from "../steps/membership";
import { RemoteValue } from "../commands/remote-value";
import { Content } from "../content/content";
import { checkOneOf, refuse, show, within } from "../errors";
import type { Host } from "../hosts/host";
import { machinesFor } from "../hosts/machines";
import { Target } from "../hosts/target";
import { beginConstruct, hideProps } from "../props/construct";
import { scriptSource } from "../shell/scripts";
import { type Expression, isPlainObject, valueOf } from "../terraform/expression";
import { call, element, filledOrFailing } from "../terraform/functions";
import { asProperty, shownAs } from "../terraform/shown";

/** Whose facts are fetched, and when. */
export interface RemoteFactsProps extends Pick<RunOptions, "onlyOn" | "dependsOn" | "movedFrom"> {
  /** The machine to ask. Its client must not be `SshClient.BUILT_IN`. On a fleet, every machine has facts of its own. */
  readonly host: Host;

  /**
   * Values that have the facts fetched again when they change. Only their digest is stored.
   *
   * @default - they are fetched once for each machine
   */
  readonly triggers?: Readonly<Record<string, unknown>>;
}

/** A fact that is a string. */
export type FactName = "family" | "distribution" | "version" | "codename" | "architecture" | "hostname" | "init";

const NAMES: FactName[] = ["family", "distribution", "version", "codename", "architecture", "hostname", "init"];

/** Other tools' words, which no machine would ever match. */
const SPELLINGS: Partial<Record<string, string>> = {
  "architecture x86_64": "amd64",
  "architecture aarch64": "arm64",
  "family ubuntu": "debian",
  "family Debian": "debian",
  "family RedHat": "rhel",
  "family redhat": "rhel",
  "family fedora": "rhel",
};

/**
 * What a machine is: its distribution, its architecture and its size. Each fact is a token, so `===` is of no use: to
 * depend on one, call `choose`.
 *
 * They need no root. With `onlyOn`, every machine gets those of that one. Until an apply has fetched them, a step that
 * uses one has no preview. `choose` needs a key for the machine even to destroy.
 *
 * @example
 * ```ts
 * const facts = new RemoteFacts(stack, "facts", { host });
 * const install = facts.choose("family", { debian: ["apache2"], rhel: ["httpd"] });
 * new RemotePackages(stack, "web", { host, sudo: true, install });
 * ```
 */
export class RemoteFacts extends Construct implements ITerraformDependable {
  /** `debian` (Ubuntu too), `rhel` (Fedora too), `alpine`, `suse` or `arch`; or else the distribution. */
  public readonly family: string;
  /** `ID` in `/etc/os-release`, such as `ubuntu` or `rocky`. */
  public readonly distribution: string;
  /** `VERSION_ID` there, such as `24.04`. It is empty if there is none. */
  public readonly version: string;
  /** `VERSION_CODENAME` there, such as `bookworm`. It is empty if there is none. */
  public readonly codename: string;
  /** That of the machine's programs, as Debian spells it: `amd64`, `arm64`, `armhf` and so on. */
  public readonly architecture: string;
  /** What `uname -n` prints. */
  public readonly hostname: string;
  /** `systemd`, `zinit`, `openrc` or `other`. */
  public readonly init: string;
  /** How many processors a program can use. */
  public readonly processors: number;
  /**
   * The memory that the kernel has, in MiB. In a container, that is the whole machine's.
   */
  public readonly memoryMb: number;

  private readonly fetched: RemoteValue;

  public constructor(scope: Construct, id: string, props: RemoteFactsProps) {
    super(scope, id);
    beginConstruct(this, "RemoteFactsProps", props);
    this.fetched = within(this, () => this.addFetch(props));
    this.family = this.fact("family").toString();
    this.distribution = this.fact("distribution").toString();
    this.version = this.fact("version").toString();
    this.codename = this.fact("codename").toString();
    this.architecture = this.fact("architecture").toString();
    this.hostname = this.fact("hostname").toString();
    this.init = this.fact("init").toString();
    this.processors = Token.asNumber(call("tonumber", this.fact("processors")));
    this.memoryMb = Token.asNumber(call("tonumber", this.fact("memoryMb")));
  }

  /** Lets any resource name the facts in `dependsOn`. */
  public get fqn(): string {
    return this.fetched.fqn;
  }

  /** The string whose key is this machine's value of the fact. If there is none, Terraform fails and names the value. */
  public choose(fact: FactName, choices: Readonly<Record<string, string>>): string;
  /** The same for lists. */
  public choose(fact: FactName, choices: Readonly<Record<string, readonly string[]>>): string[];
  public choose(fact: FactName, choices: Readonly<Record<string, string | readonly string[]>>): string | string[] {
    return within(this, () => {
      const isList = checkChoices(fact, choices);
      const keys = Object.keys(choices);
      const value = this.fact(fact);
      const problem = `${this.node.path}: the ${fact} of ${this.hostname} is '${value.toString()}', and choose has only ${keys.join(", ")}. Add a choice for it`;
      // By position, since a key may be empty.
      const positions = Object.fromEntries(keys.map((key, i) => [key, `${i}`]));
      const position = filledOrFailing(call("lookup", positions, value, ""), problem);
      const options = keys.map((key) => valueOf(choices[key], `choices.${key}`));
      const chosen = shownAs(element(valueOf(choices), value), element(options, position));
      return isList ? Token.asList(call("tolist", chosen)) : chosen.toString();
    });
  }

  /** A value that was lost on its way has failed the apply, and must not fail a destroy too. */
  private fact(name: string): Expression {
    return asProperty(
      this,
      name,
      call("try", element(call("regex", `(?m)^${name}=(.*)$`, this.fetched.value), 0), null),
    );
  }

  private addFetch({ host, onlyOn, dependsOn, triggers, movedFrom }: RemoteFactsProps): RemoteValue {
    const target = Target.of(this, host);
    target.openSshFor("RemoteFacts");
    const fetched = new RemoteValue(this, "fetched", {
      // Not a sequence, whose members need the facts.
      ...{ host: target.host, onlyOn, dependsOn },
      movedFrom: movedFrom && `${movedFrom}/fetched`,
      script: Content.text(scriptSource("kinds/system/facts.sh")),
      sensitive: false,
    });
    hideProps(fetched);
    // The runtime is never a trigger: a later release's script is no reason to ask again.
    const fetch = fetched.node.findChild("fetch") as TerraformResource;
    const reasons = valueOf({ machine: target.identity.expression, triggers: triggersDigest(triggers).expression });
    fetch.addOverride("triggers_replace", machinesFor({ host, onlyOn }, target.repetition).bind(reasons).toString());
    return fetched;
  }
}

/** Returns whether they are lists. */
function checkChoices(fact: FactName, choices: unknown): boolean {
  checkOneOf("the fact to choose by", fact ?? null, NAMES);
  if (!isPlainObject(choices) || Token.isUnresolved(choices) || !Object.keys(choices).length) {
    refuse(`choose has no choices. Give an object with a key for each ${fact}.`);
  }
  const isList = Array.isArray(Object.values(choices)[0]);
  for (const [key, choice] of Object.entries(choices)) {
    const spelling = SPELLINGS[`${fact} ${key}`];
    if (spelling) refuse(`no machine has the ${fact} ${show(key)}. Write ${show(spelling)}.`);
    if (isList ? Array.isArray(choice) : typeof choice === "string") continue;
    refuse(`the choice for ${show(key)} is ${show(choice)}. Give only strings, or only lists.`);
  }
  return isList;
}
