import { kebabCase } from "../../base/case.js";
import { pointerKeys } from "../../base/json.js";
import { someOf } from "../../base/plural.js";
import type { Report } from "../../compiler/diagnostics/diagnostic.js";
import type { Dialect, RepairOptions } from "../../compiler/dialects/dialect.js";
import type { RepairName } from "../../compiler/dialects/names.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import type { Quirks } from "../../contract/api-settings.js";
import { springEvidence } from "./detect.js";
import { PRESETS } from "./presets.js";
import { files, formObjects, mediaTypes, requestParts, textBodies } from "./repairs/bodies.js";
import { dates, timeObjects } from "./repairs/dates.js";
import {
  decimals,
  integers,
  mapAccessors,
  nulls,
  openMaps,
  schemaNames,
  valueObjects,
} from "./repairs/java-types.js";
import { pageable, presetPaging } from "./repairs/paging.js";
import { indexedParameters, queryMaps, queryObjects } from "./repairs/queries.js";
import { applyRepair, type Repair, springOperations } from "./repairs/repair.js";
import { anyMethod, contextPath, frameworkRoutes, wildcards } from "./repairs/routes.js";
import { bearer, credentials, principal } from "./repairs/security.js";
import {
  implicitParameters,
  optionalFilters,
  parameterNames,
  queryLists,
} from "./repairs/springfox-parameters.js";
import { classOf } from "./schemas.js";

// The order matters. Parameters that Spring injects are dropped before objects are flattened.
// Flattening exposes the files inside objects, so `files` follows it. Schemas are renamed last,
// because the other repairs recognise classes by name.
const REPAIRS: Record<RepairName, Repair> = {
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
  paging: presetPaging,
  dates,
  decimals,
  openMaps,
  nulls,
  schemaNames,
};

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
  for (const [name, repair] of Object.entries(REPAIRS)) {
    if (repairs?.[name] === false) continue;
    const pointers = applyRepair(repair, document, report, preset);
    if (pointers.length === 0) continue;
    const places = someOf([...new Set(pointers.map(locationOf))], LOCATIONS_SHOWN);
    report({
      severity: "info",
      code: `spring-${kebabCase(name)}`,
      message: `Spring repair "${name}" ${repair.summary}: ${places}.`,
      fix: `If that is wrong for this service, set api.repairs.${name} to false in mcp.yaml.`,
      location: { pointer: pointers[0] },
    });
  }
  return document;
}

/** The route or the component that a pointer is in. */
function locationOf(pointer: string): string {
  const [section = "", second = "", third = ""] = pointerKeys(pointer);
  if (section !== "paths") return third || section;
  return third === "parameters" ? second : `${third.toUpperCase()} ${second}`;
}

/** Warns where a spec hints that the service would answer 200 and ignore a value. No repair can tell the right one. */
function reportIgnoredValues(document: OpenApiDocument, report: Report): void {
  for (const { route, parameters, body, warn } of springOperations(document, report)) {
    const ignores = (what: string, remedy: string): void =>
      warn({
        code: "spring-ignored-value",
        message: `${route} ${what}`,
        fix: `Convert from source, or ${remedy}.`,
      });
    const classes = parameters.map(({ schema }) => classOf(schema));
    const isEntity = (name: string): boolean => /^(?:Http|Request)Entity/.test(name);
    if (
      [...classes, classOf(body)].some(isEntity) ||
      parameters.some(({ name }) => /^(?:http|request)Entity$/.test(name))
    ) {
      ignores(
        "takes an HttpEntity, which the spec does not show as the body that it is.",
        "describe the body in an overlay",
      );
    }
    if (classes.filter((name) => name === "Pageable").length > 1) {
      ignores(
        "takes several Pageables, which Spring tells apart by a prefix that the spec lacks.",
        "add the real parameters under args, as in `claims_page: { in: query, type: integer, optional: true }`",
      );
    }
  }
}
