import { spaceWords, words } from "../../base/case.js";
import { type Fields, isFields, isScalar } from "../../base/fields.js";
import { memoize } from "../../base/lazy.js";
import { hasUse } from "../../base/lexicon/lexicon.js";
import { singular } from "../../base/singular.js";
import { conforms } from "../../compiler/api/schema/conforms.js";
import { objectView, resolve } from "../../compiler/api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../compiler/api/schema/schema.js";
import { type Need, needsOf } from "../../compiler/plan/lookups/identifiers.js";
import type { Server, ToolPlan } from "../../compiler/plan/server.js";
import { apiIn } from "../../wire/apis.js";
import { type DateTarget, dateTarget, offsetRule } from "../../wire/dates/convert.js";
import { SEARCH_ARGUMENT } from "../../wire/filter-names.js";
import { parseJson } from "../../wire/long-numbers.js";
import { fieldsIn, findList, pagingRoleOf, plainName } from "../../wire/paging-fields.js";
import { categoryOf } from "../../wire/private-names.js";
import { type ToolAnswer, isMasked, isToken, rowsIn } from "./answer.js";
import { apiOfTool } from "./project.js";

/** An argument that takes one value or a list of them, or such a field inside an argument. */
export interface Leaf {
  path: string[];
  /** As the caller knows it, with dots. */
  argument: string;
  /** As the API knows it, without what it is nested in. */
  name: string;
  /** `path`, `query`, `header`, `cookie` or `body`. It is empty for a handler's own. */
  place: string;
  schema: Schema;
  /** That of its items if it is a list, and otherwise its own. */
  item: Schema;
  required: boolean;
}

const MOST_DEPTH = 3;

function leavesOf({ input, operation }: ToolPlan, schemas: NamedSchemas): Leaf[] {
  const leaves = (
    { name: key, ...property }: Property,
    above: string[],
    isNeeded: boolean,
  ): Leaf[] => {
    const path = [...above, key];
    const required = isNeeded && property.required;
    const schema = plainSchema(property.schema, schemas);
    const inner = objectView(schema, "request", schemas)?.object.properties;
    if (inner)
      return path.length < MOST_DEPTH ? inner.flatMap((each) => leaves(each, path, required)) : [];
    const [place = "", ...wire] = operation?.origins[path[0] ?? ""]?.split(".") ?? [];
    const name = (above.length === 0 && wire.at(-1)) || key;
    const item = schema.kind === "array" ? plainSchema(schema.items, schemas) : schema;
    return [{ path, argument: path.join("."), name, place, schema, item, required }];
  };
  const needed = operation?.bodyNeeds ?? [];
  return input.properties.flatMap((each) =>
    leaves(needed.includes(each.name) ? { ...each, required: true } : each, [], true),
  );
}

/** A schema without its references, and without the null that FastAPI adds to an optional one. */
function plainSchema(given: Schema, schemas: NamedSchemas): Schema {
  const schema = resolve(given, schemas);
  const members = schema.kind === "union" ? schema.members.filter((it) => it.kind !== "null") : [];
  return members.length === 1 ? resolve(members[0]!, schemas) : schema;
}

/** A copy with one value set. Undefined takes it out. */
export function withArgument(args: Fields, [key = "", ...rest]: string[], value: unknown): Fields {
  const { [key]: inner, ...others } = args;
  const own = rest.length === 0 ? value : withArgument(isFields(inner) ? inner : {}, rest, value);
  return own === undefined ? others : { ...args, [key]: own };
}

/** A value in the type that an argument takes. Undefined if it cannot be one. */
export function asArgument(value: unknown, { schema }: Leaf, schemas: NamedSchemas): unknown {
  if (!isScalar(value) || value === "") return undefined;
  const text = String(value);
  const forms = [value, text, /^(?:true|false)$/.test(text) ? text === "true" : Number(text)];
  const exact = forms.filter((form) => String(form) === text);
  return [...exact, ...exact.map((form) => [form])].find((form) => conforms(schema, form, schemas));
}

/** A valid value that no record is likely to have. */
export function absentValue(leaf: Leaf, schemas: NamedSchemas): unknown {
  const { item } = leaf;
  const isUuid = item.kind === "string" && item.format === "uuid";
  const values = isUuid
    ? ["00000000-0000-4000-8000-000000000987"]
    : ["zqxjkv", 987_654_321, "19876543210", "zq", 97];
  const fitting = values.map((value) => asArgument(value, leaf, schemas));
  return item.kind === "enum" ? undefined : fitting.find((value) => value !== undefined);
}

