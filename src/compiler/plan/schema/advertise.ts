import { type Outline, printOutline } from "../../../base/outline.js";
import type { Dates } from "../../../contract/api-settings.js";
import type { JsonSchema } from "../../../contract/catalog.js";
import { fitForHosts } from "../../../wire/host-schema/fit.js";
import type { SchemaSource } from "../../../wire/host-schema/render.js";
import { objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, ObjectSchema, Schema } from "../../api/schema/schema.js";
import { toJsonSchema } from "./json-schema.js";
import { lenientOutput } from "./output.js";

/** Writes the schemas that `tools/list` shows. */
export class Advertiser {
  readonly #named: NamedSchemas;
  readonly #converted = new Map<string, JsonSchema>();
  readonly #outlines = new Map<string, string | undefined>();
  /** What is rendered is remembered for each source. */
  readonly #sources = new Map<Dates | undefined, SchemaSource>();

  constructor(named: NamedSchemas) {
    this.#named = named;
  }

  /** Limited in depth and size. A truncated part says so, and still accepts every valid value. */
  input(input: ObjectSchema, dates?: Dates): JsonSchema {
    const closed = { ...input, additional: input.additional ?? false } as const;
    let source = this.#sources.get(dates);
    if (!source) this.#sources.set(dates, (source = { find: (name) => this.#find(name), dates }));
    return fitForHosts(toJsonSchema(closed, this.#named), source);
  }

  /** Describes a result without constraining it, since clients throw on one that disagrees. */
  output(schema: Schema): JsonSchema {
    return lenientOutput(schema, this.#named);
  }

  /** The shape of a result in one line. Many operations give the same named schema. */
  outline(reply: Schema | undefined): string | undefined {
    if (reply?.kind !== "ref") return outlineResult(reply, this.#named);
    if (!this.#outlines.has(reply.name))
      this.#outlines.set(reply.name, outlineResult(reply, this.#named));
    return this.#outlines.get(reply.name);
  }

  #find(name: string): JsonSchema | undefined {
    const schema = this.#named.get(name);
    if (schema && !this.#converted.has(name))
      this.#converted.set(name, toJsonSchema(schema, this.#named));
    return this.#converted.get(name);
  }
}

const MAX_LENGTH = 900;

/** The shape of a result as a filter gets it, in one line. Undefined when the spec does not say. */
function outlineResult(reply: Schema | undefined, schemas: NamedSchemas): string | undefined {
  const outline = reply ? outlineOf(reply, schemas) : "any";
  if (outline === "any" || outline === "object") return undefined;
  const isObject = typeof outline === "object" && "fields" in outline;
  return printOutline(isObject ? outline : { fields: () => [["result", outline]] }, MAX_LENGTH);
}

function outlineOf(given: Schema, schemas: NamedSchemas, unions = 0): Outline {
  const schema = resolve(given, schemas);
  switch (schema.kind) {
    case "array":
      return { item: () => outlineOf(schema.items, schemas) };
    case "enum":
      return typeof schema.values.find((value) => value !== null);
    case "object":
    case "union":
    case "intersection": {
      const properties = objectView(schema, "reply", schemas)?.object.properties ?? [];
      if (properties.length > 0) {
        return {
          fields: () => properties.map(({ name, schema: own }) => [name, outlineOf(own, schemas)]),
        };
      }
      if (schema.kind === "object") return "object";
      // A union may hold itself.
      const first = unions < 4 && schema.members.find(({ kind }) => kind !== "null");
      return first ? outlineOf(first, schemas, unions + 1) : "any";
    }
    default:
      return ["string", "number", "boolean", "null"].includes(schema.kind) ? schema.kind : "any";
  }
}
