import { objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, ObjectSchema, Schema } from "../../api/schema/schema.js";
import type { ApiSettings, Dates } from "../../../contract/api-settings.js";
import type { VariableLookup } from "../../../wire/request/environment.js";
import type { JsonObject } from "../../../base/json.js";
import { assemble, firstOf, type SamplePlace, type SampleValue, samples } from "./values.js";
import { memoize } from "../../../base/lazy.js";

export interface SampleOptions {
  /** Optional arguments to include. */
  also?: string[];
  outsideJson?: (argument: string) => boolean;
}

type Served = Pick<ApiSettings, "dates" | "argumentVariables">;

const MOST_TRIES = 40;
const EFFORT = 5000;

/** How many properties a reply's objects show, by depth. */
const REPLY_WIDTHS = [12, 6, 3];

/** What can stand in a path segment and in a header, best first. */
const USABLE = [/^\w[\w.@:-]*$/, /^(?!\.+$)[!-~](?:[ -~]*[!-~])?$/, /^(?!\.*$)/];

/** Makes small, plausible values for generated tests and the mock. The same input gives the same. */
export class Sampler {
  readonly #named: NamedSchemas;
  readonly #dates: Dates | undefined;
  readonly #replies = new Map<string, unknown>();
  /** Many operations share a parameter, and so its schema. */
  readonly #argumentsOf = memoize<Schema, Map<string, SampleValue | undefined>>(() => new Map());

  readonly #variables: Record<string, string>;
  readonly #ofNamedApis: Map<string | undefined, Sampler>;

  constructor(named: NamedSchemas, options: Served & { apis?: Record<string, ApiSettings> } = {}) {
    const all = [options, ...Object.values(options.apis ?? {})];
    this.#variables = Object.assign({}, ...all.map((api) => api.argumentVariables));
    this.#ofNamedApis = new Map(
      Object.entries(options.apis ?? {}).map(([name, api]) => [name, new Sampler(named, api)]),
    );
    this.#named = named;
    this.#dates = options.dates;
  }

  /** What the tests' server has in a variable that fills an argument. */
  readonly variable: VariableLookup = (name) => this.#variables[name];

  /** Each API has its own way to write dates. */
  of(api: string | undefined): Sampler {
    return this.#ofNamedApis.get(api) ?? this;
  }

  /** Valid arguments, and what `toWire` makes of them. Undefined if none can be found. */
  input(input: ObjectSchema, options: SampleOptions = {}): SampleValue<JsonObject> | undefined {
    const { also = [], outsideJson = () => false } = options;
    const fields = new Map<string, SampleValue>();
    for (const { name, schema, required } of input.properties) {
      if (!required && !also.includes(name)) continue;
      const sample = this.#argument(schema, name, outsideJson(name));
      if (sample) fields.set(name, sample);
      else if (required) return undefined;
    }
    return assemble(fields);
  }

  /** A reply for the mock. It is cut short where the schema is wide or deep, required or not. */
  reply(schema: Schema): unknown {
    return this.#reply(schema, "", 0) ?? null;
  }

  #place(name: string, outsideJson: boolean): SamplePlace {
    return {
      named: this.#named,
      dates: this.#dates,
      outsideJson,
      name,
      n: 0,
      above: [],
      effort: { left: EFFORT },
    };
  }

  #argument(schema: Schema, name: string, outsideJson: boolean): SampleValue | undefined {
    const known = this.#argumentsOf(schema);
    const key = `${outsideJson} ${name}`;
    if (!known.has(key)) known.set(key, this.#mostUsable(schema, this.#place(name, outsideJson)));
    return known.get(key);
  }

  #mostUsable(schema: Schema, place: SamplePlace): SampleValue | undefined {
    let best: { sample: SampleValue; rank: number } | undefined;
    let tries = 0;
    for (const sample of samples(schema, place)) {
      const rank = usability(sample.value);
      if (rank === 0) return sample;
      if (!best || rank < best.rank) best = { sample, rank };
      // A string in a stated format is right as it is, slashes and all.
      if ((tries += 1) === MOST_TRIES || (rank === 1 && this.#hasFormat(schema))) break;
    }
    return best?.sample;
  }

  #hasFormat(schema: Schema): boolean {
    const resolved = resolve(schema, this.#named);
    if (resolved.kind === "union")
      return resolved.members.some((member) => this.#hasFormat(member));
    const item = resolved.kind === "array" ? resolve(resolved.items, this.#named) : resolved;
    return item.kind === "string" && item.format !== undefined;
  }

  #reply(schema: Schema, name: string, depth: number): unknown {
    if (schema.kind !== "ref") return this.#replyOf(schema, name, depth);
    // The name of its property bears on a scalar, and not on an object.
    const isObject = this.#named.get(schema.name)?.kind === "object";
    const key = `${depth} ${isObject ? "" : name} ${schema.name}`;
    if (!this.#replies.has(key)) {
      // Ends a list that holds only itself.
      this.#replies.set(key, undefined);
      this.#replies.set(key, this.#replyOf(resolve(schema, this.#named), name, depth));
    }
    return this.#replies.get(key);
  }

  #replyOf(schema: Schema, name: string, depth: number): unknown {
    if (schema.kind === "file") return "sample";
    if (schema.kind === "union")
      return schema.members[0] && this.#reply(schema.members[0], name, depth);
    if (schema.kind === "array") {
      const items = (schema.prefixItems ?? [schema.items]).map((item) =>
        this.#reply(item, name, depth),
      );
      return items.filter((item) => item !== undefined);
    }
    const view = objectView(schema, "reply", this.#named);
    if (!view) return firstOf(samples(schema, this.#place(name, false)), 1)[0]?.wire;
    const width = REPLY_WIDTHS[depth];
    if (width === undefined) return undefined;
    const { properties } = view.object;
    const shown = new Set(
      properties.toSorted((a, b) => Number(b.required) - Number(a.required)).slice(0, width),
    );
    const entries = properties
      .filter((property) => shown.has(property))
      .map(
        (property) =>
          [property.name, this.#reply(property.schema, property.name, depth + 1)] as const,
      );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
}

function usability(value: unknown): number {
  if (value === null) return USABLE.length;
  if (typeof value !== "string") return 0;
  const rank = USABLE.findIndex((pattern) => pattern.test(value));
  return rank === -1 ? USABLE.length : rank;
}