const BOUNDS = {
  upper: /\b(?:end|to|until|till|before|max|lte?)\b|结束|截止|止$|最[大高]/,
  lower: /\b(?:start|begin|from|since|after|min|gte?)\b|开始|起始?|最[小低]/,
};
const spaced = ({ name }: Leaf): string =>
  spaceWords(name)
    .toLowerCase()
    .replace(/[\W_](?<!\p{L})/gu, " ");

/** Whether an argument is the lower or the upper end of a range, by its name. */
export function boundOf(leaf: Leaf): keyof typeof BOUNDS | undefined {
  return (["upper", "lower"] as const).find((side) => BOUNDS[side].test(spaced(leaf)));
}

/** What a bound is a bound of: `amount` for `minAmount`. */
export function stemOf(leaf: Leaf): string {
  return plainName(spaced(leaf).replace(BOUNDS[boundOf(leaf) ?? "lower"], ""));
}

/** The other end of the same range. */
export function partnerOf<Other extends Leaf>(leaf: Leaf, leaves: Other[]): Other | undefined {
  const isOpposite = (other: Leaf): boolean => ![undefined, boundOf(leaf)].includes(boundOf(other));
  return leaves.find((other) => isOpposite(other) && stemOf(other) === stemOf(leaf));
}

/** How the server writes an argument that is a date, or plain text that is named as one. */
export function dateTargetOf(leaf: Leaf, tool: ToolPlan, server: Server): DateTarget | undefined {
  const { item: schema, place } = leaf;
  if (schema.kind !== "string") return undefined;
  if (schema.format === "date" || schema.format === "date-time") {
    const { dates } = apiIn(server, tool.operation?.source.api) ?? {};
    return dateTarget(schema.format, schema.date ?? {}, dates, place !== "body");
  }
  // The model can follow an example, a pattern or a description that shows the form.
  const isShown = schema.format ?? schema.pattern ?? schema.examples ?? schema.default;
  if (isShown || /yy|\d{4}|unix|epoch/i.test(schema.description ?? "")) return undefined;
  const named = spaced(leaf);
  if (/\b(?:date|day)\b|日期/.test(named)) return { holds: "date" };
  return /\b(?:date)?time\b(?! zone)|^since\b|时间/.test(named)
    ? { holds: "date-time" }
    : undefined;
}

/** A local time, such as `2025-01-15T09:30:00`, as a model would give it for this target. */
export function isoDate(time: string, target: DateTarget): string {
  const rule = offsetRule(target);
  if (target.holds === "date" && rule !== "needed") return time.slice(0, 10);
  return rule === "refused" ? time : `${time}Z`;
}

/** It is recent, since services limit ranges, and past the 12th, so that its day cannot pass for a month. */
export function recentTime(leaf: Leaf): string {
  const month = new Date(Date.now() - 31 * 86_400_000).toISOString().slice(0, 7);
  return `${month}-${boundOf(leaf) === "upper" ? 20 : 15}T09:30:00`;
}

/**
 * How well a value is known to fit. `listed` comes from the list that the tool's own path picks
 * from, `real` from `--set` or another reply, and `guess` from the spec or from a mere likeness.
 */
type Trust = "listed" | "real" | "guess";

export interface CallAttempt {
  args: Fields;
  /** The least of its values'. Absent when it needs none. */
  trust?: Trust;
}

/** One call of the sweep. Probes start from a tool's best one. */
export interface Specimen extends CallAttempt {
  tool: ToolPlan;
  answer: ToolAnswer;
}

interface Candidate {
  value: unknown;
  trust?: Trust;
  /** The path values of the call that gave it, by the path up to each. A comment's id needs its issue's. */
  context?: ReadonlyMap<string, unknown>;
}

/** An object in a reply. `kind` is the field that held it, and is absent for the reply's own rows. */
interface Seen extends Pick<Candidate, "context"> {
  tool: ToolPlan;
  fields: Map<string, string | number | boolean>;
  kind?: string;
}

const MOST_ROWS = 12;
const MOST_CANDIDATES = 8;
const TRUSTS: Trust[] = ["guess", "real", "listed"];
/** Fields of these names identify a record, but only one of a known kind. */
const ID_FIELDS = ["id", "uuid", "number", "no", "code", "key", "sha"];
const NAME_FIELDS = ["login", "username", "slug", "name", "path", "title"];
const GENERIC = /^(?:id|uuid|number|no|code|key|name|type)$/;

