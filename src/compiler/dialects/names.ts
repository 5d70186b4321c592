// The names that version 1 of the manifest accepts. The dialects that a command hands in give them meaning.

/** The values of `api.dialect`. */
export const DIALECT_NAMES = ["spring"] as const;

/** The values of `api.envelope`. Naming one also selects its dialect. */
export const PRESET_NAMES = ["ruoyi", "mall", "jeecg", "yudao", "pig"] as const;

/** The keys of `api.repairs`. */
export const REPAIR_NAMES = [
  "contextPath",
  "frameworkRoutes",
  "wildcards",
  "mediaTypes",
  "textBodies",
  "credentials",
  "bearer",
  "principal",
  "pageable",
  "timeObjects",
  "valueObjects",
  "mapAccessors",
  "implicitParameters",
  "parameterNames",
  "optionalFilters",
  "queryLists",
  "integers",
  "queryMaps",
  "queryObjects",
  "indexedParameters",
  "formObjects",
  "requestParts",
  "files",
  "anyMethod",
  "paging",
  "dates",
  "decimals",
  "openMaps",
  "nulls",
  "schemaNames",
] as const;

export type DialectName = (typeof DIALECT_NAMES)[number];
export type PresetName = (typeof PRESET_NAMES)[number];
export type RepairName = (typeof REPAIR_NAMES)[number];
