// The grammar gives up on a whole class when one statement in it has a form that it lacks, and
// takes some annotated classes for expressions. So it is shown a file's declarations alone, in
// forms that it reads reliably, and each body separately. No rewrite here moves a line.

import { blank, type Token, tokensOf } from "./tokens.js";

export interface Outline {
  /** The file in forms that the grammar knows, with no comments but KDoc. */
  code: string;
  /** The same with the inside of every block and lambda blanked, so that offsets agree. */
  declarations: string;
  /** The lines on which a controller's or a mapping's annotation stands. */
  mappedLines: number[];
}

const MAPPED = /^@[\w.]*(?:Mapping|Controller)\b/;
const ONE_RETURN = /^\s*return [^{}\n]*\s*$/;

export function outlineOf(source: string): Outline {
  const tokens = tokensOf(source.replace(/\r\n?/g, "\n"));
  const outline: Outline = { code: "", declarations: "", mappedLines: [] };
  let line = 1;
  const write = (text: string, shown = text): void => {
    outline.code += text;
    outline.declarations += shown;
    line += text.split("\n").length - 1;
  };

  let parentheses = 0;
  let opensClass = false;
  let inAnnotations = false;
  for (let at = 0; at < tokens.length; at++) {
    const { text, gap, isOnNewLine } = tokens[at]!;
    const previous = tokens[at - 1]?.text;
    const next = tokens[at + 1]?.text;
    const isLevel = parentheses === 0;
    // A member must end before its class does.
    if (text === "}" && !isOnNewLine && previous !== "{" && previous !== ";") write(";");
    write(gap);

    if (text === "{" && !(opensClass && isLevel)) {
      const end = closingOf(tokens, at);
      const inside = tokens
        .slice(at + 1, end + 1)
        .map((each) => each.gap + each.text)
        .join("")
        .slice(0, -1);
      write(`{${inside}}`, `{${ONE_RETURN.test(inside) ? inside : blank(inside)}}`);
      at = end;
      continue;
    }
    if (text === "@") {
      const name = tokens
        .slice(at, at + 16)
        .map((each) => each.gap.slice(0, 1) + each.text)
        .join("")
        .trim();
      if (MAPPED.test(name)) outline.mappedLines.push(line);
      // A modifier in front leaves the grammar no way to take what follows for an expression.
      if (isLevel && isOnNewLine && !inAnnotations && next !== "file" && startsClass(tokens, at)) {
        write("external ");
        inAnnotations = true;
      }
    }
    if (text === "(" || text === "[") parentheses++;
    else if (text === ")" || text === "]") parentheses = Math.max(parentheses - 1, 0);
    else if (isLevel && previous !== "::" && previous !== ".") {
      if (/^(?:class|interface|object)$/.test(text))
        [opensClass, inAnnotations] = [next !== ":" || previous === "companion", false];
      else if (/^(?:fun|val|var|init|typealias|[{}])$/.test(text)) opensClass = false;
    }
    // In `: Store by delegate {` the grammar takes the class's body for a lambda.
    if (text === "by" && opensClass && isLevel) {
      while (/^(?:[\p{L}_]|\.)/u.test(tokens[at + 1]?.text ?? "") && !tokens[at + 1]?.isOnNewLine)
        at++;
      if (tokens[at + 1]?.text === "(") {
        const end = closingOf(tokens, at + 1);
        write(
          blank(
            tokens
              .slice(at + 1, end + 1)
              .map((each) => each.gap + each.text)
              .join(""),
          ),
        );
        at = end;
      }
    } else write(text);
  }
  write("\n");
  return outline;
}

/** Whether the annotations that start here belong to a class. */
function startsClass(tokens: Token[], start: number): boolean {
  for (let at = start; at < tokens.length; at++) {
    const { text } = tokens[at]!;
    if (text === "(") at = closingOf(tokens, at);
    else if (/^(?:class|interface|object)$/.test(text)) return true;
    else if (/^(?:fun|val|var|constructor|get|set|[{},;=])$/.test(text)) return false;
  }
  return false;
}

function closingOf(tokens: Token[], start: number): number {
  const [open, close] = tokens[start]?.text === "(" ? "()" : "{}";
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    if (tokens[at]?.text === open) depth++;
    else if (tokens[at]?.text === close && --depth === 0) return at;
  }
  return tokens.length - 1;
}