/** Fields that hold values for arguments of other names. */
const ALIKE: [argument: RegExp, fields: string[]][] = [
  [/path$/, ["path", "filename"]],
  [/^(?:ref|branch|base|head)$/, ["defaultbranch", "ref"]],
  [/^(?:user(?:name)?|owner|assignee|author)$/, ["login", "username"]],
];

/** Finds arguments for a tool: from `--set`, from earlier replies, and from the spec. */
export class Values {
  readonly set: ReadonlyMap<string, string>;
  readonly #server: Server;
  readonly #setNames: string[];
  readonly #leaves = memoize((tool: ToolPlan) => leavesOf(tool, this.#server.schemas));
  readonly #seen: Seen[] = [];
  readonly #texts: Set<unknown>;
  /** The path values that have worked, by the path up to each. */
  readonly #proved = new Map<string, Candidate[]>();

  constructor(server: Server, set: ReadonlyMap<string, string>) {
    this.#server = server;
    this.#setNames = [...set.keys()];
    this.#texts = new Set(set.values());
    this.set = new Map(Array.from(set, ([name, value]) => [plainName(name), value]));
  }

  /** Remembers what a call that succeeded was given, and what it gave. */
  learn(tool: ToolPlan, args: Fields, answer: ToolAnswer): void {
    const inPath = this.leaves(tool).filter(({ place }) => place === "path");
    const context = new Map(inPath.map((leaf) => [placeOf(tool, leaf), args[leaf.argument]]));
    for (const [place, value] of context)
      this.#proved.set(place, [
        ...(this.#proved.get(place) ?? []),
        { value, trust: "real", context },
      ]);

    const visit = (record: unknown, kind?: string, depth = 0): void => {
      if (!isFields(record) || depth > 3) return;
      const fields: Seen["fields"] = new Map();
      this.#seen.push({ tool, context, fields, kind });
      for (const [key, value] of Object.entries(record)) {
        if (isScalar(value) && (isToken(value) || !isMasked(value)))
          fields.set(plainName(key), value);
        // A tree's children, and a wrapper's data, are of the kind that the tool gives.
        const inner = /^(?:children|data|result)$/.test(key) ? kind : singular(plainName(key));
        for (const item of [value].flat().slice(0, MOST_ROWS)) visit(item, inner, depth + 1);
      }
    };
    JSON.stringify(
      answer.value,
      (_, value: unknown) => (isScalar(value) && this.#texts.add(value), value),
    );
    const list = findList(fieldsIn(answer.value));
    const isNames = list?.kind === "scalars" && list.keys.length < 2;
    const names = isNames ? (list.value as unknown[]).map((name) => ({ name })) : [];
    const rows = rowsIn(answer, tool) ?? [...names, answer.value];
    // Records at the two ends of a list differ most in what they hold.
    const ends = rows.flatMap((row, at) => [row, rows.at(-1 - at)]).slice(0, MOST_ROWS);
    for (const row of new Set(ends)) visit(row);
  }

