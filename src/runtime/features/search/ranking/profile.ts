import type { JsonSchema, ToolListing } from "../../../../contract/catalog.js";
import { MERGE_NOTE } from "../../../../conventions/builtins.js";
import { type Action, actionsOfVerb, isPlainVerb } from "./intent.js";
import { segment, isStopWord, stem } from "./thesaurus.js";
import { wordsInAnyScript } from "../../../../base/case.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";

/** What ranking knows about a tool besides its terms. */
export interface Profile {
  name: string;
  route?: string;
  actions: Action[];
  /** The words of its summary. */
  summary: string[];
  /** The words of its path, or of its name, outside parameters. */
  path: string[];
  /** Of those, the last segment's: what the tool acts on. */
  object: string[];
  /** The words of each keyword. */
  keywords: string[][];
  isDeprecated: boolean;
  /** For each identifier that it needs, the tools that give it. */
  lookups: string[][];
}

/** Text to index, and how much a match in it counts, from 0 to 1. */
export type WeightedText = [text: string, weight: number];

const WEIGHTS = {
  keyword: 1.2,
  summary: 1,
  object: 1,
  name: 0.85,
  path: 0.8,
  tag: 0.6,
  /** What a write can set is an action of its own: closing an issue is `state: closed`. */
  setting: 0.6,
  filter: 0.35,
  description: 0.4,
  argumentText: 0.2,
  reply: 0.25,
};
const BESIDE_CHINESE = 0.7;
const TYPE_WORD = /\b(?:string|number|boolean|object|any|result)\b/g;

/** These say how much is returned, and not of what. */
const SHAPE_WORD = /^(?:page|detail|info|information|详情|详细|信息)$/;

const LONGEST_SUMMARY = 120;
/** Further on, descriptions turn to permissions and media types. */
const DESCRIPTION_READ = 400;
const ARGUMENT_TEXT_READ = 120;
const MOST_VALUES = 20;

export function profileOf(listing: ToolListing): Profile {
  const { definition, route, keywords = [] } = listing;
  const summary = segment(summaryOf(listing));
  const segments = (route ? pathSegments(route) : [definition.name])
    .map((part) => segment(part).filter(isSubject))
    .filter((words) => words.length > 0);
  return {
    name: definition.name,
    route,
    actions: actionsOf(listing, summary),
    summary: summary.filter(isSubject),
    path: segments.flat(),
    object: segments.at(-1) ?? [],
    keywords: keywords.map((keyword) => segment(keyword).filter((word) => !isStopWord(word))),
    lookups: Object.values(listing.idsFrom ?? {}),
    isDeprecated: /(?:^|\n)Deprecated\b/.test(definition.description),
  };
}

export function weightedTextsOf(listing: ToolListing, profile: Profile): WeightedText[] {
  const { definition, route = "", tags = [], keywords = [] } = listing;
  const argumentWeight = definition.annotations.readOnlyHint ? WEIGHTS.filter : WEIGHTS.setting;
  // Beside a Chinese summary, English names are loose translations, and mislead more than they help.
  const english = profile.summary.some(isChinese) ? BESIDE_CHINESE : 1;
  const fields: WeightedText[] = [
    [keywords.join(" "), WEIGHTS.keyword],
    [summaryOf(listing), WEIGHTS.summary],
    // Single Chinese characters are terms only here, where they were cut as words.
    [[...profile.summary, ...profile.keywords.flat()].join(" "), WEIGHTS.summary],
    [profile.object.join(" "), WEIGHTS.object * english],
    [definition.name, WEIGHTS.name * english],
    [definition.title ?? "", WEIGHTS.name],
    [pathSegments(route).join(" "), WEIGHTS.path * english],
    [tags.join(" "), WEIGHTS.tag],
    // The generator's note would make every update match "give", "change" and "list".
    [
      definition.description.replace(MERGE_NOTE, "").slice(0, DESCRIPTION_READ),
      WEIGHTS.description,
    ],
    [listing.reply?.replace(TYPE_WORD, "") ?? "", WEIGHTS.reply],
  ];
  const properties = (definition.inputSchema.properties ?? {}) as Record<string, JsonSchema>;
  for (const [name, schema] of Object.entries(properties)) {
    if (route.includes(`{${name}}`)) {
      fields.push([name, WEIGHTS.filter]);
      continue;
    }
    fields.push([`${name} ${valuesOf(schema).join(" ")}`, argumentWeight]);
    if (typeof schema.description === "string")
      fields.push([schema.description.slice(0, ARGUMENT_TEXT_READ), WEIGHTS.argumentText]);
  }
  return fields;
}

/** The description's first sentence. */
function summaryOf({ definition, route }: ToolListing): string {
  // Where the spec has no words, the route stands in for a description.
  if (route && definition.description.startsWith(route)) return definition.title ?? "";
  return definition.description.slice(0, LONGEST_SUMMARY).split(/\n|\. |。/, 1)[0] ?? "";
}

function isSubject(word: string): boolean {
  return !isStopWord(word) && !isPlainVerb(word) && !SHAPE_WORD.test(word);
}

function pathSegments(route: string): string[] {
  return route
    .replace(/\{[^}]*\}/g, "")
    .split("/")
    .slice(1)
    .filter((part) => !/^(?:(?:\w+-)?api|rest|v\d+)$/.test(part));
}

function valuesOf(schema: JsonSchema): unknown[] {
  if (Array.isArray(schema.enum)) return schema.enum.slice(0, MOST_VALUES);
  const inner = (schema.anyOf ?? (schema.items ? [schema.items] : [])) as JsonSchema[];
  return inner.flatMap(valuesOf);
}

/** The verbs decide where they can, since many APIs use POST for everything. */
function actionsOf({ definition, route = "" }: ToolListing, summary: string[]): Action[] {
  if (definition.annotations.readOnlyHint) return ["read"];
  if (route.startsWith("DELETE ")) return ["delete"];
  const verb = [...summary.slice(0, 3), ...wordsInAnyScript(definition.name).map(stem)].find(
    (word) => actionsOfVerb(word).length > 0,
  );
  const said = actionsOfVerb(verb ?? "");
  if (/^(?:PATCH|PUT) /.test(route)) return [...said, "update"];
  return verb === undefined || verb === "post" ? ["create", "update"] : said;
}
