import { capitalise, freeName, pascalCase } from "../../../base/case.js";
import { isObject, pointerTo } from "../../../base/json.js";
import type {
  OpenApiDocument,
  SchemaObject,
  SpecSchema,
} from "../../../compiler/openapi/document.js";
import {
  beanOf,
  namedSchemas,
  renameComponents,
  schemaNameOf,
  schemaOf,
} from "../../../compiler/openapi/schemas.js";
import { operationsOf, replyOf } from "../../../compiler/openapi/walk.js";
import { hasSpringdocServer, isSpringfox } from "../detect.js";
import { hasType, NOT_ASCII } from "../schemas.js";
import { type Repair, springOperations } from "./repair.js";

const FIELD_OR_PARAMETER = /\/(properties\/[^/]+|parameters\/[^/]+\/schema)(\/items)?$/;

/** springfox 3 and springdoc declare a `Byte`, which often holds a status, as base64. */
export const integers: Repair = {
  summary: "let Byte and BigInteger fields take integers",
  when: (document) => isSpringfox3(document) || hasSpringdocServer(document),
  schema(node, pointer) {
    if (node.format === "biginteger") {
      Object.assign(node, { type: "integer", format: "int64" });
    } else if (node.format === "byte" && hasType(node, "string")) {
      if (!FIELD_OR_PARAMETER.test(pointer)) return false;
      // A `byte[]` looks the same, so text stays allowed.
      node.type = ["integer", "string"];
      delete node.format;
    } else return false;
    return true;
  },
};

/** springfox 2.9 and 2.10 write `deprecated: false`, and version 3 does not. */
function isSpringfox3(document: OpenApiDocument): boolean {
  return (
    isSpringfox(document) &&
    operationsOf(document).every(({ operation }) => operation.deprecated !== false)
  );
}

/** `double` and `float` have formats, so a bare number is a `BigDecimal`, and usually money. */
export const decimals: Repair = {
  summary: "marked BigDecimal fields, so that they keep their digits",
  schema(node) {
    if (!hasType(node, "number") || hasType(node, "string")) return false;
    // springfox 3 has a format of its own for it.
    if (node.format !== undefined && node.format !== "bigdecimal") return false;
    node.format = "decimal";
    return true;
  },
};

/** Java's `Object` is declared as a JSON object, which would refuse the text and numbers that such maps hold. */
export const openMaps: Repair = {
  summary: "let a Map<String, Object> hold any value",
  schema(node) {
    const values = node.additionalProperties;
    if (!isObject(values) || values.type !== "object" || Object.keys(values).length > 1)
      return false;
    node.additionalProperties = true;
    return true;
  },
};

/** Jackson writes and reads null for any field that is not required, and Spring's specs never say so. */
export const nulls: Repair = {
  summary: "let the optional fields of JSON bodies be null",
  document(document) {
    if (document["x-optional-may-be-null"]) return [];
    document["x-optional-may-be-null"] = true;
    const hasSchemas = Object.keys(document.components?.schemas ?? {}).length > 0;
    return hasSchemas ? ["/components/schemas"] : [];
  },
};

/** springfox writes `Result«List«User»»`, and `@ApiModel("用户")` puts prose where a name belongs. */
export const schemaNames: Repair = {
  summary: "gave schemas names that code can use",
  document(document) {
    const schemas = namedSchemas(document);
    const awkward = Object.keys(schemas)
      .filter((name) => NOT_ASCII.test(name))
      .sort();
    if (awkward.length === 0) return [];

    const fromUse = namesFromUse(document);
    const taken = new Set(Object.keys(schemas));
    const names = new Map<string, string>();
    for (const old of awkward) {
      const name = freeName(spelledOut(old) ?? fromUse.get(old) ?? "Model", (each) =>
        taken.has(each),
      );
      taken.add(name);
      names.set(old, name);

      const schema = schemas[old];
      if (isObject(schema) && spelledOut(old) === undefined) schema.description ??= old;
    }
    renameComponents(document, "schemas", names);
    return [...names.values()].map((name) => pointerTo("/components/schemas", name));
  },
};

/** `Map«string,User»` is `MapOfStringAndUser`. Undefined for a name with words in another script. */
function spelledOut(name: string): string | undefined {
  const spelled = name.replaceAll("«", " Of ").replaceAll(",", " And ").replaceAll("»", "");
  return NOT_ASCII.test(spelled) ? undefined : spelled.split(/\W+/).map(capitalise).join("");
}

