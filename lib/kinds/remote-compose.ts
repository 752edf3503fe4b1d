import { Token } from "cdktf";
import type { Construct } from "constructs";
import { Content, type KindInputs, refuse, RemoteKind, type RemoteStep, type StepOptions } from "../public";

/** A login to a registry of images. It is used for the step's own pulls, and is not left in Docker's settings. */
export interface Registry {
  /** Its host, and perhaps its port, such as `ghcr.io` or `docker.io`. */
  readonly server: string;

  /** The user's name there. */
  readonly user: string;

  /** The password or the token. */
  readonly password: string;
}

/** A project of Docker Compose. */
export interface RemoteComposeProps extends StepOptions {
  /**
   * The project's name, with which the names of its containers, networks and volumes begin.
   *
   * A project that someone has started by hand is taken over. Its own file must still be there and resolve, since an
   * undo needs it. If yours has relative paths, give the folder that it runs from as `directory`.
   */
  readonly name: string;

  /** The compose file. */
  readonly file: Content;

  /**
   * The variables that the file refers to, as `${DB_PASSWORD}`. They arrive as they are written, and reach no state or argument list.
   *
   * A container gets only what the file gives it. An error shows the name in place of a value.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * The folder on the host at which the file's relative paths start. The step itself writes nothing there.
   *
   * It is also `${PWD}`. Compose reads a `.env` there, which root refuses if another user can change it.
   *
   * @default - `/srv/NAME`
   */
  readonly directory?: string;

  /**
   * Logins for the images that need one. For this step's pulls, they replace those that Docker has on the host.
   *
   * @default - those that Docker has on the host
   */
  readonly registries?: readonly Registry[];

  /**
   * Steps on the same host. The project waits for them, and its containers are made anew when any has really changed.
   *
   * @default - only containers whose settings or image have changed are made anew
   */
  readonly restartOn?: readonly RemoteStep[];

  /**
   * How long the containers may take to become healthy.
   *
   * One that ends, is unhealthy, or starts again five times fails the step at once, with its log. A service may end
   * with the status 0 if it has `restart: "no"` or `on-failure`, or another waits for it with
   * `service_completed_successfully`.
   *
   * @default "5m"
   */
  readonly timeout?: string;
}

/**
 * A project of Docker Compose, whose containers are up and healthy. If they do not get there, the old ones come back on the very images that they ran.
 *
 * @example
 * ```ts
 * new RemoteCompose(stack, "shop", { host, sudo: true, name: "shop", file: Content.file("compose.yaml"), environment: { TAG: "1.4.2" } });
 * ```
 */
export class RemoteCompose extends RemoteKind {
  public constructor(scope: Construct, id: string, props: RemoteComposeProps) {
    super(scope, id, props, {
      script: Content.file(`${__dirname}/../../runtime/kinds/scripted/compose.sh`),
      revision: "1",
      // Projects may share a tag, which an undo moves.
      lock: "docker",
      props: {
        ...{ name: "string", file: "any", environment: "map", directory: "string", timeout: "string" },
        ...{ registries: [{ server: "string", user: "string", password: "string" }], restartOn: ["any"] },
      },
      inputs: () => inputsOf(props),
    });
  }
}

function inputsOf(props: RemoteComposeProps): KindInputs {
  const { name, file, environment = {}, directory = `/srv/${name}`, registries = [], timeout = "5m" } = props;
  if (!Token.isUnresolved(name) && !/^[a-z0-9][a-z0-9_-]*$/.test(name ?? "")) {
    refuse(`name is ${JSON.stringify(name) ?? "missing"}. Give small letters, digits, _ and -, such as "shop".`);
  }
  if (!(file instanceof Content)) refuse('file is missing, or is no Content. Give Content.file("compose.yaml").');
  if (!Token.isUnresolved(directory) && !/^\/\P{Cc}*$/u.test(directory)) {
    refuse(`directory is ${JSON.stringify(directory)}. Give an absolute path on the host.`);
  }
  if (!Token.isUnresolved(timeout) && !/^(\d+(ms|s|m|h))+$/.test(timeout)) {
    refuse(`timeout is ${JSON.stringify(timeout)}. Give a duration, like "30s" or "2m".`);
  }
  const steering = Object.keys(environment).find((key) => /^(PATH|HOME|DOCKER_(HOST|CONFIG|CONTEXT))$/.test(key));
  if (steering) refuse(`environment has ${steering}, which would steer Docker's own command. Choose another name.`);
  return {
    subject: `the Compose project ${name}`,
    settings: { NAME: name, DIRECTORY: directory, TIMEOUT: timeout },
    secrets: { ENVIRONMENT: environment, REGISTRIES: registries.flatMap(wordsOf) },
    files: { "compose.yaml": file },
    follows: { restartOn: props.restartOn },
  };
}

function wordsOf({ server, user, password }: Registry, i: number): string[] {
  const missing = Object.entries({ server, user, password }).find(([, value]) => !value);
  if (missing) refuse(`registries[${i}].${missing[0]} is missing.`);
  if (!Token.isUnresolved(server) && !/^[\w[][\w.:[\]-]*$/.test(server)) {
    refuse(`registries[${i}].server is not a host. Write it like "ghcr.io", without a scheme, a login or a path.`);
  }
  return [server, user, password];
}
