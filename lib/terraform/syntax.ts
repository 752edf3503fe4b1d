const ESCAPES: Record<string, string> = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** An HCL string that evaluates to `text`. Every `$` and `%` is spelled by number, so no template can begin. */
export function stringLiteral(text: string): string {
  const escaped = text.replace(/[^ -~]|["\\$%]/gu, (character) => {
    const code = character.codePointAt(0)!.toString(16);
    return ESCAPES[character] ?? (code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`);
  });
  return `"${escaped}"`;
}

/** The HCL expression that means what `template` means as a string in Terraform JSON, which is how tokens resolve. */
export function templateSource(template: string): string {
  if (template.startsWith("${") && endOfBraces(template, 1) === template.length) return `(${template.slice(2, -1)})`;
  let source = "";
  for (let at = 0; at < template.length;) {
    const end = endOfTemplatePiece(template, at);
    const piece = template.slice(at, end);
    source += ESCAPES[piece] ?? piece;
    at = end;
  }
  return `"${source}"`;
}

/** The other way round. A string without escapes is such a template already. */
export function templateOf(source: string): string {
  const isPlainString = source.startsWith('"') && !source.includes("\\") && endOfQuotes(source, 0) === source.length;
  return isPlainString ? source.slice(1, -1) : `\${${source}}`;
}

/** A piece is one character, an escaped opening, or a whole `${...}` or `%{...}`. */
function endOfTemplatePiece(text: string, start: number): number {
  if (text.startsWith("$${", start) || text.startsWith("%%{", start)) return start + 3;
  if (text.startsWith("${", start) || text.startsWith("%{", start)) return endOfBraces(text, start + 1);
  return start + 1;
}

function endOfBraces(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== "}") {
    if (text[at] === "{") at = endOfBraces(text, at);
    else at = text[at] === '"' ? endOfQuotes(text, at) : at + 1;
  }
  return at + 1;
}

function endOfQuotes(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at = text[at] === "\\" ? at + 2 : endOfTemplatePiece(text, at);
  return at + 1;
}

/**
 * What each traversal in an expression starts with, like `["var", "region"]` or `["data", "http.list"]`.
 * Variables of a `for` are left out.
 */
export function referencesIn(source: string): [string, string][] {
  const tokens = tokensOf(source);
  const bound = new Set(
    tokens.flatMap((token, i) => (token !== "for" ? [] : [tokens[i + 1], tokens[i + 2] === "," ? tokens[i + 3] : ""])),
  );
  return tokens.flatMap((token, i): [string, string][] =>
    isName(token) && tokens[i - 1] !== "." && tokens[i + 1] === "." && isName(tokens[i + 2] ?? "") && !bound.has(token)
      ? [[token, tokens.slice(i + 2, token === "data" ? i + 5 : i + 3).join("")]]
      : [],
  );
}

function isName(token: string): boolean {
  return /^[\p{L}_]/u.test(token);
}

/** Names and signs. Of a string, only what it interpolates is kept. */
function tokensOf(source: string): string[] {
  const tokens: string[] = [];
  const next = /[\p{L}_][\p{L}\p{N}_-]*|\S/gu;
  for (let match = next.exec(source); match; match = next.exec(source)) {
    tokens.push(match[0]);
    if (match[0] !== '"') continue;
    next.lastIndex = endOfQuotes(source, match.index);
    for (let at = match.index + 1; at < next.lastIndex - 1;) {
      const end = source[at] === "\\" ? at + 2 : endOfTemplatePiece(source, at);
      if (source[at + 1] === "{" && end > at + 2) {
        tokensOf(source.slice(at + 2, end)).forEach((each) => tokens.push(each));
      }
      at = end;
    }
  }
  return tokens;
}
