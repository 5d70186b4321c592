import type { JsonObject } from "../../../base/json.js";
import type { Application } from "../application.js";
import type { Annotation } from "../model/annotations.js";
import { lastName } from "../model/classpath.js";
import { shapeOf } from "../model/library.js";
import { isDocumentedRequired, isHidden, withDocs } from "../schemas/docs.js";
import { parameterDocs } from "./controllers.js";
import { claimsFromQuery } from "./injected.js";
import type { Handler, HandlerParameter, Input } from "./types.js";

const TYPES: [RegExp, JsonObject][] = [
  [/^long$/i, { type: "integer", format: "int64" }],
  [/^int(?:eger)?$/i, { type: "integer" }],
  [/^boolean$/i, { type: "boolean" }],
];

/**
 * The parameters that only swagger annotations name. They count where the method can read
 * parameters by name: from a `@RequestParam Map`, from the request itself, or through a resolver.
 */
export function documentedInputs(
  { annotations, parameters }: Handler,
  application: Application,
): Input[] {
  const { classpath } = application;
  const claims = claimsFromQuery(application);
  const readsParameters = (parameter: HandlerParameter): boolean =>
    parameter.type.name.endsWith("ServletRequest") ||
    (/^(?:Pageable|Sort)$/.test(parameter.type.name) && isHidden(parameter.annotations)) ||
    [parameter.type, ...parameter.annotations].some(({ name }) => claims.includes(name)) ||
    (shapeOf(parameter.type, classpath).kind === "map" &&
      parameter.annotations.some(({ name }) => name === "RequestParam"));
  if (!parameters.some(readsParameters)) return [];
  return parameterDocs(annotations).flatMap((docs): Input[] => {
    const name = docs.string("name");
    const place = (docs.string("paramType") ?? docs.choice("in") ?? "query").toLowerCase();
    const isBound = parameters.some(
      (parameter) =>
        !readsParameters(parameter) &&
        (parameter.name === name || parameter.annotations.includes(docs)),
    );
    if (!name || isBound || isHidden([docs]) || (place !== "query" && place !== "header"))
      return [];
    return [
      {
        name,
        source: place,
        schema: withDocs(schemaOf(docs), [docs]),
        required: isDocumentedRequired([docs]),
      },
    ];
  });
}

function schemaOf(docs: Annotation): JsonObject {
  const [list] = docs.nested("array");
  if (list) return { type: "array", items: schemaOf(list) };
  const written =
    docs.types("dataTypeClass")[0]?.name ??
    docs.string("dataType", "ref") ??
    docs.nested("schema")[0]?.string("type") ??
    "";
  return TYPES.find(([pattern]) => pattern.test(lastName(written)))?.[1] ?? { type: "string" };
}
