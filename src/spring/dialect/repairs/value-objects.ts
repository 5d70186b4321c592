import type { SchemaObject } from "../../../compiler/openapi/document.js";
import { type Repair, repairEachSchema } from "./repair.js";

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
  name: "valueObjects",
  summary: "replaced the getters of a class such as Currency or YearMonth with one text",
  apply: (document) =>
    repairEachSchema(document, (node, pointer) => {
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
    }),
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
  name: "mapAccessors",
  summary: "removed the accessors of a map, which are not its keys",
  apply: (document) =>
    repairEachSchema(document, (node) => {
      if (!showsAccessors(node)) return false;
      delete node.properties;
      return true;
    }),
};

function showsAccessors({ properties = {}, additionalProperties }: SchemaObject): boolean {
  const fields = Object.keys(properties);
  return (
    Boolean(additionalProperties) &&
    fields.includes("empty") &&
    fields.every((name) => ["empty", "all", "innerMap"].includes(name))
  );
}