  leaves(tool: ToolPlan): Leaf[] {
    return [...this.#leaves(tool)];
  }

  /** The names in `--set` for which no argument takes the value. */
  unusedNames(): string[] {
    const leaves = this.#server.tools.flatMap((tool) => this.leaves(tool));
    const used = leaves.filter((leaf) => this.given(leaf) !== undefined);
    const names = used.flatMap(({ argument, name }) => [argument, name].map(plainName));
    return this.#setNames.filter((name) => !names.includes(plainName(name)));
  }

  /** Whether a key of a reply may be reported. The keys of a map are real values. */
  isFieldName(key: string): boolean {
    const isWord = /^[\p{L}_$][\p{L}\w$ ()（）-]{0,40}$/u.test(key) && !/\d{3}/.test(key);
    return isWord && (categoryOf(key) !== undefined || !this.#texts.has(key));
  }

  /** The required arguments for which no value is known. */
  missing(tool: ToolPlan): string[] {
    return this.leaves(tool)
      .filter((leaf) => leaf.required && this.#candidates(tool, leaf).length === 0)
      .map(({ argument }) => argument);
  }

  /** Arguments to try, the likeliest first. They are the required ones, those set, and those of `also`. */
  attempts(tool: ToolPlan, also: (leaf: Leaf) => boolean = () => false): CallAttempt[] {
    const { schemas } = this.#server;
    const objects = tool.input.properties.filter(
      ({ required, schema }) => required && objectView(schema, "request", schemas),
    );
    type Partial = CallAttempt & { context: ReadonlyMap<string, unknown> };
    let partials: Partial[] = [
      { args: Object.fromEntries(objects.map(({ name }) => [name, {}])), context: new Map() },
    ];
    const depth = (leaf: Leaf): number => (leaf.place === "path" ? placeOf(tool, leaf).length : 0);
    // The innermost id goes first, since it decides those around it.
    for (const leaf of this.leaves(tool).sort((a, b) => depth(b) - depth(a))) {
      if (!leaf.required && !also(leaf) && this.given(leaf) === undefined) continue;
      const candidates = this.#candidates(tool, leaf);
      if (candidates.length === 0 && !leaf.required) continue;
      partials = partials.flatMap(({ args, trust, context }) => {
        const decided = leaf.place === "path" ? context.get(placeOf(tool, leaf)) : undefined;
        const value = asArgument(decided, leaf, schemas);
        return (value === undefined ? candidates : [{ value }]).map((each: Candidate) => ({
          args: withArgument(args, leaf.path, each.value),
          trust: TRUSTS.find((least) => least === trust || least === each.trust),
          context: new Map([...(each.context ?? []), ...context]),
        }));
      });
      partials = partials.slice(0, MOST_CANDIDATES);
    }
    return partials.map(({ args, trust }) => ({ args, trust }));
  }

  /** What `--set` gives for it. */
  given(leaf: Leaf): unknown {
    const { schemas } = this.#server;
    const text = this.set.get(plainName(leaf.argument)) ?? this.set.get(plainName(leaf.name));
    if (text === undefined) return undefined;
    const json = parseJson(text);
    const whole = Array.isArray(json) && conforms(leaf.schema, json, schemas) ? json : undefined;
    return whole ?? asArgument(text, leaf, schemas);
  }

  #candidates(tool: ToolPlan, leaf: Leaf): Candidate[] {
    const given = this.given(leaf);
    if (given !== undefined) return [{ value: given, trust: "real" }];
    const { item, schema, name } = leaf;
    const date = dateTargetOf(leaf, tool, this.#server);
    const role = leaf.place !== "path" && tool.operation?.data.paging && pagingRoleOf(name);
    const minimum = (item.kind === "number" && item.minimum) || 0;
    const start = (tool.operation?.data.paging || undefined)?.first ?? (role === "page" ? 1 : 0);
    const count = /size|limit/.test(role || "") ? Math.max(minimum, 10) : start;

    const guessed = (value: unknown): Candidate => ({ value, trust: "guess" });
    // An argument such as `action` may choose a write.
    const choices = (item.kind === "enum" ? item.values : []).filter(
      (value) => !hasUse(words(String(value))[0], "effect.plainWrite"),
    );
    const stated = [schema.default, ...choices];
    const described = schema.description?.match(/(?<![\w.])\d(?=\s?[:：=-]\s?\p{L})/gu) ?? [];
    const all: Candidate[] = [
      ...(role && role !== "cursor" && role !== "after" ? [{ value: count }] : []),
      ...(date && leaf.place !== "path" ? [] : this.#fromReplies(tool, leaf)),
      ...stated.map((value): Candidate => ({ value, trust: "real" })),
      ...[schema.examples, item.examples, described].flat(2).map(guessed),
      ...(date ? [guessed(isoDate(recentTime(leaf), date))] : []),
      ...(item.kind === "boolean" ? [{ value: false }] : []),
      ...(SEARCH_ARGUMENT.test(name)
        ? this.#inRecords(this.#of(tool), ["name", "title"], "guess")
        : []),
    ];
    const found = new Map<string, Candidate>();
    for (const candidate of all) {
      const { schemas } = this.#server;
      const value = isToken(candidate.value)
        ? candidate.value
        : asArgument(candidate.value, leaf, schemas);
      const key = JSON.stringify(value);
      if (value !== undefined && !found.has(key)) found.set(key, { ...candidate, value });
      if (found.size === MOST_CANDIDATES) break;
    }
    return [...found.values()];
  }

  #fromReplies(tool: ToolPlan, leaf: Leaf): Candidate[] {
    const { operation, listing } = tool;
    const needs = operation ? needsOf(operation, this.#server.schemas) : [];
    // A body that is a list of ids picks from the collection that its route belongs to.
    const parent = operation?.source.path.replace(/\/[^/]*$/, "");
    const need = [...needs, { argument: "body", kinds: [], collection: parent }].find(
      ({ argument }) => argument === leaf.argument,
    );
    const name = plainName(leaf.name);
    const seen = this.#of(tool);
    const names = fieldsFor(leaf, need);
    const rowsOf = (test: (giver: ToolPlan) => boolean): Seen[] =>
      seen.filter((each) => each.kind === undefined && test(each.tool));
    const collection = rowsOf(
      ({ operation: giver }) =>
        giver?.source.path.replace(/\/(?:list|page|search|query|all)?$/, "") === need?.collection,
    );
    const suffixed = [...(collection[0]?.fields.keys() ?? [])].filter((key) => key.endsWith(name));
    const isId = /(?:id|no|number|code)$/.test(name);
    const isOfKind = ({ kind }: Seen): boolean => need?.kinds.includes(kind ?? "") === true;
    return [
      // A name may be written otherwise in a path, so only an id is sure to fit.
      ...this.#inRecords(collection, [...names, ...suffixed], isId ? "listed" : "real"),
      ...(leaf.place === "path" ? (this.#proved.get(placeOf(tool, leaf)) ?? []) : []),
      ...(listing.idsFrom?.[leaf.argument] ?? []).flatMap((lookup) =>
        this.#inRecords(
          rowsOf((giver) => giver.name === lookup),
          names,
          "guess",
        ),
      ),
      ...this.#inRecords(seen, GENERIC.test(name) ? [] : [name, singular(name)], "guess"),
      ...this.#inRecords(seen.filter(isOfKind), names, "guess"),
      ...this.#inRecords(
        seen,
        need?.kinds.flatMap((kind) => [`${kind}id`, `${kind}name`]) ?? [],
        "guess",
      ),
      ...this.#inRecords(seen, ALIKE.find(([pattern]) => pattern.test(name))?.[1] ?? [], "guess"),
    ].filter(({ context }) => this.#agreesWithSet(context));
  }

  /** The first two of `names` that these records have, since the likeliest may be the wrong one. */
  #inRecords(records: Seen[], names: string[], trust: Trust): Candidate[] {
    const held = names.filter((name) => records.some(({ fields }) => fields.has(name)));
    return held.slice(0, 2).flatMap((name, rank) => {
      const holders = records.filter(({ fields }) => fields.has(name));
      const distinct = new Map(holders.map((each) => [each.fields.get(name), each.context]));
      const own: Trust = rank === 0 ? trust : "guess";
      return Array.from(distinct, ([value, context]) => ({ value, context, trust: own })).slice(
        0,
        4,
      );
    });
  }

  #agreesWithSet(context: Candidate["context"] = new Map()): boolean {
    return [...context].every(([place, value]) => {
      const given = this.set.get(plainName(place.split("/").at(-1) ?? ""));
      return given === undefined || given === String(value);
    });
  }

  /** One API's ids mean nothing to another. */
  #of(tool: ToolPlan): Seen[] {
    return this.#seen.filter((each) => apiOfTool(each.tool) === apiOfTool(tool));
  }
}

/** A path up to and including one parameter, which is the same for the tools that share its values. */
function placeOf({ operation }: ToolPlan, { name }: Leaf): string {
  const { api = "", path = "" } = operation?.source ?? {};
  return `${api} ${path.slice(0, path.indexOf(`{${name}}`) + name.length + 2)}`;
}

/** The fields of a record that may hold an argument's value, the likeliest first. */
function fieldsFor({ name, item }: Leaf, need: Need | undefined): string[] {
  const last =
    /(?:name|path)$/i.exec(name)?.[0].toLowerCase() ?? singular(words(name).at(-1) ?? "");
  const prefixed = (suffixes: string[]): string[] =>
    suffixes.flatMap((suffix) => [suffix, ...(need?.kinds ?? []).map((kind) => kind + suffix)]);
  const isId = item.kind === "number" || ID_FIELDS.includes(last);
  const own = [plainName(name), ...prefixed([/^(?:index|num|no)$/.test(last) ? "number" : last])];
  const usual = isId ? [ID_FIELDS, NAME_FIELDS] : [NAME_FIELDS, ID_FIELDS];
  return [...new Set([...own, ...prefixed(usual.flat())])];
}
