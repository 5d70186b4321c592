import { createRequire } from "node:module";
import type * as Yaml from "js-yaml";
import { wordSet } from "../../../base/case.js";
import { isObject, type JsonObject, setOwn } from "../../../base/json.js";
import { type Diagnostic, fail } from "../../diagnostics/diagnostic.js";
import { checkValues, MAX_EXPANSION_BYTES, MAX_SPEC_DEPTH, refuseSpec } from "../limits.js";
import { losesDigits } from "./json.js";
import { duplicateKey, type Syntax, type SyntaxOutline, type TextFile } from "./outline.js";

const require = createRequire(import.meta.url);

const NUMBER = /^(?:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;
const MAX_MERGED_KEYS = 1_000_000;

/** Common results of pasting or merging text, for which the parser's own message is no help. */
const PASTED = [
  {
    pattern: /^```/m,
    cause: "it is inside a Markdown code fence",
    fix: "Remove the lines of backticks.",
  },
  { pattern: /^<{7} /m, cause: "it has a merge conflict", fix: "Resolve the conflict." },
  {
    pattern: /^ *(?:[\w$-]+:|-)?[\u00a0\u3000]/m,
    cause: "a no-break or full-width space stands where a plain space belongs",
    fix: "Replace it, and any others, with a plain space.",
  },
];

type Library = typeof Yaml & { types: Record<"null" | "bool" | "merge", Yaml.Type> };
type Listener = (event: "open" | "close", state: Yaml.State & { result?: unknown }) => void;

class DuplicateKey extends Error {}

export function readYaml(file: TextFile): Syntax {
  const diagnostics: Diagnostic[] = [];
  let values = 0;
  const countValues: Listener = (event) => {
    if (event === "open") checkValues(++values, file.name);
  };
  let root: unknown;
  try {
    root = load(file, countValues, { duplicates: false });
  } catch (error) {
    if (!(error instanceof DuplicateKey)) throw error;
    values = 0;
    root = load(file, countValues, { duplicates: true });
    outlineYaml(file, (key, offset) => diagnostics.push(duplicateKey(key, file.at(offset))));
  }
  return { value: toJsonTree(root, file), diagnostics, outline: () => outlineYaml(file) };
}

function load(file: TextFile, listener: Listener, allow: { duplicates: boolean }): unknown {
  const yaml = require("js-yaml") as Library;
  const options = {
    schema: jsonLikeSchema(yaml),
    listener,
    json: allow.duplicates,
    maxDepth: MAX_SPEC_DEPTH,
    maxTotalMergeKeys: MAX_MERGED_KEYS,
  };
  let documents: unknown[];
  try {
    documents = yaml.loadAll(file.text, null, options).filter((document) => document != null);
  } catch (error) {
    if (error instanceof yaml.YAMLException) explain(error, file);
    throw error;
  }
  if (documents.length > 1) {
    fail({
      code: "invalid-yaml",
      message: `This file holds ${documents.length} YAML documents, and a spec is one.`,
      fix: "Put the part between two --- lines in a file of its own.",
      location: { file: file.name },
    });
  }
  return documents[0];
}

/** YAML 1.2 with merge keys. Dates, `yes` and `no` stay text, and no number loses its spelling. */
function jsonLikeSchema({ FAILSAFE_SCHEMA, Type, types }: Library): Yaml.Schema {
  const numbers = ["int", "float"].map(
    (name) =>
      new Type(`tag:yaml.org,2002:${name}`, {
        kind: "scalar",
        resolve: (text: string) => NUMBER.test(text),
        construct: (text: string) =>
          String(Number(text)) === text ? Number(text) : SPELLED + text,
      }),
  );
  // Tags such as !!timestamp, !!binary or a Java class name add nothing that JSON can hold.
  const otherTags = (["scalar", "sequence", "mapping"] as const).map(
    (kind) => new Type("tag:", { kind, multi: true }),
  );
  return FAILSAFE_SCHEMA.extend({
    implicit: [types.null, types.bool, ...numbers, types.merge],
    explicit: otherTags,
  });
}

function explain(error: Yaml.YAMLException, file: TextFile): never {
  const location = error.mark ? file.at(error.mark.position) : { file: file.name };
  if (error.reason === "duplicated mapping key") throw new DuplicateKey();
  if (error.reason.includes("maxDepth")) refuseSpec("too-deep", location);
  if (/maxTotalMergeKeys|merge sequence size/.test(error.reason))
    refuseSpec("alias-expansion", location);
  const pasted = PASTED.find(({ pattern }) => pattern.test(file.text));
  return fail({
    code: "invalid-yaml",
    message: `This is not valid YAML: ${pasted?.cause ?? error.reason}.`,
    fix:
      pasted?.fix ??
      "Check the indentation here, and quote any text that holds a colon or starts with a symbol.",
    location: pasted ? file.at(file.text.search(pasted.pattern)) : location,
  });
}

interface Node extends SyntaxOutline {
  result?: unknown;
  isKey?: boolean;
  members?: Map<string, SyntaxOutline>;
}

/** js-yaml keeps no positions, but tells a listener where each node opens and closes. */
function outlineYaml(
  file: TextFile,
  onDuplicate?: (key: string, offset: number) => void,
): SyntaxOutline {
  const colon = /[ \t]*:/y;
  const document = { offset: 0, children: [] as Node[] };
  const open = [document];
  const listener: Listener = (event, { position, result }) => {
    if (event === "open") return void open.push({ offset: position, children: [] });
    const { offset, children } = open.pop() ?? document;
    const [first] = children;
    // A node is first tried as the key of a mapping, which wraps it once more.
    const wrapped = children.length === 1 && first !== undefined && first.result === result;
    const members = wrapped ? first.members : membersOf(result, children, onDuplicate);
    colon.lastIndex = position;
    const isKey = colon.test(file.text);
    open
      .at(-1)
      ?.children.push({ offset, result, isKey, members, child: (key) => members?.get(key) });
  };
  load(file, listener, { duplicates: true });
  return (
    document.children.find((node) => node.result != null) ?? { offset: 0, child: () => undefined }
  );
}

function membersOf(
  result: unknown,
  children: Node[],
  onDuplicate?: (key: string, offset: number) => void,
): Map<string, SyntaxOutline> | undefined {
  if (children.length === 0) return undefined;
  if (Array.isArray(result)) return new Map(children.map((child, index) => [String(index), child]));
  const members = new Map<string, SyntaxOutline>();
  for (let index = 0; index < children.length; index++) {
    const node = children[index];
    if (!node?.isKey) continue;
    const key = String(node.result).replace(SPELLED, "");
    const inner = children[++index]?.members;
    if (members.has(key) && key !== "<<") onDuplicate?.(key, node.offset);
    members.set(key, { offset: node.offset, child: (name) => inner?.get(name) });
  }
  return members;
}

/** Marks a number such as `1.10` or `007`, whose meaning depends on where it stands. */
const SPELLED = "\0number:";

const TEXT_KEYS = wordSet(
  "openapi swagger version title name summary description operationId pattern tags required",
);
const VALUE_KEYS = new Set(["enum", "const", "default", "example", "examples"]);
/** The least that a value takes as JSON, with its punctuation. */
const VALUE_BYTES = 8;

/** Turns what js-yaml built into a JSON tree, in which no two places share an object. */
function toJsonTree(root: unknown, file: TextFile): unknown {
  const ownBytes = file.text.length * 2;
  if (expandedBytes(root, file) > ownBytes + MAX_EXPANSION_BYTES)
    refuseSpec("alias-expansion", { file: file.name });

  const copy = (value: unknown, key: string, owner: JsonObject, depth: number): unknown => {
    if (depth > MAX_SPEC_DEPTH) refuseSpec("too-deep", { file: file.name });
    if (typeof value === "string" && value.startsWith(SPELLED)) {
      return settleNumber(value.slice(SPELLED.length), key, owner);
    }
    if (Array.isArray(value)) return value.map((item) => copy(item, key, owner, depth + 1));
    if (!isObject(value)) return value;
    const result = {};
    for (const name of Object.keys(value)) {
      const text = name.startsWith(SPELLED) ? name.slice(SPELLED.length) : name;
      setOwn(result, text, copy(value[name], text, value, depth + 1));
    }
    return result;
  };
  return copy(root, "", {}, 0);
}

/** Measures each shared node once, so that excessive aliasing is refused before it is expanded. */
function expandedBytes(root: unknown, file: TextFile): number {
  const sizes = new Map<object, number | "open">();
  const measure = (value: unknown, depth: number): number => {
    if (typeof value === "string") return VALUE_BYTES + value.length;
    if (typeof value !== "object" || value === null) return VALUE_BYTES;
    const known = sizes.get(value);
    if (known === "open") refuseSpec("alias-cycle", { file: file.name });
    if (known !== undefined) return known;
    if (depth > MAX_SPEC_DEPTH) refuseSpec("too-deep", { file: file.name });
    sizes.set(value, "open");
    // An object costs far more memory than its two braces.
    let size = 4 * VALUE_BYTES;
    for (const child of Object.values(value)) size += measure(child, depth + 1);
    if (isObject(value)) for (const key of Object.keys(value)) size += key.length;
    sizes.set(value, size);
    return size;
  };
  return measure(root, 0);
}

function settleNumber(literal: string, key: string, owner: JsonObject): string | number {
  const number = Number(literal);
  if (TEXT_KEYS.has(key) || losesDigits(literal) || !Number.isFinite(number)) return literal;
  const declared = owner.type ?? (isObject(owner.schema) ? owner.schema.type : undefined);
  const types = VALUE_KEYS.has(key) ? [declared].flat() : [];
  if (types.includes("integer") || types.includes("number")) return number;
  return types.includes("string") || /^(0\d|\+)/.test(literal) ? literal : number;
}
