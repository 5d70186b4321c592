import { isScalar, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { isObject, type JsonObject } from "../../base/json.js";
import { type Diagnostic, fail, KilnError } from "../diagnostics/diagnostic.js";
import { decodeFile } from "../input/decode.js";
import { checkPart } from "./issues.js";
import {
  ENTRY_SCHEMAS,
  type Manifest,
  MANIFEST_FILE,
  MANIFEST_VERSION,
  ManifestSettings,
} from "./manifest.js";
import { apiSettingsOf, type Draft, type DraftedEntry, printManifest } from "./print.js";
import { readYamlTree, type YamlTree } from "./yaml-tree.js";

export interface ParsedManifest {
  /** Leaves out the entries that are malformed. */
  manifest: Manifest;
  text: string;
  /** Errors that did not stop the reading, to be shown together with the plan's. */
  diagnostics: Diagnostic[];
  locate: YamlTree["locate"];
}

/** Reads `mcp.yaml`. It throws only when too little can be read to look for further errors. */
export function parseManifest(content: string | Uint8Array, file: string): ParsedManifest {
  const text = typeof content === "string" ? content : decodeFile(content, file);
  try {
    const parsed = checkManifest(readYamlTree(text, file), text, file);
    return { ...parsed, diagnostics: withLikelyCause(parsed.diagnostics, text, file) };
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    throw new KilnError(withLikelyCause([...error.diagnostics], text, file), { cause: error });
  }
}

/** A new manifest, as if printed and read again. Its text is parsed only to locate a diagnostic. */
export function manifestOf(draft: Draft): ParsedManifest {
  const text = printManifest(draft);
  let printed: YamlTree | undefined;
  const locate: YamlTree["locate"] = (path, part) =>
    (printed ??= readYamlTree(text, MANIFEST_FILE)).locate(path, part);
  return checkManifest({ value: valueOf(draft), diagnostics: [], locate }, text, MANIFEST_FILE);
}

function valueOf({ name, builtins, apis, tools, resources, prompts, skip }: Draft): JsonObject {
  const section = (entries: DraftedEntry[]): JsonObject =>
    Object.fromEntries(entries.map((entry) => [entry.name, entry.value]));
  return {
    version: MANIFEST_VERSION,
    name,
    builtins,
    ...apiSettingsOf(apis),
    tools: section(tools),
    resources: section(resources),
    prompts: section(prompts),
    skip: skip.length > 0 ? skip.map(({ selector }) => selector) : undefined,
  };
}

function checkManifest(tree: YamlTree, text: string, file: string): ParsedManifest {
  const { tools, resources, prompts, ...rest } = rootOf(tree, file);
  const diagnostics = [...tree.diagnostics];

  function section<T>(name: string, entries: unknown, schema: z.ZodType<T>): Record<string, T> {
    if (entries != null && !isObject(entries)) {
      diagnostics.push({
        severity: "error",
        code: "invalid-value",
        message: `${name} must be a mapping of names to entries.`,
        fix: "Write each entry as `name: GET /path`, with no dash before it.",
        location: tree.locate([name]),
      });
    }
    const checked = Object.entries(isObject(entries) ? entries : {}).flatMap(([key, entry]) => {
      const long = typeof entry === "string" ? { operation: entry } : entry;
      const part = checkPart(schema, long, [name, key], tree);
      diagnostics.push(...part.diagnostics);
      return part.value ? [[key, part.value] as const] : [];
    });
    return Object.fromEntries(checked);
  }

  // A heading with nothing under it is the same as no heading.
  const filled = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== null));
  const settings = checkPart(ManifestSettings, filled, [], tree, Object.keys(ENTRY_SCHEMAS));
  diagnostics.push(...settings.diagnostics);
  const sections = {
    tools: section("tools", tools, ENTRY_SCHEMAS.tools),
    resources: section("resources", resources, ENTRY_SCHEMAS.resources),
    prompts: section("prompts", prompts, ENTRY_SCHEMAS.prompts),
  };
  if (!settings.value) throw new KilnError(diagnostics);
  return { manifest: { ...settings.value, ...sections }, text, diagnostics, locate: tree.locate };
}

function rootOf(tree: YamlTree, file: string): JsonObject {
  const root = tree.value;
  if (!isObject(root)) {
    fail({
      code: "not-a-manifest",
      message: root == null ? "The manifest is empty." : "The manifest is not a YAML mapping.",
      fix: "Start it with `version: 1` and `name: <server name>`.",
      location: { file, line: 1, column: 1 },
    });
  }
  if (root.version === String(MANIFEST_VERSION)) root.version = MANIFEST_VERSION;
  if (Number(root.version) > MANIFEST_VERSION) {
    fail({
      code: "newer-manifest",
      message: `This manifest is version ${Number(root.version)}, and this mcpkiln reads version ${MANIFEST_VERSION}.`,
      fix: "Upgrade mcpkiln to a newer release.",
      location: tree.locate(["version"], "value"),
    });
  }
  return withoutRetiredKeys(root);
}

/** Switches of an API whose behaviour is now the only one. The file keeps them, and they are ignored. */
const RETIRED_KEYS = ["nullableTypes", "exactText"];

function withoutRetiredKeys(root: JsonObject): JsonObject {
  const sections = [root.api, ...(isObject(root.apis) ? Object.values(root.apis) : [])];
  for (const section of sections.filter(isObject))
    for (const key of RETIRED_KEYS) delete section[key];
  return root;
}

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
function withLikelyCause(errors: Diagnostic[], text: string, file: string): Diagnostic[] {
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
