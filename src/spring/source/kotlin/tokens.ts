// Splits Kotlin into tokens, and respells those that the grammar misreads. No line moves.

const TOKEN =
  /\/\/.*|\/\*|\$*"(?:"")?|'(?:\\.[\da-fA-F]*|[^'\\\n])'|`[^`\n]+`|[\p{L}_][\p{L}\p{N}_]*|\[\s*\]|::|\S/gu;
/** These are also ordinary names, and the grammar takes them for keywords wherever they stand. */
const SOFT_KEYWORD =
  /^(?:open|override|final|abstract|public|private|protected|internal|sealed|external|suspend|inline|infix|operator|dynamic|where|by|init)$/;
const FOLLOWS_NAME = /^[ \t]*(?:[=.,:)?!}]|$)/;

export interface Token {
  text: string;
  /** The spaces and comments before it. */
  gap: string;
  isOnNewLine: boolean;
}

export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

export function tokensOf(source: string): Token[] {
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
