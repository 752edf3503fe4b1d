import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { App, type IResolveContext, TerraformStack } from "cdktf";
import { concatenate, Expression, quoted, raw } from "./expression";
import { StackFact } from "./facts";
import { conditional } from "./functions";
import { sha256 } from "./ids";

type Writer = (path: string) => void;

const FOLDER = "assets/cdktf-provision";
const DIGITS_IN_A_NAME = 20;

let isOutputPrivate = false;

/** To be called when a private file has been read. Its text can end up in any asset, or in the JSON, of any stack. */
export function keepOutputPrivate(): void {
  isOutputPrivate = true;
}

/** Makes the stack write the assets that its expressions use. Must be asked for before the stack is synthesized. */
export const assetWriters = new StackFact((stack) => {
  const writers = new Map<string, Writer>();
  const inner = stack.synthesizer;
  stack.synthesizer = {
    synthesize(session): void {
      writers.clear();
      const { workingDirectory, synthesizedStackPath } = session.manifest.forStack(stack);
      const folder = join(session.outdir, workingDirectory, FOLDER);
      const close = (path: string, mode: number): void => (isOutputPrivate ? chmodSync(path, mode) : undefined);
      mkdirSync(folder, { recursive: true });
      close(join(session.outdir, workingDirectory), 0o700);
      inner.synthesize(session);
      close(join(session.outdir, synthesizedStackPath), 0o600);
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder, { recursive: true });
      for (const [name, write] of writers) {
        write(join(folder, name));
        close(join(folder, name), 0o600);
      }
    },
  };
  return writers;
});

/** The path of a file that is written beside `cdk.tf.json` if this expression is used. Equal names mean equal bytes. */
export class Asset extends Expression {
  /** Its name alone, which needs no quotes in a shell. All assets are in one folder. */
  public readonly name: Expression;

  public constructor(
    private readonly fileName: string,
    private readonly write: Writer,
  ) {
    super((context) => inStackFolder(`${FOLDER}/${this.use(context)}`).render(context));
    this.name = new Expression((context) => quoted(this.use(context)).render(context), true);
  }

  /** Has it written for the stack that is being resolved, and returns its name. */
  public use({ scope }: IResolveContext): string {
    assetWriters.of(scope).set(this.fileName, this.write);
    return this.fileName;
  }
}

export function assetOf(data: string | Uint8Array, suffix = ""): Asset {
  return new Asset(sha256(data).slice(0, DIGITS_IN_A_NAME) + suffix, (path) => writeFileSync(path, data));
}

/** The text of an asset. A client that can read the file by itself need not have Terraform load it. */
export class AssetText extends Expression {
  public constructor(public readonly path: Expression & Pick<Asset, "name">) {
    super((context) => `file(${path.render(context)})`);
  }
}

/** Pieces of text, each of which is empty unless the condition holds. */
export function onlyIf(condition: Expression, pieces: readonly (string | Expression)[]): Expression[] {
  const empty = assetOf("");
  return pieces.map((given) => {
    const piece = typeof given === "string" ? new AssetText(assetOf(given)) : given;
    if (!(piece instanceof AssetText)) return conditional(condition, piece, "");
    const name = conditional(condition, piece.path.name, empty.name);
    return new AssetText(Object.assign(conditional(condition, piece.path, empty), { name }));
  });
}

/**
 * A path that starts at the folder where synth runs, written so that it holds in another checkout too. The way to that folder
 * is in an asset, so that the JSON is the same wherever the output goes, as a test's does to a temporary folder.
 */
export function fromSynthFolder(path: string): Expression {
  const between = (from: string, to: string): string => relative(from, to).split(sep).join("/") || ".";
  const [start, rest] = [process.cwd(), between(".", path)];
  return new Expression((context) => {
    const app = App.of(context.scope);
    const folder = resolve(app.outdir, app.manifest.forStack(TerraformStack.of(context.scope)).workingDirectory);
    const way = new Asset("way-to-project", (target) => writeFileSync(target, between(folder, start)));
    return concatenate([raw("path.module"), "/", new AssetText(way), `/${rest}`]).render(context);
  });
}

function inStackFolder(path: string): Expression {
  return concatenate([raw("path.module"), `/${path}`]);
}
