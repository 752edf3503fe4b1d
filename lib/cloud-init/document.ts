import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { type Entry, forEachItem, pathOf } from "../content/entry";
import { FileOperation } from "../content/operations/file";
import { type Payload, sendable } from "../content/payload";
import { yamlLine } from "../content/structured";
import { word } from "../shell/quote";
import { scriptSource } from "../shell/scripts";
import { Text, text } from "../terraform/text";

// A change to user data replaces the machine, so a later release must render the same bytes from the same input.

/** Defines `run COMMAND...`, which stops at the first failure. */
const RUN = scriptSource("boot.sh").trimEnd();

/** Defines `place`, for the files that `write_files` cannot write. */
const PLACE = scriptSource("boot-place.sh").trimEnd();

/** The `#cloud-config` document. Its literal parts are ASCII. */
export function cloudConfig(
  entries: readonly Entry[],
  commands: Text | undefined,
  settings: Record<string, unknown>,
  isLate: boolean,
): Text {
  const files = entries
    .filter((entry) => filesOf(entry).length)
    .map((entry) => forEachItem(entry, Text.join(filesOf(entry).map((file) => fileItem(entry, file, isLate)))));
  const steps = [
    ...entries.map((entry) => stepFor(entry, finishingTouches(entry))),
    ...entries.map((entry) => stepFor(entry, entry.onChange ? [text`run ${entry.onChange}`] : [])),
    commands && text`run ${commands}`,
  ].flatMap((step) => step?.withTokens ?? []);
  const places = entries.some(({ operations }) =>
    operations.some((each) => each instanceof FileOperation && each.needsCommandAtBoot),
  );
  const keys = { ...settings, ...(steps.length && { runcmd: [RUN, ...(places ? [PLACE] : []), ...new Set(steps)] }) };
  const lines = [
    ...Object.entries(keys).map(
      ([key, value]) => text`${yamlLine(key, "config")}: ${yamlLine(value, `config.${key}`)}\n`,
    ),
    ...(files.length ? [text`write_files: [\n${Text.join(files)}]\n`] : []),
  ];
  return Text.join(["#cloud-config\n", ...(lines.length ? lines : ["{}\n"])]);
}

/** Those for `write_files`. */
export function filesOf({ operations }: Entry): FileOperation[] {
  return operations
    .filter((operation) => operation instanceof FileOperation)
    .filter((file) => !file.needsCommandAtBoot);
}

function foldersOf({ operations }: Entry): string[] {
  return operations.filter(({ kind }) => kind === "folder").map(({ relative }) => relative);
}

function fileItem(entry: Entry, { relative, mode, payload }: FileOperation, isLate: boolean): Text {
  const { owner, group } = entry;
  const isRoots = [owner, group].every((name) => !name || name.known === "root");
  const item = {
    path: pathOf(entry, relative).withTokens,
    permissions: mode.withTokens,
    // Files are written before users are made, unless they are deferred.
    ...(!isRoots && { owner: text`${owner ?? "root"}:${group ?? "root"}`.withTokens, defer: true }),
    ...(isLate && { defer: true }),
    ...contentOf(sendable(payload, pathOf(entry, relative).sketch())),
  };
  return text` ${yamlLine(item, "a file")},\n`;
}

/** Wider than any one framework's tokens, and fixed, because it decides the bytes of user data. */
const LOOKS_LIKE_A_TOKEN = /\{TfToken\[|-\d\.\d+e\+\d{3}/;

/** Text stays text where it can: base64 is larger, and compresses worse. */
function contentOf(payload: Payload): { content: string; encoding?: "b64" } {
  if (payload.kind === "computed") return { encoding: "b64", content: payload.text.base64.withTokens };
  const bytes = payload.read();
  const isText = isUtf8(bytes) && !bytes.includes(0) && !LOOKS_LIKE_A_TOKEN.test(bytes.toString());
  return isText ? { content: bytes.toString() } : { encoding: "b64", content: bytes.toString("base64") };
}

/** What `write_files` cannot do: empty folders, the owner of a folder, an owner's own group, and setuid with an owner. */
function finishingTouches(entry: Entry): Text[] {
  const { owner, group } = entry;
  const [files, folders] = [filesOf(entry), foldersOf(entry)];
  const paths = (relatives: readonly string[]): Text =>
    Text.join(
      relatives.map((relative) => word(pathOf(entry, relative))),
      " ",
    );
  const hasOwner = Boolean(owner ?? group);
  const owned = [
    ...(hasOwner ? folders : []),
    ...(owner && !group && owner.known !== "root" ? files.map(({ relative }) => relative) : []),
  ];
  const empty = foldersWithoutFiles(files, folders);
  const special = files.filter(({ mode }) => !mode.known?.startsWith("0"));
  return [
    ...(empty.length ? [text`mkdir -p ${paths(empty)}`] : []),
    ...(owned.length ? [text`chown ${word(text`${owner ?? "root"}:${group ?? ""}`)} ${paths(owned)}`] : []),
    ...special.map(({ mode, relative }) => text`chmod ${word(mode)} ${paths([relative])}`),
    ...entry.operations.flatMap((operation) => operation.atBoot!(pathOf(entry, operation.relative), entry)),
  ];
}

function foldersWithoutFiles(files: FileOperation[], folders: string[]): string[] {
  const filled = new Set<string>();
  for (const { relative } of files) {
    for (let folder = posix.dirname(relative); !filled.has(folder); folder = posix.dirname(folder)) filled.add(folder);
  }
  return folders.filter((folder) => !filled.has(folder || "."));
}

function stepFor(entry: Entry, lines: Text[]): Text | undefined {
  return lines.length ? forEachItem(entry, text`${Text.join(lines, "\n")}\n`) : undefined;
}
