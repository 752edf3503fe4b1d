import type { Construct } from "constructs";
import { Content } from "../content/content";
import { base64Of, type FileContent, type Payload } from "../content/payload";
import { refuse, within } from "../errors";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import type { StepOptions } from "../steps/step-options";
import { call } from "../terraform/functions";
import { literal, Text, text } from "../terraform/text";
import { knownOf } from "./claims";
import { checkName, checkNames } from "./names";
import { systemMember } from "./system-step";

/** A signed source of packages. */
export interface RemoteRepositoryProps extends StepOptions {
  /**
   * Names its file on the host, and is its id for dnf.
   *
   * The file is `/etc/apt/sources.list.d/NAME.sources` or `/etc/yum.repos.d/NAME.repo`. One that is there is
   * overwritten. After a new `name` or `key`, the old file that the step made goes.
   */
  readonly name: string;

  /**
   * Where it is: `http`, `https` or `file`. dnf's `$releasever` and `$basearch` arrive as they are written.
   *
   * It cannot hold a login, since every user of the host can read it. For apt, put that in `/etc/apt/auth.conf.d`.
   *
   * apt refuses two sources with one url and suite but different key files. The step then fails, and names the other
   * file. If a package adds such a source, its step fails and disables that file. apt also refuses a repository that
   * has changed its codename or origin, and the error has the command that accepts that.
   */
  readonly url: string;

  /**
   * The public OpenPGP key that signs it, armoured or binary, of at most 256 KiB.
   *
   * It may hold several keys. It cannot be a `Content.url`: download it once, and keep it with your code.
   */
  readonly key: Content;

  /**
   * For apt, such as `bookworm` or `stable`. That of a flat repository ends in a slash. dnf ignores it.
   *
   * @default - none, which only dnf takes
   */
  readonly suite?: string;

  /**
   * For apt. dnf ignores them.
   *
   * @default - `["main"]`, or none for a flat repository
   */
  readonly components?: readonly string[];
}

const MAX_KEY_BYTES = 256 * 1024;

/**
 * A repository for apt or dnf, with its key. Its package list is read at once, and the change is undone if that fails.
 *
 * @example
 * ```ts
 * const vendor = new RemoteRepository(stack, "vendor", {
 *   host,
 *   sudo: true,
 *   name: "vendor",
 *   url: "https://packages.example.com/debian",
 *   key: Content.file("vendor.asc"),
 *   suite: "stable",
 * });
 * new RemotePackages(stack, "tool", { host, sudo: true, dependsOn: [vendor], install: ["tool"] });
 * ```
 */
export class RemoteRepository extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteRepositoryProps) {
    super(scope, id, "RemoteRepositoryProps", props);
    const { name, url, suite, components } = props;
    this.member = within(this, () => {
      checkPlace(props);
      const key = base64Of(checkKey(Content.loadAny(props.key, "key")));
      const listed = knownOf(components).includes(undefined) ? call("join", " ", components) : components?.join(" ");
      const parts = [url, suite, listed].map((part) => Text.of(part ?? "", "the repository").base64);
      const { digest } = text`${Text.join(parts, " ")} ${key}`;
      return systemMember(this, props, {
        script: "repository.sh",
        needs: ["apt or dnf"],
        lock: "packages",
        settings: { name, url, suite, components, digest: digest.withTokens },
        files: { key },
        claims: [["repository", literal(name), digest.known]],
        disputes: { repository: "the repository" },
      });
    });
  }
}

function checkPlace({ name, url, suite, components }: RemoteRepositoryProps): void {
  checkName("name", name, /^[a-z\d][\w.-]{0,99}$/i, '"vendor"');
  const sketch = Text.of(url, "url").sketch("x");
  if (/^\w+:\/\/[^/]*@/.test(sketch)) {
    refuse("url has a login, which every user of the host could read. For apt, put it in /etc/apt/auth.conf.d.");
  }
  const pattern = literal(url) === undefined ? /^[!-~]+$/ : /^(https?:\/\/|file:\/)[!-~]+$/;
  checkName("url", url, pattern, '"https://packages.example.com/debian"');
  if (suite != null) checkName("suite", suite, /^[!-~]+$/, '"stable", or "./" for a flat repository');
  checkNames("components", components, /^[!-~]+$/, '"main"');
  if (suite?.endsWith("/") && components?.length) {
    refuse("a suite that ends in a slash has no components. Remove them.");
  }
}

/** What is plain to see. The host looks at every packet. */
function checkKey(key: FileContent): Payload {
  if (key.kind === "fetched") refuse("key cannot be a Content.url. Download it once, and give it as a Content.file.");
  if (key.kind !== "bytes") return key;
  if (key.size > MAX_KEY_BYTES) refuse(`key has ${key.size} bytes, and the limit is 256 KiB. Give only the key.`);
  const bytes = key.read().toString("latin1");
  if (/^[\x94-\x96\xc5]|-----BEGIN PGP PRIVATE KEY/.test(bytes)) refuse("key is a private key. Give the public one.");
  if (/^[\x98-\x9a\xc6]|-----BEGIN PGP PUBLIC KEY BLOCK-----/.test(bytes)) return key;
  return refuse("key is not a public OpenPGP key. Give what gpg --export writes, with or without --armor.");
}
