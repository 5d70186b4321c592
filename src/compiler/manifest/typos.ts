import { isScalar, parseDocument, visit } from "yaml";
import type { Diagnostic } from "../diagnostics/diagnostic.js";

interface Typo {
  pattern: RegExp;
  message: string;
  fix: string;
}

/** Mistakes made by pasting or by a Chinese input method. Each looks right in an editor. */
const TYPOS: Typo[] = [
  {
    pattern: /\r(?!\n)/g,
    message: "This line ends with a carriage return alone, which YAML does not read as a line end.",
    fix: "Save the file with LF or CRLF line endings.",
  },
  {
    pattern: /^```/gm,
    message: "This is a Markdown code fence.",
    fix: "Remove the ``` lines.",
  },
  {
    pattern: /：(?<=(?:^|[{,])[ -]*[\w.-]+：)/gm,
    message: "This is a full-width colon, so YAML sees no key.",
    fix: 'Replace it with ":" and a space.',
  },
  {
    pattern: /[\u00a0\u3000](?<=(?:^ *-?|[\w"']:).)/gm,
    message: "This is a no-break or full-width space, which YAML reads as a letter.",
    fix: "Replace it, and others like it, with ordinary spaces.",
  },
];

/** Reports such a typo instead of the misleading errors that it causes. */
export function withLikelyCause(errors: Diagnostic[], text: string, file: string): Diagnostic[] {
  if (errors.length === 0) return errors;
  const quoted = quotedRanges(text);
  const typos = TYPOS.flatMap(({ pattern, message, fix }): Diagnostic[] => {
    const found = [...text.matchAll(pattern)].find(
      ({ index }) => !quoted.some(([start, end]) => start < index && index < end),
    );
    if (!found) return [];
    const lines = text.slice(0, found.index).split("\n");
    const location = { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
    return [{ severity: "error", code: "manifest-syntax", message, fix, location }];
  });
  const isElsewhere = ({ code, location }: Diagnostic): boolean =>
    !["manifest-syntax", "not-a-manifest"].includes(code) &&
    !typos.some((typo) => typo.location?.line === location?.line);
  return typos.length === 0 ? errors : [...typos, ...errors.filter(isElsewhere)];
}

/** The ranges of quoted and block text, where any character may stand. */
function quotedRanges(text: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  visit(parseDocument(text, { uniqueKeys: false }), (_, node) => {
    if (isScalar(node) && node.type !== "PLAIN" && node.range)
      ranges.push([node.range[0], node.range[1]]);
  });
  return ranges;
}
