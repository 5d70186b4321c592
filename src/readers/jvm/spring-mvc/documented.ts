import type { JsonObject } from "../../../text/json.js";
import type { Annotation } from "../model/annotations.js";
import { type Classpath, lastName } from "../model/classpath.js";
import { shapeOf } from "../model/library.js";
import { isDocumentedRequired, isHidden, withDocs } from "../schemas/docs.js";
import { parameterDocs } from "./controllers.js";
import type { Handler, Input } from "./types.js";

const TYPES: [RegExp, JsonObject][] = [
  [/^long$/i, { type: "integer", format: "int64" }],
  [/^int(?:eger)?$/i, { type: "integer" }],
  [/^boolean$/i, { type: "boolean" }],
];

/**
 * The parameters that only swagger annotations name. They count where the method can read
 * parameters by name: from a `@RequestParam Map`, or from the request itself.
 */
export function documentedInputs(
  { annotations, parameters }: Handler,
  classpath: Classpath,
): Input[] {
  const readsByName = parameters.some(
    (parameter) =>
      parameter.type.name.endsWith("ServletRequest") ||
      (shapeOf(parameter.type, classpath).kind === "map" &&
        parameter.annotations.some(({ name }) => name === "RequestParam")),
  );
  if (!readsByName) return [];
  return parameterDocs(annotations).flatMap((docs): Input[] => {
    const name = docs.string("name");
    const place = (docs.string("paramType") ?? docs.choice("in") ?? "query").toLowerCase();
    const isBound = parameters.some(
      (parameter) => parameter.name === name || parameter.annotations.includes(docs),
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
  const written =
    docs.types("dataTypeClass")[0]?.name ??
    docs.string("dataType", "ref") ??
    docs.nested("schema")[0]?.string("type") ??
    "";
  return TYPES.find(([pattern]) => pattern.test(lastName(written)))?.[1] ?? { type: "string" };
}
