// A user's own kind from release 0.4. Like the fixtures made from it, it is never edited.
import { Content, RemoteKind, type StepOptions } from "cdktf-provision";
import type { Construct } from "constructs";

const SCRIPT = `check() { [ "$(cat "$FILE" 2>/dev/null)" = "$TEXT" ] || differs "$FILE has another text" "write $FILE"; }
apply() {
  { cat "$FILE" 2>/dev/null || :; } | save_once old
  echo "$TEXT" | write_file "$FILE"
  echo "note $TEXT" >>"\${FILE%/*}/log"
}
undo() {
  [ -e "$UNDO/old" ] || return 0
  write_file "$FILE" <"$UNDO/old"
  echo "undo note $TEXT" >>"\${FILE%/*}/log"
}
remove() { rm "$FILE"; }
`;

/** Keeps a line in a file, and says what it does in the `log` beside that. */
export class Note extends RemoteKind {
  constructor(scope: Construct, id: string, props: StepOptions & { readonly file: string; readonly text: string }) {
    super(scope, id, props, {
      script: Content.text(SCRIPT),
      props: { file: "string", text: "string" },
      inputs: () => ({ subject: `the note ${props.file}`, settings: { FILE: props.file, TEXT: props.text } }),
    });
  }
}
