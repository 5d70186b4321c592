import type {
  EncodingObject,
  SpecSchema,
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
} from "../../../compiler/openapi/document.js";
import { setParameters } from "../../../compiler/openapi/objects.js";
import { beanOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf, operationsOf, parametersOf } from "../../../compiler/openapi/walk.js";
import { queryParameter, type BindingKind, bindingKindOf } from "../schemas.js";
import { pagingParametersFor } from "./paging.js";
import { type Repair, repairOperations } from "./repair.js";

// An entity that is used as a filter can reach the whole domain model.
const MAX_DEPTH = 5;
const MAX_PARAMETERS = 150;

/** How Spring's binder wants what cannot be flattened: `items[0].city=a` and `params[k]=v`. */
export const BINDING_STYLES: Partial<
  Record<BindingKind, Pick<EncodingObject, "style" | "explode" | "x-style">>
> = {
  beans: { "x-style": "spring" },
  map: { style: "deepObject", explode: true },
};

/** Spring ignores the name of a DTO parameter: sent under it, the filter is dropped silently. */
export const queryObjects: Repair = {
  name: "queryObjects",
  summary: "flattened query objects into the parameters that Spring binds",
  apply(document, { report }) {
    const bodies = bodySchemas(document);
    return repairOperations(document, (entry) => {
      const parameters = parametersOf(document, entry);
      const objects = parameters.filter((parameter) => needsBinding(document, parameter));
      if (objects.length === 0) return false;

      // Spring gives one value to every field and parameter of that name, so each name is listed once.
      const taken = new Set(
        parameters
          .filter((other) => other.in === "query" || other.in === "path")
          .filter(
            (other) => !objects.includes(other) || bindingKindOf(document, other.schema) !== "bean",
          )
          .map(({ name }) => name),
      );
      const rebind = (parameter: ParameterObject): ParameterObject[] => {
        const kind = bindingKindOf(document, parameter.schema);
        if (kind === "beans") return [{ ...parameter, ...BINDING_STYLES.beans }];

        // What an entity requires in order to be saved, it does not require as a filter.
        const required = !bodies.has(schemaOf(document, parameter.schema));
        const { fields, cutAt } = flattenWithinLimits(document, parameter.schema, required);
        if (cutAt !== undefined) {
          report({
            severity: "warning",
            code: "spring-deep-query-object",
            message: `${entry.route}: "${parameter.name}" has too many nested fields, so those below level ${cutAt} are left out.`,
            fix: "Add any that you need under the tool's args, with `in: query`.",
            location: { pointer: entry.pointer },
          });
        }
        const fresh = fields.filter(({ name }) => !taken.has(name));
        for (const { name } of fresh) taken.add(name);
        return fresh;
      };
      const rebound = parameters.flatMap((one) => (objects.includes(one) ? rebind(one) : [one]));
      setParameters(document, entry, rebound);
      return true;
    });
  },
};

function bodySchemas(document: OpenApiDocument): Set<SchemaObject> {
  return new Set(
    operationsOf(document)
      .flatMap(({ operation }) => contentOf(document, operation.requestBody))
      .map(([, { schema }]) => schemaOf(document, schema)),
  );
}

/** A style other than the default was chosen by the spec's author, and is kept. */
function needsBinding(document: OpenApiDocument, parameter: ParameterObject): boolean {
  if (parameter.in !== "query" || parameter["x-style"] !== undefined) return false;
  // A paging object gets this far only when the `pageable` repair is switched off.
  if (pagingParametersFor(document, parameter.schema)) return false;
  const kind = bindingKindOf(document, parameter.schema);
  return (kind === "bean" || kind === "beans") && (parameter.style ?? "form") === "form";
}

function flattenWithinLimits(
  document: OpenApiDocument,
  schema: SpecSchema | undefined,
  required: boolean,
): { fields: ParameterObject[]; cutAt?: number } {
  let fields: ParameterObject[] = [];
  for (let depth = 1; depth <= MAX_DEPTH; depth++) {
    const deeper = flatten(document, schema, { prefix: "", required, depth, parents: [] });
    if (depth > 1 && deeper.length > Math.max(MAX_PARAMETERS, fields.length)) {
      return { fields, cutAt: depth - 1 };
    }
    fields = deeper;
  }
  return { fields };
}

interface Nesting {
  prefix: string;
  required: boolean;
  /** How many more levels to take. */
  depth: number;
  parents: SchemaObject[];
}

function flatten(
  document: OpenApiDocument,
  node: SpecSchema | undefined,
  nesting: Nesting,
): ParameterObject[] {
  const self = schemaOf(document, node);
  if (nesting.depth === 0 || nesting.parents.includes(self)) return [];
  const parents = [...nesting.parents, self];
  const bean = beanOf(document, self);

  return [...bean.properties].flatMap(([field, schema]): ParameterObject[] => {
    if (schema.readOnly === true) return [];
    const name = nesting.prefix + field;
    const required = nesting.required && bean.required.has(field);
    const kind = bindingKindOf(document, schema);
    if (kind === "bean") {
      const depth = nesting.depth - 1;
      return flatten(document, schema, { prefix: `${name}.`, required, depth, parents });
    }
    const isCycle = parents.includes(schemaOf(document, schemaOf(document, schema).items));
    if (isCycle) return [];
    return [
      { ...queryParameter(name, schema), ...(required && { required }), ...BINDING_STYLES[kind] },
    ];
  });
}
