import { Token } from "cdktf";
import type { Construct } from "constructs";
import { triggersDigest } from "../steps/membership";
import { refuse, show, within } from "../errors";
import type { StepOptions } from "../steps/step-options";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import { call } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import { Text, text } from "../terraform/text";
import { type Claim, knownOf } from "./claims";
import { checkNames } from "./names";
import { systemMember } from "./system-step";

/** Packages that a host should have, and should not. */
export interface RemotePackagesProps extends StepOptions {
  /**
   * Packages to install, each as `name`, `name=version`, or the absolute path of a `.deb` or `.rpm` on the host. One that
   * leaves the list stays on the host.
   *
   * A name is also met by an installed package that provides it. To swap that one, list it under `remove`. A version
   * may be a downgrade, and no step's `upgrade` changes it.
   *
   * A file's path has no spaces, and only root and the login may be able to change it. Put it there with an earlier
   * set, and leave it, since each check reads it. For a new file at the same path, put that set's `digest` in
   * `triggers`. What it depends on comes from the repositories.
   *
   * @default - none
   */
  readonly install?: readonly string[];

  /**
   * Packages to remove. Their configuration files stay, unless `purgeConfig` is on.
   *
   * @default - none
   */
  readonly remove?: readonly string[];

  /**
   * Whether what a package only recommends is installed with it.
   *
   * @default - as the host is set up
   */
  readonly recommends?: boolean;

  /**
   * Whether the packages of `install` are held, so that only this step changes them. It needs apt.
   *
   * The step lifts its hold for a new version, and sets it again. Without this, a held package is not changed. A hold
   * that the step made is released when no step wants it, and one made by hand stays.
   *
   * @default false
   */
  readonly hold?: boolean;

  /**
   * Whether packages may start and restart their services while this step runs. It has no effect with dnf.
   *
   * With `false`, the step puts its own `/usr/sbin/policy-rc.d` in place while it runs. That denies only its own
   * packages, so it does no harm if a kill leaves it behind. The services are still enabled, and a removed package may
   * still stop its own. Like `recommends`, it changes nothing that is installed already.
   *
   * @default true
   */
  readonly startServices?: boolean;

  /**
   * Answers to debconf's questions, each as `package question type value`. dnf asks none, and ignores them.
   *
   * They are given before the install, and an installed package is reconfigured if one differs. If a package replaces
   * an answer with what its own files say, the step warns and accepts that. No value is printed, and a preview is not
   * sent those of the type `password`. If the whole list is one token, make it sensitive. An undo cannot give back a
   * password that debconf had forgotten, and a removal leaves the answers.
   *
   * @default - each question has its default
   */
  readonly answers?: readonly string[];

  /**
   * Whether what the step removes is also purged, which deletes its configuration and often its data. It has no effect
   * with dnf.
   *
   * @default false
   */
  readonly purgeConfig?: boolean;

  /**
   * Whether to upgrade the packages of `install`, or all if that is not given. It happens once for each value of `install`
   * and `triggers`.
   *
   * It first refreshes the package lists, and fails if that does. It passes over held packages, but for the step's own.
   * With apt it may add packages, and removes none. Amazon Linux 2023 moves to its latest release, unless
   * `/etc/dnf/vars/releasever` names one. A version that is published later is not drift, but the one from before the
   * upgrade is.
   *
   * @default false
   */
  readonly upgrade?: boolean;

  /**
   * Values that make it check the host again, and upgrade again, when they change. Only their digest is stored.
   *
   * @default - it runs again when its props or the machine change
   */
  readonly triggers?: Readonly<Record<string, unknown>>;
}

/** A token is checked as an x. */
const NAME_OR_FILE = /^([a-z\d][\w+.:-]*(?<!-)(=[\w+.:~^-]+)?|[/x][\w+.:~^%@/-]*(\.deb|\.rpm|x))$/i;
const ANSWER =
  /^\S+[ \t]+(\S+)[ \t]+(?:string|boolean|select|multiselect|password|note|text|title)(?:[ \t]+(.*?))?[ \t]*$/;

