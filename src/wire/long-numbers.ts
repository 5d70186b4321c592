import { compareNumber } from "lossless-json";

/** A double holds any 15 digits, unless the exponent takes them out of its range. */
const MAY_BE_INEXACT = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

/** Parses JSON, turning each number that JavaScript would change into a string. Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  const quoted = quoteNumbers(text);
  return quoted === text ? value : JSON.parse(quoted);
}

/**
 * Puts quotes around each long number in JSON text that `needsQuotes` picks. The parsing is left to
 * `JSON.parse`, which is fast and treats `__proto__` and repeated keys rightly.
 */
export function quoteNumbers(json: string, needsQuotes = isInexact): string {
  if (!MAY_BE_INEXACT.test(json)) return json;
  const token = /"|-?\d[\d.eE+-]*/g;
  let result = "";
  let copied = 0;
  for (let match = token.exec(json); match !== null; match = token.exec(json)) {
    const [text] = match;
    if (text === '"') {
      token.lastIndex = endOfString(json, token.lastIndex);
    } else if (MAY_BE_INEXACT.test(text) && needsQuotes(text)) {
      result += `${json.slice(copied, match.index)}"${text}"`;
      copied = token.lastIndex;
    }
  }
  return result + json.slice(copied);
}

function endOfString(json: string, start: number): number {
  let index = start;
  while (index < json.length && json[index] !== '"') index += json[index] === "\\" ? 2 : 1;
  return index + 1;
}

/** An integer past 2^53 is inexact even if it prints back, because no tool takes it as a number. */
export function isInexact(literal: string): boolean {
  const number = Number(literal);
  if (/^-?\d+$/.test(literal)) return !Number.isSafeInteger(number);
  return !Number.isFinite(number) || compareNumber(literal, String(number)) !== 0;
}
