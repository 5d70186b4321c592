import type { Pattern } from "./schema.js";

/** Java's and POSIX's named classes, as the inside of a character class. */
const NAMED_CLASSES = new Map([
  ["alpha", "a-zA-Z"],
  ["alnum", "a-zA-Z0-9"],
  ["digit", "0-9"],
  ["lower", "a-z"],
  ["upper", "A-Z"],
  ["xdigit", "0-9a-fA-F"],
  ["space", "\\s"],
  ["blank", " \\t"],
  ["word", "\\w"],
  ["punct", "!-\\/:-@\\[-`{-~"],
  ["graph", "!-~"],
  ["print", " -~"],
  ["cntrl", "\\x00-\\x1f\\x7f"],
]);

const ANCHORS = new Map([
  ["\\A", "^"],
  ["\\z", "$"],
  ["\\Z", "(?=\\n?$)"],
]);

const TOKEN =
  /\\Q[^]*?(?:\\E|$)|\\[pPxu]\{[^}]*\}|\\[pP][A-Z]|\\[^]|\[:[a-z]+:\]|\(\?(?:P?<(?![=!])|[>:=!]|<[=!])|\{\d+(?:,\d*)?\}|&&|[^]/gu;
const SYNTAX = /[$()*+./?[\\\]^{|}]/;
const QUANTIFIER = /^(?:[*+?]|\{\d.*)$/;
const CLASS_ESCAPE = /^\\[dDsSwWpP]/;

/** A spec's pattern as a JavaScript one that refuses nothing more, or undefined if there is none. */
export function translatePattern(original: string): Pattern | undefined {
  const literal = /^\/(\^.*|.*\$)\/([gimsu]*)$/s.exec(original);
  const [inline = "", inlineFlags = ""] = /^\^?\(\?([ims]+)\)/.exec(original) ?? [];
  const body = literal?.[1] ?? (inline.startsWith("^") ? "^" : "") + original.slice(inline.length);
  const flags = ["i", "m", "s"].filter((flag) => (literal?.[2] ?? inlineFlags).includes(flag));
  const source = rewrite(body);
  if (source === undefined) return undefined;
  // Without `u`, a property class would compile and mean its own letters.
  const needsUnicode = /\\[pPu]\{/.test(source);
  return (
    compiled(source, `${flags.join("")}u`) ??
    (needsUnicode ? undefined : compiled(source, flags.join("")))
  );
}

function compiled(source: string, flags: string): Pattern | undefined {
  try {
    return { source: new RegExp(source, flags).source, flags };
  } catch {
    return undefined;
  }
}

function rewrite(source: string): string | undefined {
  const tokens = source.match(TOKEN) ?? [];
  let result = "";
  let inClass = false;
  let hasInnerBracket = false;
  for (const [index, token] of tokens.entries()) {
    const [before = "", after = ""] = [tokens[index - 1], tokens[index + 1]];
    let text: string | undefined = token;
    if (token.startsWith("\\")) text = rewriteEscape(token, inClass);
    else if (inClass) {
      if (token === "&&") return undefined;
      if (token.startsWith("[:")) text = NAMED_CLASSES.get(token.slice(2, -2));
      if (token === "-" && (CLASS_ESCAPE.test(before) || CLASS_ESCAPE.test(after))) text = "\\-";
      // Elsewhere, a bracket that comes first in a class is one of its characters.
      const isFirst = before === "[" || (before === "^" && tokens[index - 2] === "[");
      hasInnerBracket ||= token === "[" || (token === "]" && isFirst);
      inClass = token !== "]";
    } else if (token === "[") inClass = true;
    // Java nests classes, where JavaScript would read a class and then a bracket.
    else if (token === "]") text = hasInnerBracket ? undefined : "\\]";
    else if (token === "(?P<") text = "(?<";
    // Atomic groups and possessive quantifiers only ever match less.
    else if (token === "(?>") text = "(?:";
    else if (token === "+" && QUANTIFIER.test(before)) text = "";
    // Newer versions of Node know inline flags, but the server must run on all of them.
    else if (token === "(" && after === "?") return undefined;
    else if (token === "{" && after === ",") return undefined;
    else if (token === "{" || token === "}") text = `\\${token}`;
    if (text === undefined) return undefined;
    result += text;
  }
  return result;
}

function rewriteEscape(token: string, inClass: boolean): string | undefined {
  const letter = token.slice(1);
  if (token.startsWith("\\Q")) {
    return token.replace(/^\\Q|\\E$/g, "").replace(new RegExp(SYNTAX, "g"), "\\$&");
  }
  if (/^\\[xu]\{/.test(token)) return `\\u${token.slice(2)}`;
  if (/^\\[pP]./.test(token)) return rewriteProperty(token, inClass);
  if (ANCHORS.has(token)) return inClass ? undefined : ANCHORS.get(token);
  if (/^[A-Za-z]$/.test(letter)) return /[bBcdDfknrsStuvwWx]/.test(letter) ? token : undefined;
  const isNeeded = SYNTAX.test(letter) || /\d/.test(letter) || (inClass && letter === "-");
  return isNeeded ? token : letter;
}

function rewriteProperty(token: string, inClass: boolean): string | undefined {
  const name = token.slice(2).replace(/^\{|\}$/g, "");
  const isNegated = token[1] === "P";
  const ascii = NAMED_CLASSES.get(name.toLowerCase());
  if (ascii && !compiled(token, "u")) {
    if (!inClass) return `[${isNegated ? "^" : ""}${ascii}]`;
    return isNegated ? undefined : ascii;
  }
  const bare = name.replace(/^(?:Is|script=)/, "");
  return [name, bare, `Script=${bare}`]
    .map((candidate) => `${token.slice(0, 2)}{${candidate}}`)
    .find((candidate) => compiled(candidate, "u"));
}
