import { createRequire } from "node:module";
import type * as Jsonc from "jsonc-parser";
import { words } from "../../../base/case.js";
import { quoteNumbers } from "../../../wire/long-numbers.js";
import { type Diagnostic, fail } from "../../diagnostics/diagnostic.js";
import { checkValues, MAX_SPEC_DEPTH, refuseSpec } from "../limits.js";
import { duplicateKey, type Syntax, TextFile, type SyntaxOutline } from "./outline.js";

const require = createRequire(import.meta.url);

export function readJson(file: TextFile): Syntax {
  try {
    return readStrictJson(file);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return readStrictJson(withoutComments(file));
  }
}

function readStrictJson(file: TextFile): Syntax {
  const { diagnostics, spans, hasLongNumber } = scanJson(file);
  const value: unknown = JSON.parse(
    hasLongNumber ? quoteNumbers(file.text, losesDigits) : file.text,
  );
  return { value, diagnostics, outline: () => outlineJson(file.text, spans) };
}

// Each also matches a whole string, so that nothing inside one is taken for syntax.
const COMMENT = /"[^"\\]*(?:\\.[^"\\]*)*"|\/\/[^\r\n]*|\/\*[^]*?\*\//g;
const TRAILING_COMMA = /"[^"\\]*(?:\\.[^"\\]*)*"|,(?=\s*[\]}])/g;

/** Blanks comments and trailing commas, keeping every position, or throws at the first real fault. */
function withoutComments(file: TextFile): TextFile {
  const jsonc = require("jsonc-parser") as typeof Jsonc;
  const visitor: Jsonc.JSONVisitor = {
    onError: (code, offset) => {
      const cutShort = file.text.slice(offset).trim() === "";
      const cause = cutShort
        ? "it ends too soon"
        : words(jsonc.printParseErrorCode(code)).join(" ");
      fail({
        code: "invalid-json",
        message: `This is not valid JSON: ${cause}.`,
        fix: "Correct the syntax here, or export the spec again.",
        location: file.at(offset),
      });
    },
  };
  jsonc.visit(file.text, visitor, { allowTrailingComma: true });
  const blank = (token: string): string =>
    token[0] === '"' ? token : token.replace(/[^\r\n]/g, " ");
  return new TextFile(file.name, file.text.replace(COMMENT, blank).replace(TRAILING_COMMA, blank));
}

const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];
const [SPACE, ZERO, NINE] = [0x20, 0x30, 0x39];
/** Deep enough for a repeated path, method or component. Checking every key would double the cost. */
const DUPLICATE_DEPTH = 3;

/** For each object or array near the top, by the offset at which it opens, that at which it closes. */
type Spans = ReadonlyMap<number, number>;

/** Runs before `JSON.parse`, to find what would exhaust its memory or what it would silently lose. */
function scanJson(file: TextFile): {
  diagnostics: Diagnostic[];
  spans: Spans;
  hasLongNumber: boolean;
} {
  const { text } = file;
  const diagnostics: Diagnostic[] = [];
  const keys: Set<string>[] = [];
  const openings: number[] = [];
  const spans = new Map<number, number>();
  let [depth, values, stringStart, stringEnd, digits, mostDigits] = [0, 0, 0, 0, 0, 0];

  for (let offset = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code <= SPACE) continue;
    digits = code >= ZERO && code <= NINE ? digits + 1 : 0;
    if (digits > mostDigits) mostDigits = digits;
    if (code === QUOTE) {
      stringStart = offset;
      offset = stringEnd = closingQuote(text, offset);
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      if (++depth > MAX_SPEC_DEPTH) refuseSpec("too-deep", file.at(offset));
      if (code === OPEN_BRACE && depth <= DUPLICATE_DEPTH) keys[depth] = new Set();
      openings[depth] = offset;
      values++;
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
      if (depth <= DUPLICATE_DEPTH) spans.set(openings[depth] ?? offset, offset);
      depth--;
    } else if (code === COMMA) {
      checkValues(++values, file.name);
    } else if (code === COLON && depth <= DUPLICATE_DEPTH) {
      const key = text.slice(stringStart + 1, stringEnd);
      if (keys[depth]?.has(key)) diagnostics.push(duplicateKey(key, file.at(stringStart)));
      keys[depth]?.add(key);
    }
  }
  return { diagnostics, spans, hasLongNumber: mostDigits > 15 };
}

/** Indexes each object or array of valid JSON when it is first asked about. */
function outlineJson(text: string, spans: Spans, offset = 0, valueOffset = offset): SyntaxOutline {
  let children: Map<string, SyntaxOutline> | undefined;
  return { offset, child: (key) => (children ??= membersAt(text, spans, valueOffset)).get(key) };
}

function membersAt(text: string, spans: Spans, from: number): Map<string, SyntaxOutline> {
  const members = new Map<string, SyntaxOutline>();
  let offset = skipSpace(text, from);
  const opener = text.charCodeAt(offset);
  if (opener !== OPEN_BRACE && opener !== OPEN_BRACKET) return members;
  do {
    const start = skipSpace(text, offset + 1);
    if (opener === OPEN_BRACKET) {
      members.set(String(members.size), outlineJson(text, spans, start));
    } else if (text.charCodeAt(start) === QUOTE) {
      const keyEnd = closingQuote(text, start) + 1;
      const key = JSON.parse(text.slice(start, keyEnd)) as string;
      members.set(key, outlineJson(text, spans, start, skipSpace(text, keyEnd) + 1));
    }
    offset = memberEnd(text, spans, start);
  } while (text.charCodeAt(offset) === COMMA);
  return members;
}

function memberEnd(text: string, spans: Spans, from: number): number {
  let depth = 0;
  for (let offset = from; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === QUOTE) offset = closingQuote(text, offset);
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      const end = spans.get(offset);
      if (end === undefined) depth++;
      else offset = end;
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) depth--;
    if (depth < 0 || (depth === 0 && code === COMMA)) return offset;
  }
  return text.length;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function skipSpace(text: string, from: number): number {
  let offset = from;
  while (text.charCodeAt(offset) <= SPACE) offset++;
  return offset;
}

/** A whole number that would be printed with other digits once it had been parsed. */
export function losesDigits(literal: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(literal) && String(Number(literal)) !== literal;
}
