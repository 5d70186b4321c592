import type { JsonObject } from "../../../base/json.js";
import { usualPagingRoleOf } from "../../../wire/paging-fields.js";
import type { SpringSettings } from "../build/settings.js";
import { named } from "../model/annotations.js";
import type { BoundField } from "../schemas/binder-schemas.js";
import type { HandlerParameter } from "./types.js";
import type { MethodCall } from "../syntax.js";

function optional(name: string, schema: JsonObject): BoundField {
  return { name, schema, required: false };
}

/** What Spring Data reads for a `Pageable` or a `Sort`. */
export function springDataFields(
  { annotations }: HandlerParameter,
  paged: boolean,
  settings: SpringSettings,
): BoundField[] {
  const setting = (name: string): string | undefined => settings.get(`spring.data.web.${name}`);
  const qualifier = named(annotations, "Qualifier")?.string("value");
  const scoped = qualifier ? `${qualifier}_` : "";
  const prefix = `${setting("pageable.prefix") ?? ""}${scoped}`;
  const sort = optional(scoped + (setting("sort.sort-parameter") ?? "sort"), {
    type: "array",
    items: { type: "string" },
    description: "Each is a property, or `property,desc`.",
  });
  if (!paged) return [sort];

  const first = setting("pageable.one-indexed-parameters") === "true" ? 1 : 0;
  const defaults = named(annotations, "PageableDefault");
  const size = defaults
    ? (defaults.number("size") ?? defaults.number("value") ?? 10)
    : Number(setting("pageable.default-page-size")) || 20;
  return [
    optional(prefix + (setting("pageable.page-parameter") ?? "page"), {
      type: "integer",
      minimum: first,
      default: first,
      description: `Page number, from ${first}.`,
    }),
    optional(prefix + (setting("pageable.size-parameter") ?? "size"), {
      type: "integer",
      minimum: 1,
      maximum: Number(setting("pageable.max-page-size")) || 2000,
      default: size,
      description: "Items on a page.",
    }),
    sort,
  ];
}

const SIZE = { type: "integer", minimum: 1, description: "Items on a page." };
const BY_ROLE: Record<string, JsonObject> = {
  page: { type: "integer", minimum: 1, description: "Page number, from 1." },
  size: SIZE,
  limit: SIZE,
  offset: { type: "integer", minimum: 0, description: "How many items to skip." },
};
const SORTING: [names: RegExp, schema: JsonObject][] = [
  [
    /^(?:orderBy(?:Column)?|sort(?:By|Field)?|column)$/,
    { type: "string", description: "The property to sort by." },
  ],
  [/^isAsc$/, { type: "string", enum: ["asc", "desc"], description: "The direction of the sort." }],
  [/^(?:order|sortOrder)$/, { type: "string", description: "The order of the sort." }],
];
const RUOYI_DEFAULTS = new Map([
  ["pageNum", 1],
  ["pageSize", 10],
]);

/** A parameter that code reads from the request, if its name is one for paging or sorting. */
export function pagingField(name: string): BoundField | undefined {
  const schema =
    BY_ROLE[usualPagingRoleOf(name) ?? ""] ?? SORTING.find(([names]) => names.test(name))?.[1];
  return schema && optional(name, { ...schema });
}

/** The parameters that RuoYi's `startPage()` takes from the request. */
export function ruoYiPagingIn(calls: MethodCall[]): BoundField[] {
  const [pages, sorts] = ["startPage", "startOrderBy"].map((name) =>
    calls.some((call) => isUnqualifiedCall(call, name)),
  );
  const names = [
    ...(pages ? RUOYI_DEFAULTS.keys() : []),
    ...(pages || sorts ? ["orderByColumn", "isAsc"] : []),
  ];
  return names.map((name) =>
    optional(name, { ...pagingField(name)?.schema, default: RUOYI_DEFAULTS.get(name) }),
  );
}

/** RuoYi's `startPage()` takes no arguments. PageHelper's own is handed values from the signature. */
export function isUnqualifiedCall(call: MethodCall, name: string): boolean {
  return call.name === name && call.args.length === 0;
}
