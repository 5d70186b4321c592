import { createRequire } from "node:module";
import type * as Jsonc from "jsonc-parser";
import { quoteNumbers } from "../../../wire/long-numbers.js";
import { fail } from "../../diagnostics/diagnostic.js";
import { words } from "../../../base/case.js";
import { outlineJson, scanJson, type Token } from "./json-scan.js";
import { losesDigits } from "./numbers.js";
import { duplicateKey, type Syntax, TextFile } from "./outline.js";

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
  const { duplicates, spans } = scanJson(file);
  return {
    value: JSON.parse(quoteNumbers(file.text, losesDigits)),
    diagnostics: duplicates.map((key) => duplicateKey(key.text, file.at(key.offset))),
    outline: () => outlineJson(file.text, spans),
  };
}

/** Blanks comments and trailing commas, keeping every position, or throws at the first real fault. */
function withoutComments(file: TextFile): TextFile {
  const jsonc = require("jsonc-parser") as typeof Jsonc;
  const extras: Token[] = [];
  let comma: Token | undefined;
  const onValue = (): void => (comma = undefined);
  const onEnd = (): void => {
    if (comma) extras.push(comma);
    comma = undefined;
  };
  const visitor: Jsonc.JSONVisitor = {
    onComment: (offset, length) => {
      extras.push({ offset, text: file.text.slice(offset, offset + length) });
    },
    onSeparator: (text, offset) => (comma = text === "," ? { offset, text } : undefined),
    onLiteralValue: onValue,
    onObjectBegin: onValue,
    onArrayBegin: onValue,
    onObjectEnd: onEnd,
    onArrayEnd: onEnd,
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
  extras.sort((a, b) => a.offset - b.offset);
  return new TextFile(file.name, blank(file.text, extras));
}

function blank(text: string, tokens: Token[]): string {
  let [result, copied] = ["", 0];
  for (const token of tokens) {
    result += text.slice(copied, token.offset) + token.text.replace(/[^\r\n]/g, " ");
    copied = token.offset + token.text.length;
  }
  return result + text.slice(copied);
}
