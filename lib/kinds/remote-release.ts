import { Token } from "cdktf";
import type { Construct } from "constructs";
import { Content, type KindFolder, type KindInputs, refuse, RemoteKind, type StepOptions } from "../public";

/** One commit of a git repository. */
export interface GitSource {
  /** Where the host fetches from. A login in it reaches no state, log or argument list. */
  readonly url: string;

  /** The commit's full id, as `git rev-parse HEAD` prints it. A branch or a tag can move, and is refused. */
  readonly commit: string;
}

/** One version of an application: exactly one of `source`, `archive` and `git`. */
export interface RemoteReleaseProps extends StepOptions, KindFolder {
  /**
   * The absolute path of the folder that holds `releases`, `shared` and the link `current`.
   *
   * `.releases` there lists what was made. Any other folder in `releases` is never used or removed. A set may not write
   * below `current`. Root works only in folders that no other user can change, so in any other, such as a home, `user`
   * does all the work.
   */
  readonly root: string;

  /**
   * The name of the release's folder, such as `1.4.2` or a commit. A version never gets other content.
   *
   * With other files, `build`, `shared` or `user`, the step fails. A release whose build was cut short is built again
   * from nothing.
   */
  readonly version: string;

  /**
   * A commit to check out, with its submodules and without `.git`.
   *
   * The host needs `git`, which runs as the login, or as root with `sudo` or `user`. It asks no question, so for an SSH
   * URL that account needs the key, and the server in its `known_hosts`. A login in an HTTP URL is percent-encoded.
   *
   * @default - `source` or `archive` is given
   */
  readonly git?: GitSource;

  /**
   * The user who owns the release's files and runs `build`. The login user gets there by way of root, through `sudo`.
   *
   * @default - the login user, or root with `sudo`
   */
  readonly user?: string;

  /**
   * Paths in the release that become links into `shared`, which no release owns. One that is missing there is made as a folder, with what the release has in it.
   *
   * Put a shared file, such as `.env`, there first, with a set.
   *
   * @default - none
   */
  readonly shared?: readonly string[];

  /**
   * Commands that run once, in the release's own folder, before it goes live.
   *
   * @default - none
   */
  readonly build?: readonly string[];

  /**
   * Variables for `build`, in which nothing expands `$PATH`. A change builds nothing again.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * How long `build` may take, such as `10m`.
   *
   * @default - no limit
   */
  readonly timeout?: string;

  /**
   * How many releases stay: the live one, and those that were live last.
   *
   * @default 3
   */
  readonly keep?: number;
}

/**
 * A version of an application, built in a folder of its own and made live by one rename of a link.
 *
 * A `source` leaves out `.git`, and its private files stay closed to others. An `archive` has the checks and limits of
 * a set's.
 *
 * @example
 * ```ts
 * const app = new RemoteRelease(stack, "app", {
 *   host,
 *   root: "/srv/app",
 *   version: "1.4.2",
 *   user: "app",
 *   source: "build",
 *   shared: ["uploads"],
 *   build: ["python3 -m venv .venv", ".venv/bin/pip install -r requirements.txt"],
 * });
 * new RemoteService(stack, "web", { host, sudo: true, name: "app", program: { command: [`${app.current}/serve`] }, restartOn: [app] });
 * ```
 */
export class RemoteRelease extends RemoteKind {
  /** This release's folder, such as `/srv/app/releases/1.4.2`. */
  public readonly path: string;

  /** The link to the live release, such as `/srv/app/current`. */
  public readonly current: string;

  public constructor(scope: Construct, id: string, props: RemoteReleaseProps) {
    super(scope, id, props, {
      script: Content.file(`${__dirname}/../../runtime/kinds/scripted/release.sh`),
      revision: "1",
      props: {
        ...{ root: "string", version: "string", user: "string", shared: ["string"], keep: "number" },
        ...{ source: "string", exclude: ["string"], keepLinks: "boolean", archive: "any", strip: "number" },
        ...{ git: { url: "string", commit: "string" }, build: ["string"], environment: "map", timeout: "string" },
      },
      inputs: () => inputsOf(props),
    });
    this.path = pathOf(props);
    this.current = `${rootOf(props)}/current`;
  }
}

