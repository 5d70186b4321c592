// The grammar gives up on a whole class when one statement in it has a form that it lacks, and
// takes some annotated classes for expressions. So it is shown a file's declarations alone, in
// forms that it reads reliably, and each body separately. No rewrite here moves a line.

export interface KotlinOutline {
  /** The file in forms that the grammar knows, with no comments but KDoc. */
  code: string;
  /** The same with the inside of every block and lambda blanked, so that offsets agree. */
  declarations: string;
  /** The lines on which a controller's or a mapping's annotation stands. */
  mappedLines: number[];
}

const MAPPED = /^@[\w.]*(?:Mapping|Controller)\b/;
const ONE_RETURN = /^\s*return [^{}\n]*\s*$/;

export function outlineOf(source: string): KotlinOutline {
  const tokens = tokensOf(source.replace(/\r\n?/g, "\n"));
  const outline: KotlinOutline = { code: "", declarations: "", mappedLines: [] };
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
      const inside = textOf(tokens.slice(at + 1, end + 1)).slice(0, -1);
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
        write(blank(textOf(tokens.slice(at + 1, end + 1))));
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

// Splits Kotlin into tokens, and respells those that the grammar misreads. No line moves.

const TOKEN =
  /\/\/.*|\/\*|\$*"(?:"")?|'(?:\\.[\da-fA-F]*|[^'\\\n])'|`[^`\n]+`|[\p{L}_][\p{L}\p{N}_]*|\[\s*\]|::|\S/gu;
/** These are also ordinary names, and the grammar takes them for keywords wherever they stand. */
const SOFT_KEYWORD =
  /^(?:open|override|final|abstract|public|private|protected|internal|sealed|external|suspend|inline|infix|operator|dynamic|where|by|init)$/;
const FOLLOWS_NAME = /^[ \t]*(?:[=.,:)?!}]|$)/;

interface Token {
  text: string;
  /** The spaces and comments before it. */
  gap: string;
  isOnNewLine: boolean;
}

function textOf(tokens: Token[]): string {
  return tokens.map(({ gap, text }) => gap + text).join("");
}

function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  const pattern = new RegExp(TOKEN);
  let gap = "";
  let end = 0;
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    let [text] = match;
    gap += source.slice(end, match.index);
    if (text === "/*") pattern.lastIndex = endOfComment(source, match.index);
    else if (/^\$*"/.test(text))
      ({ text, end: pattern.lastIndex } = readString(source, match.index, text));
    end = pattern.lastIndex;

    if (/^\/[/*]/.test(text)) {
      const comment = source.slice(match.index, end);
      gap += /^\/\*\*[^/]/.test(comment) ? comment : blank(comment);
      continue;
    }
    if (/^\[\s*\]$/.test(text)) text = `arrayOf(${text.slice(1, -1)})`;
    else if (SOFT_KEYWORD.test(text) && isName(source, end, tokens.at(-1)?.text))
      text = `\`${text}\``;
    // Type arguments may end in a comma.
    else if (text === "," && /^\s*>/.test(source.slice(end, end + 200))) text = "";
    tokens.push({ text, gap, isOnNewLine: gap.includes("\n") || tokens.length === 0 });
    gap = "";
  }
  return tokens;
}

function isName(source: string, end: number, previous = ""): boolean {
  const rest = /^.*/.exec(source.slice(end, end + 40))?.[0] ?? "";
  const isModifier = rest.trim() === "" && !/^(?:[.=(,]|return)$/.test(previous);
  return previous === "." || (FOLLOWS_NAME.test(rest) && !isModifier);
}

/** Comments nest in Kotlin. */
function endOfComment(source: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return source.length;
}

/**
 * Rewrites any string as an ordinary one whose templates all have braces, since the grammar knows
 * neither `$$"…"` nor `"$name"`. The lines of a raw string follow it as blank ones inside parentheses.
 */
function readString(source: string, start: number, opening: string): { text: string; end: number } {
  const dollars = "$".repeat(Math.max(opening.indexOf('"'), 1));
  const isRaw = opening.endsWith('"""');
  const part = new RegExp(
    `(${isRaw ? '"""(?!")' : '"|(?=\\n)'})|${dollars.replaceAll("$", "\\$")}(?:(\\{)|([\\p{L}_][\\p{L}\\p{N}_]*))|${isRaw ? "" : "(\\\\.)|"}[\\s\\S]`,
    "uy",
  );
  part.lastIndex = start + opening.length;
  let text = "";
  let end = source.length;
  for (let match = part.exec(source); match; match = part.exec(source)) {
    const [whole, closing, brace, name, escape] = match;
    if (closing !== undefined) {
      end = part.lastIndex;
      break;
    }
    if (brace) {
      const inner = endOfTemplate(source, part.lastIndex);
      const code = tokensOf(source.slice(part.lastIndex, inner)).map(
        (each) => (each.gap ? " " : "") + each.text,
      );
      text += `\${${code.join("").replaceAll("\n", " ")}}`;
      part.lastIndex = inner + 1;
    } else if (name) text += `\${${name}}`;
    else text += escape ?? (whole === "$" ? "\\$" : JSON.stringify(whole).slice(1, -1));
  }
  const breaks = source.slice(start, end).replace(/[^\n]/g, "");
  return { text: breaks ? `("${text}"${breaks})` : `"${text}"`, end };
}

function endOfTemplate(source: string, start: number): number {
  const marks = /[{}]|\$*"(?:"")?|'(?:\\.|[^'\\\n])'/g;
  marks.lastIndex = start;
  let depth = 1;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    if (mark[0].endsWith('"')) marks.lastIndex = readString(source, mark.index, mark[0]).end;
    else if (mark[0] === "{") depth++;
    else if (mark[0] === "}" && --depth === 0) return mark.index;
  }
  return source.length;
}
