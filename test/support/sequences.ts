import { readdirSync, readFileSync } from "node:fs";
import { attempt, until } from "./process";
import type { Sshd } from "./sshd";

/** The props of a `RemoteResource` that keeps a file in the login folder, and says in `log` what it does. */
export function fileKind(name: string, value: string) {
  return {
    environment: { NAME: name, VALUE: value },
    check: ['test "$(cat "$NAME" 2>/dev/null)" = "$VALUE"'],
    apply: [
      'test ! -e "$NAME" || cp "$NAME" "$UNDO/old"',
      'touch "$UNDO/saved"',
      'printf %s "$VALUE" >"$NAME"',
      "echo set $VALUE >>log",
    ],
    undo: [
      'test -e "$UNDO/saved" || exit 0',
      'rm -f "$NAME"',
      'test ! -e "$UNDO/old" || cp "$UNDO/old" "$NAME"',
      "echo unset $VALUE >>log",
    ],
    remove: ['rm "$NAME"', "echo remove $NAME >>log"],
  };
}

/** The arguments of the `terraform apply` that a failure has printed as its way on. */
export function wayOn(output: string) {
  return /terraform apply(?: -replace=(?:'[^']+'|[\w.-]+))+/
    .exec(output)![0]
    .split(" ")
    .slice(2)
    .map((each) => each.replaceAll("'", ""));
}

/** The lines of the preview at the end of a plan. */
export function previewOf(plan: string) {
  const report = plan.slice(plan.indexOf("Preview of")).replace(/\s+/g, " ");
  return report
    .split(/ (?=test\/[\w/]+(?:, which has left the code)?: )| ?─| Note:| $/)
    .filter((each) => each.startsWith("test/"))
    .map((each) => each.trim());
}

/** The status of each living process that holds a lock there, from its state on. */
function lockHolders(box: Sshd) {
  return readdirSync(`${box.workFolder}/locks`).flatMap((lock) => {
    try {
      const [, id, startTime] = /\.(\d+)-(\d+)-/.exec(lock)!;
      const status = readFileSync(`/proc/${id}/stat`, "utf8").split(") ")[1].split(" ");
      // A killed holder leaves its lock, and its id may be a stranger's by now.
      return status[0] !== "Z" && status[19] === startTime ? [status] : [];
    } catch {
      return [];
    }
  });
}

/** Ends the session that holds the locks, by its id. Returns whether there was one. */
export async function killRun(box: Sshd) {
  const [status] = lockHolders(box);
  return Boolean(status) && (await attempt("pkill", ["-KILL", "-s", status[3]])).ok;
}

export const untilIdle = (box: Sshd) => until(() => !lockHolders(box).length, "the host to finish");
