import type { Report } from "../../diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../../openapi/source.js";
import { kebabCase } from "../../text/case.js";
import { pointerKeys } from "../../text/json.js";
import type { Dialect, RepairOptions } from "../dialect.js";
import { detectEnvelope, springEvidence } from "./detect.js";
import { type PresetName, PRESETS } from "./presets.js";
import { anyMethod } from "./repairs/any-method.js";
import { bearer } from "./repairs/bearer.js";
import { contextPath } from "./repairs/context-path.js";
import { credentials } from "./repairs/credentials.js";
import { dates } from "./repairs/dates.js";
import { decimals } from "./repairs/decimals.js";
import { files } from "./repairs/files.js";
import { formObjects } from "./repairs/form-objects.js";
import { frameworkRoutes } from "./repairs/framework-routes.js";
import { implicitParameters } from "./repairs/implicit-parameters.js";
import { indexedParameters } from "./repairs/indexed-parameters.js";
import { integers } from "./repairs/integers.js";
import { mediaTypes } from "./repairs/media-types.js";
import { openMaps } from "./repairs/open-maps.js";
import { optionalFilters } from "./repairs/optional-filters.js";
import { pageable } from "./repairs/pageable.js";
import { paging } from "./repairs/paging.js";
import { parameterNames } from "./repairs/parameter-names.js";
import { principal } from "./repairs/principal.js";
import { queryLists } from "./repairs/query-lists.js";
import { queryMaps } from "./repairs/query-maps.js";
import { queryObjects } from "./repairs/query-objects.js";
import type { Repair } from "./repairs/repair.js";
import { schemaNames } from "./repairs/schema-names.js";
import { textBodies } from "./repairs/text-bodies.js";
import { timeObjects } from "./repairs/time-objects.js";
import { wildcards } from "./repairs/wildcards.js";

// Order matters. What Spring injects goes before objects are flattened, flattening brings out the
// files inside them, and names change last because the other repairs know classes by name.
const REPAIRS: readonly Repair[] = [
  contextPath,
  frameworkRoutes,
  wildcards,
  mediaTypes,
  textBodies,
  credentials,
  bearer,
  principal,
  pageable,
  timeObjects,
  implicitParameters,
  parameterNames,
  optionalFilters,
  queryLists,
  integers,
  queryMaps,
  queryObjects,
  indexedParameters,
  formObjects,
  files,
  anyMethod,
  paging,
  dates,
  decimals,
  openMaps,
  schemaNames,
];

const PLACES_SHOWN = 3;

export const spring: Dialect<PresetName> = {
  title: "Spring",
  presets: PRESETS,
  repairNames: REPAIRS.map(({ name }) => name),
  detect: springEvidence,
  detectEnvelope,
  repair: repairDocument,
};

function repairDocument(
  original: OpenApiDocument,
  { repairs, preset }: RepairOptions,
  report: Report,
): OpenApiDocument {
  const document = structuredClone(original);
  for (const repair of REPAIRS) {
    if (repairs?.[repair.name] === false) continue;
    const pointers = repair.apply(document, { preset, report });
    if (pointers.length === 0) continue;
    report({
      severity: "info",
      code: `spring-${kebabCase(repair.name)}`,
      message: `Spring repair "${repair.name}" ${repair.summary}: ${listPlaces(pointers)}.`,
      fix: `If that is wrong for this service, set api.repairs.${repair.name} to false in mcp.yaml.`,
      location: { pointer: pointers[0] },
    });
  }
  return document;
}

function listPlaces(pointers: string[]): string {
  const places = [...new Set(pointers.map(placeOf))];
  const shown = places.slice(0, PLACES_SHOWN).join(", ");
  return places.length > PLACES_SHOWN ? `${shown} and ${places.length - PLACES_SHOWN} more` : shown;
}

/** The route or the component that a pointer is in. */
function placeOf(pointer: string): string {
  const [section = "", second = "", third = ""] = pointerKeys(pointer);
  if (section !== "paths") return third || section;
  return third === "parameters" ? second : `${third.toUpperCase()} ${second}`;
}