/**
 * Packages, through apt or dnf. It asks nothing, keeps edited configuration files, and does nothing if all is there.
 *
 * @example
 * ```ts
 * new RemotePackages(stack, "web", { host, sudo: true, install: ["nginx"], remove: ["apache2"] });
 * ```
 */
export class RemotePackages extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemotePackagesProps) {
    super(scope, id, "RemotePackagesProps", props);
    const { install, remove, recommends, hold, startServices, purgeConfig, upgrade, triggers } = props;
    this.member = within(this, () => {
      if (install == null && remove == null && !upgrade) refuse("there are no packages. Give install or remove.");
      if (hold && install == null) refuse("hold is for the packages of install, and there are none. Give install.");
      checkNames("install", install, NAME_OR_FILE, '"nginx", "nginx=1.22.1-9" or "/opt/tool.deb"');
      checkNames("remove", remove, /^[a-z\d][\w+.:-]*(?<!-)$/i, '"apache2"');
      const both = [install ?? []].flat().find((name) => [remove].flat().includes(String(name).split("=")[0]));
      if (both) refuse(`${show(both)} is in both install and remove. Keep one.`);
      const { answers, passwords } = answerFiles(props.answers ?? undefined);
      return systemMember(this, props, {
        script: "packages.sh",
        needs: ["apt or dnf"],
        lock: "packages",
        touches: ["packages", install, remove],
        settings: { install, remove },
        optionalSettings: {
          ...{ recommends, hold, start_services: startServices, purge_config: purgeConfig },
          has_passwords: passwords && true,
          upgrade: upgrade ? (install == null ? "all" : "listed") : undefined,
          triggers: triggers && triggersDigest(triggers).withTokens,
        },
        // They are among its settings.
        triggers: { triggers: undefined },
        files: { answers },
        secretFiles: { passwords },
        claims: claimsOf(props),
        disputes: { answer: "the answer to" },
      });
    });
  }
}

/** Two files in base64, since a preview is not sent passwords. Nor may a message show an answer. */
function answerFiles(given: readonly string[] = []): { answers?: Text; passwords?: Text } {
  if (Token.isUnresolved(given)) return { answers: text`${call("join", "\n", given)}\n`.base64 };
  const lines = given.map((answer, i) => {
    const line = Text.of(answer, `answers[${i}]`);
    if (line.known === undefined || ANSWER.test(line.known)) return text`${line}\n`;
    return refuse(
      `answers[${i}] is not one line of package, question, type and value. Write it like "tool tool/mode select fast".`,
    );
  });
  const fileOf = (isSecret: boolean): Text | undefined => {
    const chosen = lines.filter((line) => /^\S+\s+\S+\s+password\s/.test(line.sketch()) === isSecret);
    return chosen.length ? Text.join(chosen).base64 : undefined;
  };
  return { answers: fileOf(false), passwords: fileOf(true) };
}

function claimsOf({ install, remove, hold, answers }: RemotePackagesProps): Claim[] {
  const installed = knownOf(install).flatMap((spec): Claim[] => {
    // Only the host knows what is in a file.
    const [name, version] = spec?.startsWith("/") ? [] : (spec?.split("=") ?? []);
    const claims: Claim[] = [["package", name, "installed"]];
    if (version) claims.push(["version", name, version]);
    if (hold) claims.push(["hold", name, "yes"]);
    return claims;
  });
  const answered = knownOf(answers).map((answer): Claim => {
    const [, question, value = ""] = ANSWER.exec(answer ?? "") ?? [];
    return ["answer", question, question && sha256(value).slice(0, 16)];
  });
  return [...installed, ...answered, ...knownOf(remove).map((name): Claim => ["package", name, "removed"])];
}
