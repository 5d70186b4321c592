import { Document, isMap, stringify, visit } from "yaml";
import { oneLine } from "../../base/line.js";
import { EDITOR_SCHEMA, MANIFEST_VERSION } from "./manifest.js";

export const MANIFEST_HEADER = `# yaml-language-server: $schema=${EDITOR_SCHEMA}
# What this server exposes, and as what. After a change, run \`npm run generate\`.`;

export interface DraftedEntry {
  name: string;
  /** The comment that it stands under. */
  tag: string;
  value: unknown;
}

export interface DraftedApi {
  name?: string | undefined;
  settings: object;
  /** Advice to leave as comments at the end of its settings. */
  notes: string[];
}

export interface Draft {
  name: string;
  builtins?: string[];
  apis: DraftedApi[];
  tools: DraftedEntry[];
  resources: DraftedEntry[];
  prompts: DraftedEntry[];
  skip: { selector: string; reason: string }[];
}

/** A new `mcp.yaml`. Entries must arrive grouped by tag. */
export function printManifest(draft: Draft): string {
  const skip = draft.skip
    .map(({ selector, reason }) => `\n  - ${yamlText(selector)} # ${oneLine(reason)}`)
    .join("");
  const parts = [
    `${MANIFEST_HEADER}\nversion: ${MANIFEST_VERSION}\nname: ${yamlText(draft.name)}`,
    draft.builtins?.length
      ? `# call_read_tool lets the model filter a result, and join all of its pages.\nbuiltins: [${draft.builtins.join(", ")}]`
      : "",
    ...apiParts(draft.apis),
    section("tools", draft.tools),
    draft.resources.length > 0 ? section("resources", draft.resources) : "",
    draft.prompts.length > 0 ? section("prompts", draft.prompts) : "",
    skip && `skip:${skip}`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** The values of `api` and `apis`. */
export function apiSettingsOf(apis: DraftedApi[]): { api?: object; apis?: object } {
  const named = apis.flatMap(({ name, settings }) => (name ? [[name, settings] as const] : []));
  return {
    api: apis.find(({ name }) => !name)?.settings,
    apis: named.length > 0 ? Object.fromEntries(named) : undefined,
  };
}

function apiParts(apis: DraftedApi[]): string[] {
  const print = ({ name = "api", settings, notes }: DraftedApi): string =>
    block({ [name]: settings }, 2) + notes.map((note) => `\n  # ${oneLine(note)}`).join("");
  const named = apis.filter(({ name }) => name).map((api) => indented(print(api), 2));
  return [
    ...apis.filter(({ name }) => !name).map(print),
    named.length > 0 ? ["apis:", ...named].join("\n") : "",
  ];
}

/** Text as a YAML scalar on one line, quoted only where it must be. */
export function yamlText(text: string): string {
  if (/^(\w+ )?[A-Z]+ \/[\w/{}.-]*$/.test(text)) return text;
  const plain = stringify(text, { lineWidth: 0 }).trimEnd();
  return plain.includes("\n") ? JSON.stringify(text) : plain;
}

function section(name: string, entries: DraftedEntry[]): string {
  const lines = entries.map(({ name: key, tag, value }, index) => {
    const comment =
      tag === entries[index - 1]?.tag ? "" : `${index > 0 ? "\n" : ""}  # ${oneLine(tag)}\n`;
    const isSimple = typeof value === "string" && key.includes("_");
    return (
      comment +
      (isSimple ? `  ${key}: ${yamlText(value)}` : indented(block({ [key]: value }, 3), 2))
    );
  });
  return [`${name}:`, ...lines].join("\n");
}

/** Only at `\n`, since JavaScript's `^` also takes a U+2028 inside a name for a line's end. */
export function indented(lines: string, indent: number): string {
  return lines.replace(/(?<=^|\n)(?=[^\n])/g, " ".repeat(indent));
}

/** Block YAML, but for the maps at `flowDepth` and below that hold no further map. */
function block(value: object, flowDepth: number): string {
  const document = new Document(value);
  visit(document, {
    Map(_, map, ancestors) {
      map.flow =
        ancestors.filter(isMap).length >= flowDepth && !map.items.some((pair) => isMap(pair.value));
    },
  });
  return document.toString({ lineWidth: 0 }).trimEnd();
}
