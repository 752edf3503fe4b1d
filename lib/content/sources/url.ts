import { refuse, show } from "../../errors";
import { shellText, word } from "../../shell/quote";
import { call } from "../../terraform/functions";
import { Text, text } from "../../terraform/text";
import type { Fetched } from "../payload";
import { fetchedBy } from "./fetched";

/** What a download must turn out to be. */
export interface UrlOptions {
  /** The SHA-256 of the file, as the 64 hexadecimal digits that `sha256sum` prints. */
  readonly sha256: string;
}

/** No message shows the URL, which may hold credentials. What tokens add to either is checked on the host. */
export function downloadOf(given: string, sha256: string): Fetched {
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
  return { ...fetchedBy(text`download ${word(url)} "$1"`, digest), url };
}
