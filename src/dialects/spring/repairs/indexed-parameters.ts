import { isObject, type JsonObject } from "../../../text/json.js";
import { parametersOf, setParameters, type Parameter } from "../operations.js";
import { BINDING_STYLES } from "./query-objects.js";
import { repairOperations, type Repair } from "./repair.js";

const INDEX = "[0].";

/** springfox shows a list of beans as its first element, `items[0].city`, so no second fits. */
export const indexedParameters: Repair = {
  name: "indexedParameters",
  summary: "regrouped parameters such as items[0].city into lists",
  apply: (document) =>
    repairOperations(document, (site) => {
      const parameters = parametersOf(document, site);
      const query = parameters.filter((parameter) => parameter.in === "query");
      const names = new Set(query.map(({ name }) => name));
      const indexed = query.filter(({ name }) => name.includes(INDEX) && !names.has(listOf(name)));
      if (indexed.length === 0) return false;

      const regrouped = parameters.flatMap((parameter): Parameter[] => {
        if (!indexed.includes(parameter)) return [parameter];
        const list = listOf(parameter.name);
        const members = indexed.filter(({ name }) => listOf(name) === list);
        if (members[0] !== parameter) return [];
        const fields = members.map((member) => ({
          path: member.name.slice(list.length + INDEX.length).split("."),
          parameter: member,
        }));
        const schema = { type: "array", items: beanFrom(fields) };
        return [{ name: list, in: "query", schema, ...BINDING_STYLES.beans }];
      });
      setParameters(document, site, regrouped);
      return true;
    }),
};

function listOf(name: string): string {
  return name.slice(0, name.indexOf(INDEX));
}

interface Field {
  /** What is left of the name, such as `books[0]` and `id`. */
  path: string[];
  parameter: Parameter;
}

function beanFrom(fields: Field[]): JsonObject {
  const properties = new Map<string, JsonObject>();
  const required: string[] = [];
  for (const { path, parameter } of fields) {
    const [head = ""] = path;
    const name = head.replace(/\[0\]$/, "");
    if (properties.has(name)) continue;

    let schema: JsonObject;
    if (path.length === 1) {
      const { description } = parameter;
      schema = {
        ...(isObject(parameter.schema) && parameter.schema),
        ...(description !== undefined && { description }),
      };
      if (parameter.required === true) required.push(name);
    } else {
      schema = beanFrom(
        fields
          .filter((field) => field.path[0] === head && field.path.length > 1)
          .map((field) => ({ ...field, path: field.path.slice(1) })),
      );
    }
    properties.set(name, name === head ? schema : { type: "array", items: schema });
  }
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
}
