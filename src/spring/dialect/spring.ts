import { kebabCase } from "../../base/case.js";
import { pointerKeys } from "../../base/json.js";
import type { Report } from "../../compiler/diagnostics/diagnostic.js";
import type { Dialect, RepairOptions } from "../../compiler/dialects/dialect.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { operationsOf, parametersOf } from "../../compiler/openapi/walk.js";
import type { Quirks } from "../../contract/api-settings.js";
import { springEvidence } from "./detect.js";
import { PRESETS } from "./presets.js";
import { formObjects, mediaTypes, textBodies } from "./repairs/bodies.js";
import { dates, timeObjects } from "./repairs/dates.js";
import { files, requestParts } from "./repairs/files.js";
import { decimals, integers, openMaps, nulls, schemaNames } from "./repairs/java-types.js";
import { pageable, pagingRepair } from "./repairs/paging.js";
import { indexedParameters, queryMaps } from "./repairs/query-collections.js";
import { queryObjects } from "./repairs/query-objects.js";
import type { Repair } from "./repairs/repair.js";
import { anyMethod, contextPath, frameworkRoutes, wildcards } from "./repairs/routes.js";
import { bearer, credentials, principal } from "./repairs/security.js";
import {
  implicitParameters,
  optionalFilters,
  parameterNames,
  queryLists,
} from "./repairs/springfox-parameters.js";
import { mapAccessors, valueObjects } from "./repairs/value-objects.js";
import { bodySchema, classOf } from "./schemas.js";

// The order matters. Parameters that Spring injects are dropped before objects are flattened.
// Flattening exposes the files inside objects, so `files` follows it. Schemas are renamed last,
// because the other repairs recognise classes by name.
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
  valueObjects,
  mapAccessors,
  implicitParameters,
  parameterNames,
  optionalFilters,
  queryLists,
  integers,
  queryMaps,
  queryObjects,
  indexedParameters,
  formObjects,
  requestParts,
  files,
  anyMethod,
  pagingRepair,
  dates,
  decimals,
  openMaps,
  nulls,
  schemaNames,
];

const LOCATIONS_SHOWN = 3;

export const SPRING_QUIRKS: Quirks = {
  // Spring Security then answers 401, where it would redirect to its login page.
  defaultHeaders: { "x-requested-with": "XMLHttpRequest" },
  // Spring checks `consumes` before any handler runs, and its specs omit that where there is no body.
  typesEmptyBody: true,
  // Services forward a stranger to their front end.
  htmlMeansLogin: true,
  // A servlet has this charset until someone sets another, and handlers write UTF-8 bytes under it.
  defaultLabel: "iso-8859-1",
  forbiddenWriteHint:
    "If the account has this permission, the cause may be Spring Security's CSRF protection, which must be off for calls that carry a token.",
};

export const spring: Dialect = {
  title: "Spring",
  presets: PRESETS,
  quirks: SPRING_QUIRKS,
  stringsMayBeJson: true,
  detect: springEvidence,
  repair: repairDocument,
};

function repairDocument(
  original: OpenApiDocument,
  { repairs, preset }: RepairOptions,
  report: Report,
): OpenApiDocument {
  reportIgnoredValues(original, report);
  const document = structuredClone(original);
  for (const repair of REPAIRS) {
    if (repairs?.[repair.name] === false) continue;
    const pointers = repair.apply(document, { preset, report });
    if (pointers.length === 0) continue;
    report({
      severity: "info",
      code: `spring-${kebabCase(repair.name)}`,
      message: `Spring repair "${repair.name}" ${repair.summary}: ${listLocations(pointers)}.`,
      fix: `If that is wrong for this service, set api.repairs.${repair.name} to false in mcp.yaml.`,
      location: { pointer: pointers[0] },
    });
  }
  return document;
}

function listLocations(pointers: string[]): string {
  const locations = [...new Set(pointers.map(locationOf))];
  const shown = locations.slice(0, LOCATIONS_SHOWN).join(", ");
  return locations.length > LOCATIONS_SHOWN
    ? `${shown} and ${locations.length - LOCATIONS_SHOWN} more`
    : shown;
}

/** The route or the component that a pointer is in. */
function locationOf(pointer: string): string {
  const [section = "", second = "", third = ""] = pointerKeys(pointer);
  if (section !== "paths") return third || section;
  return third === "parameters" ? second : `${third.toUpperCase()} ${second}`;
}

/** Warns where a spec hints that the service would answer 200 and ignore a value. No repair can tell the right one. */
function reportIgnoredValues(document: OpenApiDocument, report: Report): void {
  for (const entry of operationsOf(document)) {
    const warn = (message: string, fix: string): void =>
      report({
        severity: "warning",
        code: "spring-ignored-value",
        message: `${entry.route} ${message}`,
        fix: `Convert from source, or ${fix}.`,
        location: { pointer: entry.pointer },
      });
    const parameters = parametersOf(document, entry);
    const classes = parameters.map(({ schema }) => classOf(schema));
    const isEntity = (name: string): boolean => /^(?:Http|Request)Entity/.test(name);
    if (
      [...classes, classOf(bodySchema(document, entry))].some(isEntity) ||
      parameters.some(({ name }) => /^(?:http|request)Entity$/.test(name))
    ) {
      warn(
        "takes an HttpEntity, which the spec does not show as the body that it is.",
        "describe the body in an overlay",
      );
    }
    if (classes.filter((name) => name === "Pageable").length > 1) {
      warn(
        "takes several Pageables, which Spring tells apart by a prefix that the spec lacks.",
        "add the real parameters under args, as in `claims_page: { in: query, type: integer, optional: true }`",
      );
    }
  }
}
