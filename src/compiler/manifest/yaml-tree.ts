import { isNumber, LosslessNumber } from "lossless-json";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from "yaml";
import { type Diagnostic, fail, KilnError, type Location } from "../diagnostics/diagnostic.js";

export type KeyPath = readonly PropertyKey[];

export interface YamlTree {
  value: unknown;
  /** Faults that did not stop the reading. */
  diagnostics: Diagnostic[];
  /** The place of a key, or of its nearest ancestor that exists. */
  locate: (path: KeyPath, part?: "key" | "value") => Location;
}

type Pairs = Map<string, { key: Node; value: unknown }>;
type Position = (offset: number) => Location;

// The library's own check for repeated keys is quadratic, which shows at a thousand tools.
const OPTIONS = { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;

// Each replaces one brace, so that columns stay right.
const [OPEN, CLOSE] = ["\ue000", "\ue001"];
const BARE_VARIABLE = /(?<=[/=])\{([\w.+?,-]+)\}/g;

/** Reads a manifest's YAML, keeping positions and the digits of numbers. */
export function readYamlTree(text: string, file: string): YamlTree {
  const lines = new LineCounter();
  const at: Position = (offset) => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const diagnostics: Diagnostic[] = [];
  const asWritten = parseDocument(text, { ...OPTIONS, lineCounter: lines });
  const document =
    asWritten.errors.length > 0 ? recover(text, asWritten, at, diagnostics) : asWritten;

  const pairsOf = new Map<Node, Pairs>();
  visit(document, {
    Map(_, map) {
      const pairs: Pairs = new Map();
      pairsOf.set(map, pairs);
      for (const { key, value } of map.items) {
        if (!isScalar(key) || typeof key.value === "symbol") continue;
        const name = key.source ?? "";
        const first = pairs.get(name)?.key;
        if (first) diagnostics.push(repeatedKey(name, at(start(first)), at(start(key))));
        pairs.set(name, { key, value });
      }
    },
    Scalar(place, scalar, ancestors) {
      if (document !== asWritten && typeof scalar.value === "string") {
        scalar.value = scalar.value.replaceAll(OPEN, "{").replaceAll(CLOSE, "}");
      }
      if (place === "key" && typeof scalar.value === "number") scalar.value = scalar.source;
      if (typeof scalar.value === "number") keepDigits(scalar, ancestors.some(isFixedValue));
    },
  });

  const locate: YamlTree["locate"] = (path, part = "key") => {
    let node: unknown = document.contents;
    let marked = node;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node) ? pairsOf.get(node)?.get(String(step)) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      marked = (part === "value" && isScalar(node) ? node : pair?.key) ?? node ?? marked;
    }
    return at(isNode(marked) ? start(marked) : 0);
  };

  return { value: toValue(document, file), diagnostics, locate };
}

/** Reads past an unquoted `{id}`, the commonest typo, so that the other errors show in the same run. */
function recover(
  text: string,
  broken: Document,
  at: Position,
  diagnostics: Diagnostic[],
): Document {
  const faultyLines = ({ errors }: Document): Set<number | undefined> =>
    new Set(errors.map(({ pos }) => at(pos[0]).line));
  const before = faultyLines(broken);
  const typos = new Map<number | undefined, Diagnostic>();
  const masked = text.replace(BARE_VARIABLE, (variable: string, name: string, offset: number) => {
    const location = at(offset);
    if (!before.has(location.line)) return variable;
    if (!typos.has(location.line)) typos.set(location.line, unquotedBraces(variable, location));
    return `${OPEN}${name}${CLOSE}`;
  });
  const document = parseDocument(masked, OPTIONS);
  const after = faultyLines(document);
  for (const [line, typo] of typos) if (!after.has(line)) diagnostics.push(typo);
  const [error] = document.errors;
  if (error) throw new KilnError([...diagnostics, syntaxError(error, at(error.pos[0]))]);
  return document;
}

function start(node: Node): number {
  return node.range?.[0] ?? 0;
}

function isFixedValue(ancestor: object): boolean {
  return "key" in ancestor && isScalar(ancestor.key) && ancestor.key.value === "value";
}

/** Keeps `000123` and 19-digit ids exactly as written, and `12.10` too in a fixed value. */
function keepDigits(scalar: Scalar, isFixed: boolean): void {
  const written = scalar.source ?? "";
  if (String(scalar.value) === written) return;
  if (isFixed) scalar.value = isNumber(written) ? new LosslessNumber(written) : written;
  else if (/^[+-]?\d+$/.test(written)) scalar.value = written;
}

function toValue(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    return fail({
      code: "manifest-syntax",
      message: `The manifest's anchors cannot be followed: ${(error as Error).message}.`,
      fix: "Define each anchor (&name) before its aliases (*name), and quote text that starts with *.",
      location: { file },
    });
  }
}

function unquotedBraces(variable: string, location: Location): Diagnostic {
  return {
    severity: "error",
    code: "unquoted-braces",
    message: `Inside { } or [ ], YAML reads an unquoted ${variable} as a mapping.`,
    fix: `Put the whole value in quotes, as in "GET /items/${variable}".`,
    location,
  };
}

function repeatedKey(name: string, first: Location, location: Location): Diagnostic {
  return {
    severity: "error",
    code: "duplicate-name",
    message: `Duplicate name: "${name}" is already defined on line ${first.line}.`,
    fix: "Rename or remove one of the two.",
    location,
  };
}

function syntaxError(error: YAMLError, location: Location): Diagnostic {
  return {
    severity: "error",
    code: "manifest-syntax",
    message: `This is not valid YAML: ${error.message}.`,
    fix:
      error.code === "TAB_AS_INDENT"
        ? "Indent with spaces."
        : 'Check the indentation, and put quotes around text that holds ": ", " #" or braces.',
    location,
  };
}
