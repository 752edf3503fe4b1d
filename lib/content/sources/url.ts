import { refuse, show } from "../../errors";
import { shellText, word } from "../../shell/quote";
import { call } from "../../terraform/functions";
import { type Piece, Text, text } from "../../terraform/text";
import type { Fetched } from "../payload";
import { fetchedBy } from "./fetched";
import { headerWords } from "./headers";

/** What a download must turn out to be, and how to ask for it. */
export interface UrlOptions {
  /** The SHA-256 of the file, as the 64 hexadecimal digits that `sha256sum` prints. */
  readonly sha256: string;

  /**
   * Headers for the request, such as `Authorization`. A value may hold tokens, whose last newline is dropped. They are in no state,
   * log or process's arguments, are no trigger, and follow no redirect to another scheme, host or port. The host needs curl.
   *
   * Any other line break is refused. What is literal in a value is in `cdktf.out`, which only you can then read.
   * `CloudInit` refuses headers.
   *
   * @default - none
   */
  readonly headers?: Readonly<Record<string, string>>;
}

/** No message shows the URL, which may hold credentials. What tokens add to either is checked on the host. */
export function downloadOf(given: string, { sha256, headers }: UrlOptions): Fetched {
  const url = shellText(given, "the URL");
  if (!/^(https?:\/\/.|(https?)?<token>)/.test(url.sketch())) {
    refuse("the URL does not begin with http:// or https://.");
  }
  if (/[\s\p{Cc}"\\]/u.test(url.sketch())) refuse("the URL has a space, a quote or a backslash. Percent-encode it.");
  if (sha256 == null) refuse("Content.url has no sha256. Give { sha256 }, as sha256sum prints it.");
  const digest = Text.of(sha256, "sha256").map(
    (part) => part.toLowerCase(),
    (part) => call("lower", call("trimspace", part)),
  );
  if (digest.known !== undefined && !/^[0-9a-f]{64}$/.test(digest.known)) {
    refuse(`sha256 ${show(sha256)} is not 64 hexadecimal digits. Give the first word that sha256sum prints.`);
  }
  const pairs = headerWords(headers);
  const script = text`download ${word(url)} "$1"${pairs ? text` ${pairs}` : ""}`;
  return { ...fetchedBy(script, digest), url, hasHeaders: pairs !== undefined };
}

/** A URL for people to read: without its login and its query, or any token in those. */
export function shownUrl(url: Text): Text {
  // No URL has a NUL, so that can mark where each token is.
  const tokens: Piece[] = [];
  const marked = url.map(
    (part) => part,
    (token) => `\0${tokens.push(token) - 1}\0`,
  );
  const bare = marked.known!.replace(/[?#].*/s, "").replace(/(?<=\/\/)[^/]*@/, "");
  return Text.join(bare.split("\0").map((part, i) => (i % 2 ? tokens[Number(part)] : part)));
}
