import { Edit } from "cdktf-provision";
import { files } from "../support/mistakes";

const replacing = (pattern: string) => () => files({ edits: { "/a": [Edit.line("a", { replacing: pattern })] } });

test.each(["^[#\\s]*port", "^port\\t", "^port [\\w-]+$", "[a\\-z]", "[^\\]]", "a{2}?", "[:space:]", "[éè]", "\\x20"])(
  "refuses %s, which the host would not read as JavaScript does",
  (pattern) => expect(replacing(pattern)).toThrow("is not a POSIX extended expression"),
);

test.each(["^#?\\s*port\\b", "[[:space:]]+", "[*?]", "\\(?a\\)", "[a-z\\.\\-]", "[\\]", "\\\\d", "café"])(
  "takes %s",
  (pattern) => expect(replacing(pattern)).not.toThrow(),
);
