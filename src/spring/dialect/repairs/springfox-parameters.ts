import { isObject } from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import type { OpenApiDocument, ParameterObject } from "../../../compiler/openapi/document.js";
import { removeParameters } from "../../../compiler/openapi/objects.js";
import { fieldNames, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf, operationsOf } from "../../../compiler/openapi/walk.js";
import { isSpringfox } from "../detect.js";
import { bindingKindOf, hasType, NOT_ASCII } from "../schemas.js";
import type { Repair } from "./repair.js";

/** Teams describe a JSON body's fields with `@ApiImplicitParam`. Sent in the query, they are lost. */
export const implicitParameters: Repair = {
  summary: "dropped query parameters that only describe the body's fields",
  when: isSpringfox,
  operation(entry) {
    const { document, query } = entry;
    const [type = "", media] = contentOf(document, entry.operation.requestBody)[0] ?? [];
    const fields = type.includes("json") ? fieldNames(document, media?.schema) : [];
    const copies = query.filter(
      ({ name, description }) => fields.includes(name) && description !== name,
    );
    return (
      copies.some((copy) => isUntyped(document, copy)) && removeParameters(document, entry, copies)
    );
  },
};

/** springfox gives a type to every parameter that the handler really takes. */
function isUntyped(document: OpenApiDocument, { schema }: ParameterObject): boolean {
  return (
    bindingKindOf(document, schema) === "scalar" && schemaOf(document, schema).type === undefined
  );
}

const IDENTIFIER = /^[a-z]\w*$/;

/** springfox publishes the `name` of a swagger annotation, which Spring knows nothing of. */
export const parameterNames: Repair = {
  summary: "swapped back a parameter's name and its description",
  when: isSpringfox,
  operation({ query, route, warn }) {
    const swapped = query.filter(
      ({ name, description }) =>
        NOT_ASCII.test(name) &&
        description !== undefined &&
        IDENTIFIER.test(description) &&
        !query.some((other) => other.name === description),
    );
    for (const parameter of swapped)
      Object.assign(parameter, { name: parameter.description, description: parameter.name });

    const doubtful = query.filter((parameter) => isDoubtful(parameter, query));
    if (doubtful.length > 0) {
      warn({
        code: "spring-parameter-name",
        message: `${route}: ${doubtful.map(({ name }) => `"${name}"`).join(", ")} may come from a swagger annotation's name. Spring binds the Java name, and ignores any other without an error.`,
        fix: "Convert from the source, or add the Java name under the tool's args, with `in: query`. If the name is right, set api.repairs.parameterNames to false.",
      });
    }
    return swapped.length > 0;
  },
};

/**
 * A name is doubtful if it is not ASCII, or is snake_case among camelCase names. springfox describes
 * a @RequestParam by its real name, so one that is its own description is trusted.
 */
function isDoubtful(
  { name, description = name }: ParameterObject,
  query: ParameterObject[],
): boolean {
  if (description === name) return false;
  const isAmongCamels = query.some((other) => /[a-z][A-Z]/.test(other.name));
  return NOT_ASCII.test(name) || (/[a-z]_[a-z]/.test(name) && isAmongCamels);
}

const MIN_SHARED_FIELDS = 3;

/**
 * springfox spreads a DTO into parameters, and requires those that saving it would. A model must
 * then make up a filter, and takes the few rows that match for all there are.
 */
export const optionalFilters: Repair = {
  summary: "made the fields of an entity or a nested object optional in a query",
  when: isSpringfox,
  operation({ document, query }) {
    // A @RequestParam is described by its own name, and really is required.
    const required = query.filter((each) => each.required && each.description !== each.name);
    if (required.length === 0) return false;

    const given = new Set(query.map(fieldOf));
    const spread = bodyFields(document).filter((fields) => {
      const shared = fields.filter((field) => given.has(field)).length;
      return shared >= MIN_SHARED_FIELDS && shared * 3 >= fields.length * 2;
    });
    const relaxed = required.filter(
      (each) => /^\w+\./.test(each.name) || spread.some((fields) => fields.includes(fieldOf(each))),
    );
    for (const parameter of relaxed) delete parameter.required;
    return relaxed.length > 0;
  },
};

const bodyFields = memoize((document: OpenApiDocument): string[][] =>
  operationsOf(document)
    .flatMap(({ operation }) => contentOf(document, operation.requestBody))
    .filter(([type]) => type.includes("json"))
    .map(([, { schema }]) => fieldNames(document, schema).map(normalised)),
);

function fieldOf({ name }: ParameterObject): string {
  return normalised(name.replace(/[.[].*/, ""));
}

/** A body has Jackson's names, and a query has the bean's. */
function normalised(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}

/** Spring binds a list from a repeated name. Sent as springfox 3 says, `a|b` is one value. */
export const queryLists: Repair = {
  summary: "made lists in a query repeat their name",
  when: isSpringfox,
  operation: ({ document, query }) => query.filter((each) => repairList(document, each)).length > 0,
};

function repairList(document: OpenApiDocument, parameter: ParameterObject): boolean {
  const { schema, style, explode } = parameter;
  if (!isObject(schema)) return false;
  // A `@RequestParam List` is declared as its element, and only `explode` shows that it is a list.
  if (explode === true && style === "form" && bindingKindOf(document, schema) === "scalar") {
    const { default: _, ...items } = schema;
    parameter.schema = { type: "array", items };
    return true;
  }
  // A `collectionFormat` that an author chose comes with `explode`.
  const isPiped = style === "pipeDelimited" && explode === undefined;
  if (isPiped) delete parameter.style;

  const hasItemsEnum =
    hasType(schema, "array") && Array.isArray(schema.enum) && !schema.enum.some(Array.isArray);
  if (hasItemsEnum) {
    schema.items = { enum: schema.enum, ...(isObject(schema.items) && schema.items) };
    delete schema.enum;
  }
  return isPiped || hasItemsEnum;
}