/** Names each schema after the first path that takes or gives it, or else the field that holds it. */
function namesFromUse(document: OpenApiDocument): Map<string, string> {
  const uses: [schema: SpecSchema | undefined, name: string][] = [];
  for (const entry of springOperations(document)) {
    const segments = entry.path.split("/").filter((segment) => !segment.startsWith("{"));
    const subject = pascalCase(segments.slice(-2).join(" "));
    uses.push(
      [entry.body, `${subject}Request`],
      [replyOf(document, entry)?.schema, `${subject}Reply`],
    );
  }

  const names = new Map<string, string>();
  const seen = new Set<unknown>();
  // The list grows as it is read, so the uses nearest to a path come first.
  for (const [node, suggested] of uses) {
    const schema = schemaOf(document, node);
    if (node === undefined || seen.has(schema)) continue;
    seen.add(schema);
    const own = schemaNameOf(node);
    if (own !== undefined) names.set(own, suggested);

    const name = (own && spelledOut(own)) ?? suggested;
    uses.push([schema.items, name], [schema.additionalProperties, name]);
    for (const [field, property] of beanOf(document, schema).properties) {
      uses.push([property, name.replace(/(Request|Reply)$/, "") + pascalCase(field)]);
    }
  }
  return names;
}

interface ValueClass {
  /** The getters that it always shows, and those that depend on the JDK. */
  always: string;
  also?: string;
  description: string;
}

const VALUE_CLASSES: Record<string, ValueClass> = {
  Currency: {
    always: "currencyCode defaultFractionDigits",
    also: "displayName symbol numericCode numericCodeAsString",
    description: "An ISO 4217 currency code, such as EUR.",
  },
  YearMonth: {
    always: "year month monthValue leapYear",
    description: "A year and month, such as 2025-03.",
  },
  MonthDay: {
    always: "month monthValue dayOfMonth",
    description: "A month and day, such as --03-15.",
  },
  Year: { always: "value leap", description: "A year, such as 2025." },
  Duration: {
    always: "seconds nano zero negative",
    also: "positive units",
    description: "An ISO 8601 duration, such as PT1H30M.",
  },
  Period: {
    always: "years months days zero negative",
    also: "units chronology",
    description: "An ISO 8601 period, such as P1Y2M.",
  },
  Locale: {
    always: "language country variant displayLanguage",
    also: "script displayName displayScript displayCountry displayVariant extensionKeys unicodeLocaleAttributes unicodeLocaleKeys iso3Language iso3Country",
    description: "A locale, such as zh_CN.",
  },
  TimeZone: {
    always: "id rawOffset dstsavings",
    also: "displayName",
    description: "A time zone, such as Asia/Shanghai.",
  },
};

/** springdoc describes these classes of the JDK by their getters, and Jackson reads them from text. */
export const valueObjects: Repair = {
  summary: "replaced the getters of a class such as Currency or YearMonth with one text",
  schema(node, pointer) {
    const fields = Object.keys(node.properties ?? {});
    // A named schema may be the service's own class, with the same getters.
    const owner = /^\/components\/schemas\/([^/]+)$/.exec(pointer)?.[1];
    const [, match] =
      Object.entries(VALUE_CLASSES).find(
        ([name, valueClass]) => (owner ?? name) === name && isShownBy(fields, valueClass),
      ) ?? [];
    if (!match) return false;
    for (const key of ["properties", "required"] as const) delete node[key];
    node.type = [node.type].flat().includes("null") ? ["string", "null"] : "string";
    node.description = [node.description, match.description].filter(Boolean).join(" ");
    return true;
  },
};

function isShownBy(fields: string[], { always, also = "" }: ValueClass): boolean {
  if (fields.length === 0) return false;
  const needed = always.split(" ");
  const known = [...needed, ...also.split(" ")];
  return (
    needed.every((name) => fields.includes(name)) && fields.every((name) => known.includes(name))
  );
}

/** A `MultiValueMap` or a `JSONObject` is shown with `isEmpty()` and `setAll()` as its fields. */
export const mapAccessors: Repair = {
  summary: "removed the accessors of a map, which are not its keys",
  schema(node) {
    if (!showsAccessors(node)) return false;
    delete node.properties;
    return true;
  },
};

function showsAccessors({ properties = {}, additionalProperties }: SchemaObject): boolean {
  const fields = Object.keys(properties);
  return (
    Boolean(additionalProperties) &&
    fields.includes("empty") &&
    fields.every((name) => ["empty", "all", "innerMap"].includes(name))
  );
}
