import * as z from "zod";
import { ToolError } from "../../../base/errors.js";
import { memoize } from "../../../base/lazy.js";
import { nearest } from "../../../base/nearest.js";
import { DEFAULT_RESULTS, MAX_RESULTS } from "../../../conventions/builtins.js";
import type { ToolListing, JsonSchema } from "../../../contract/catalog.js";
import type { Caller } from "../../base/caller.js";
import type { ToolRegistry } from "../../core/capabilities/tool-registry.js";
import { isObject } from "../../shape/outcome.js";

const MAX_QUERY_LENGTH = 500;
const MAX_TAGS = 300;

export const Search = z.strictObject({
  query: z.string().nullish(),
  tag: z.string().nullish(),
  limit: z.int().min(1).nullish(),
  offset: z.int().min(0).nullish(),
});

const directoryOf = memoize(async (tools: ToolRegistry) => {
  const { openDirectory } = await import("./ranking/directory.js");
  return openDirectory(tools);
});

/** Searches the tools that the caller may use or, with no query, browses them. */
export async function searchTools(
  tools: ToolRegistry,
  args: z.output<typeof Search>,
  caller: Caller,
): Promise<Record<string, unknown>> {
  const query = args.query?.trim().slice(0, MAX_QUERY_LENGTH);
  const { entries, index } = await directoryOf(tools);
  const allowed = entries.filter((entry) => tools.allows(entry, caller));
  const allowedNames = new Set(allowed.map(({ definition }) => definition.name));

  let matches = args.tag ? withTag(allowed, args.tag) : allowed;
  if (query) {
    const byName = new Map(matches.map((listing) => [listing.definition.name, listing]));
    const names = index.search(query, (name) => byName.has(name));
    matches = names.flatMap((name) => byName.get(name) ?? []);
  }

  const offset = args.offset ?? 0;
  const end = offset + Math.min(args.limit ?? DEFAULT_RESULTS, MAX_RESULTS);
  const isMiss = matches.length === 0;
  return {
    results: matches.slice(offset, end).map((entry) => summarise(entry, allowedNames)),
    total: matches.length,
    ...(end < matches.length && { nextOffset: end }),
    ...((isMiss || (!query && !args.tag && offset === 0)) && { tags: countTags(allowed) }),
    ...(isMiss && { hint: "Nothing matched. Try other words, or browse a tag with no query." }),
  };
}

function withTag(listings: ToolListing[], tag: string): ToolListing[] {
  const wanted = tag.trim().toLowerCase();
  const tagged = listings.filter(({ tags }) => tags?.some((each) => each.toLowerCase() === wanted));
  if (tagged.length > 0) return tagged;
  const tags = countTags(listings);
  const suggestion = nearest(tag, Object.keys(tags));
  throw new ToolError("INVALID_ARGUMENTS", `No tool has the tag "${tag}".`, {
    hint: suggestion
      ? `Did you mean ${suggestion}?`
      : "Call search_tools with no arguments to list the tags.",
  });
}

function countTags(listings: ToolListing[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const tag of listings.flatMap(({ tags }) => tags ?? []))
    counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return Object.fromEntries([...counts].slice(0, MAX_TAGS));
}

function summarise(
  { definition, tags, bodyNeeds, idsFrom = {} }: ToolListing,
  allowed: ReadonlySet<string>,
): Record<string, unknown> {
  const { required } = definition.inputSchema;
  const lookups = Object.entries(idsFrom).flatMap(([argument, names]) => {
    const likeliest = names.find((name) => allowed.has(name));
    return likeliest === undefined ? [] : [[argument, likeliest]];
  });
  return {
    name: definition.name,
    description: definition.description,
    readOnly: definition.annotations.readOnlyHint,
    ...(Array.isArray(required) && required.length > 0 && { required }),
    ...(bodyNeeds && { bodyRequires: bodyNeeds }),
    ...(lookups.length > 0 && { idsFrom: Object.fromEntries(lookups) }),
    ...(tags?.length && { tag: tags[0] }),
  };
}

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
const SCALARS: Record<string, string> = {
  string: "string",
  number: "number",
  integer: "number",
  boolean: "boolean",
  null: "null",
};

/** How a script calls a tool. */
export function signatureOf({ definition, reply }: ToolListing): string {
  const { name, inputSchema, outputSchema } = definition;
  const member = IDENTIFIER.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  const optional = listOf(inputSchema.required).length > 0 ? "" : "?";
  const result = reply ?? (outputSchema ? typeOf(outputSchema) : "any");
  return `tools${member}(args${optional}: ${typeOf(inputSchema)}): Promise<${result}>`;
}

function typeOf(schema: unknown): string {
  if (!isObject(schema)) return "any";
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  const options = listOf(schema.anyOf ?? schema.oneOf);
  let members: string[];
  if (values.length > 0) members = values.map((value) => JSON.stringify(value));
  else if (options.length > 0 && !schema.properties) members = options.map(typeOf);
  else members = [schema.type].flat().map((type) => typeNamed(String(type), schema));
  return [...new Set(members)].join(" | ");
}

function typeNamed(type: string, schema: JsonSchema): string {
  if (type === "array") return `Array<${typeOf(schema.items)}>`;
  if (type !== "object") return SCALARS[type] ?? "any";
  const { properties, required, additionalProperties } = schema;
  if (!isObject(properties)) return `Record<string, ${typeOf(additionalProperties)}>`;
  const fields = Object.entries(properties).map(([name, field]) => {
    const key = IDENTIFIER.test(name) ? name : JSON.stringify(name);
    return `${key}${listOf(required).includes(name) ? "" : "?"}: ${typeOf(field)}`;
  });
  return fields.length > 0 ? `{ ${fields.join("; ")} }` : "{}";
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
