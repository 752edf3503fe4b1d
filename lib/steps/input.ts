import { type Piece, type Text, text } from "../terraform/text";

/** One file of a job, as data. A second input of the same name is added to its end. */
export interface Input {
  readonly name: string;
  /**
   * - `base64`: any bytes.
   * - `lines`: ASCII without quotes, which needs no process to write.
   * - `expanded`: the same, in which the host's shell expands variables.
   * - `parts`: any text, of which no literal is joined to a token. Terraform keeps what it computes for a survey in the state.
   * - `folder`: a folder for the inputs that follow.
   */
  readonly form: "base64" | "lines" | "expanded" | "parts" | "folder";
  readonly text: Text;
}

export function input(name: string, form: Input["form"], content: Piece = ""): Input {
  return { name, form, text: text`${content}` };
}

/** An empty file, if the condition holds. */
export function flag(name: string, condition: unknown): Input[] {
  return condition ? [input(name, "lines")] : [];
}

/** Whether some text is to be left out of a survey, because one value that is unknown at plan would put all of it off. */
export type LeftOut = (...texts: Text[]) => boolean;

/** The inputs, or nothing if any must be left out. */
export function unlessLeftOut(isLeftOut: LeftOut, inputs: Input[]): Input[] | undefined {
  return isLeftOut(...inputs.map((each) => each.text)) ? undefined : inputs;
}