function rootOf({ root }: RemoteReleaseProps): string {
  return `${root}`.replace(/\/+$/, "");
}

function pathOf(props: RemoteReleaseProps): string {
  return `${rootOf(props)}/releases/${props.version}`;
}

function inputsOf(props: RemoteReleaseProps): KindInputs {
  const { version, user, shared = [], keep = 3, git, build = [], environment, timeout } = props;
  const { source, keepLinks, archive, strip } = props;
  const exclude = source == null ? props.exclude : [".git", ...(props.exclude ?? [])];
  checkPlaces(props);
  checkOrigin(props);
  if (!Token.isUnresolved(keep) && !(Number.isInteger(keep) && keep >= 1)) {
    refuse(`keep is ${keep}. Give a whole number from 1: it counts the live release.`);
  }
  const forBuild = (["environment", "timeout"] as const).find((key) => props[key] != null);
  if (forBuild && !build.length) refuse(`${forBuild} is for build, and there is none. Remove it.`);
  return {
    subject: `the releases in ${rootOf(props)}`,
    replaces: { [`${rootOf(props)}/current`]: "Put it in the folder shared beside that link, and name it in shared." },
    settings: { ROOT: rootOf(props), VERSION: version, OWNER: user, SHARED: shared, KEEP: keep, COMMIT: git?.commit },
    secrets: { GIT_URL: git?.url, BUILD: build },
    folders: { source: git ? undefined : { source, exclude, keepLinks, archive, strip } },
    commands: {
      build: build.length ? { inline: build, user, workingDirectory: pathOf(props), environment, timeout } : undefined,
    },
    asRoot: user != null,
  };
}

/** The host looks again, at what tokens give. */
function check(name: string, value: string | undefined, pattern: RegExp, wanted: string): void {
  if (value != null && (Token.isUnresolved(value) || pattern.test(value))) return;
  refuse(`${name} is ${JSON.stringify(value) ?? "missing"}. Give ${wanted}.`);
}

function checkPlaces({ root, version, user, shared = [] }: RemoteReleaseProps): void {
  const part = String.raw`(?!\.\.?(/|$))[^/\p{Cc}]+`;
  check("root", root, new RegExp(`^(/${part})+/?$`, "u"), 'an absolute path without "..", such as "/srv/app"');
  check(
    "version",
    version,
    /^\w[\w.+~@-]{0,199}$/,
    'a name for one folder, of letters, digits and ._+~@-, such as "1.4.2"',
  );
  if (user != null) check("user", user, /^[a-z_][\w.-]*$/i, 'a name, such as "app"');
  if (Token.isUnresolved(shared)) return;
  shared.forEach((path, i) => {
    const inside = new RegExp(`^${part}(/${part})*/?$`, "u");
    check(`shared[${i}]`, path, inside, 'a path that stays inside the release, such as "uploads" or "var/log"');
    const outer = shared.find((other, j) => j !== i && `${path}/`.startsWith(`${other}`.replace(/\/?$/, "/")));
    if (outer) refuse(`shared has "${path}" and "${outer}", which holds it. Keep one.`);
  });
}

function checkOrigin(props: RemoteReleaseProps): void {
  const given = (["source", "archive", "git"] as const).filter((key) => props[key] != null);
  if (given.length !== 1) refuse(`give exactly one of source, archive, git. Found ${given.join(" and ") || "none"}.`);
  const { git } = props;
  if (!git) return;
  const unfit = (["exclude", "strip"] as const).find((key) => props[key] != null);
  if (unfit) refuse(`${unfit} is not for git: a commit arrives whole. Remove it.`);
  // No message shows the URL, which may hold a login.
  if (!git.url || /^-|\p{Cc}/u.test(git.url)) refuse("git.url is missing, or is no URL of a repository.");
  const wanted = "a full commit id, as git rev-parse prints it: a branch or a tag can move";
  check("git.commit", git.commit, /^([0-9a-f]{40}|[0-9a-f]{64})$/, wanted);
}
