import { Document, isMap, stringify, visit } from "yaml";
import { oneLine } from "../text/line.js";
import { EDITOR_SCHEMA, MANIFEST_VERSION } from "./manifest.js";

export const MANIFEST_HEADER = `# yaml-language-server: $schema=${EDITOR_SCHEMA}
# What this server exposes, and as what. After a change, run \`npm run generate\`.`;

export interface DraftedEntry {
  name: string;
  /** The comment that it stands under. */
  tag: string;
  value: unknown;
}

export interface Draft {
  name: string;
  builtins?: string[];
  api: object;
  /** Advice to leave as comments at the end of `api`. */
  apiNotes: string[];
  tools: DraftedEntry[];
  resources: DraftedEntry[];
  prompts: DraftedEntry[];
  skip: { selector: string; reason: string }[];
}

/** A new `mcp.yaml`. Entries must arrive grouped by tag. */
export function printManifest(draft: Draft): string {
  const notes = draft.apiNotes.map((note) => `\n  # ${oneLine(note)}`).join("");
  const skip = draft.skip
    .map(({ selector, reason }) => `\n  - ${yamlText(selector)} # ${oneLine(reason)}`)
    .join("");
  const parts = [
    `${MANIFEST_HEADER}\nversion: ${MANIFEST_VERSION}\nname: ${yamlText(draft.name)}`,
    draft.builtins?.length
      ? `# call_read_tool lets the model filter a result, and join all of its pages.\nbuiltins: [${draft.builtins.join(", ")}]`
      : "",
    block({ api: draft.api }, 2) + notes,
    section("tools", draft.tools),
    draft.resources.length > 0 ? section("resources", draft.resources) : "",
    draft.prompts.length > 0 ? section("prompts", draft.prompts) : "",
    skip && `skip:${skip}`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** Text as a YAML scalar on one line, quoted only where it must be. */
export function yamlText(text: string): string {
  if (/^[A-Z]+ \/[\w/{}.-]*$/.test(text)) return text;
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
      (isSimple
        ? `  ${key}: ${yamlText(value)}`
        : block({ [key]: value }, 3).replace(/^(?=.)/gm, "  "))
    );
  });
  return [`${name}:`, ...lines].join("\n");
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
