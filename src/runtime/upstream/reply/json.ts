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
  const quoted = MAY_BE_INEXACT.test(text) ? quoteInexactNumbers(text) : text;
  return quoted === text ? value : JSON.parse(quoted);
}

/** Leaves the parsing to `JSON.parse`, which is fast and treats `__proto__` and repeated keys rightly. */
function quoteInexactNumbers(json: string): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let result = "";
  let copied = 0;
  for (let match = token.exec(json); match !== null; match = token.exec(json)) {
    const [text] = match;
    if (text === '"') {
      token.lastIndex = endOfString(json, token.lastIndex);
    } else if (!isExact(text)) {
      result += `${json.slice(copied, match.index)}"${text}"`;
      copied = token.lastIndex;
    }
  }
  return result + json.slice(copied);
}

function endOfString(json: string, start: number): number {
  let index = start;
  while (json[index] !== '"') index += json[index] === "\\" ? 2 : 1;
  return index + 1;
}

/** An integer past 2^53 never counts, even if it prints back: as a number it could not be an argument. */
function isExact(text: string): boolean {
  if (!MAY_BE_INEXACT.test(text)) return true;
  const number = Number(text);
  if (/^-?\d+$/.test(text)) return Number.isSafeInteger(number);
  return Number.isFinite(number) && compareNumber(text, String(number)) === 0;
}
