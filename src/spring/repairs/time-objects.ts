import { isObject, pointerTo, type JsonObject } from "../../text/json.js";
import { parametersOf, queryParameter, setParameters, type Parameter } from "../operations.js";
import { fieldNames, namedSchemas } from "../schemas.js";
import { repairOperations, type Repair } from "./repair.js";

/** Date and time classes that a spec shows by their getters, though they travel as text. */
const CLASSES: { getters: string[]; schema: JsonObject }[] = [
  {
    getters: ["hour", "minute", "second", "nano"],
    schema: { type: "string", description: "A time of day, such as 09:30:00." },
  },
  {
    getters: "year month date day hours minutes seconds nanos time timezoneOffset".split(" "),
    schema: { type: "string", format: "date-time" },
  },
];

export const timeObjects: Repair = {
  name: "timeObjects",
  summary: "replaced the getters of LocalTime and Timestamp with one text",
  apply(document) {
    const schemas = namedSchemas(document);
    const changed = Object.entries(schemas).flatMap(([name, schema]) => {
      const text = isObject(schema) && textFor(fieldNames(document, schema));
      if (!text || !/(^|\.)(LocalTime|Timestamp)$/.test(name)) return [];
      schemas[name] = text;
      return [pointerTo("/components/schemas", name)];
    });
    const regrouped = repairOperations(document, (site) => {
      const parameters = parametersOf(document, site);
      const joined = parameters.flatMap((parameter) => join(parameter, parameters));
      if (joined.length < parameters.length) setParameters(document, site, joined);
      return joined.length < parameters.length;
    });
    return [...changed, ...regrouped];
  },
};

/** springfox spreads one in a query as `start.hour`, `start.minute` and so on. The first stands for all. */
function join(parameter: Parameter, all: Parameter[]): Parameter[] {
  const owner = ownerOf(parameter);
  if (owner === undefined) return [parameter];
  const members = all.filter((other) => ownerOf(other) === owner);
  const text = textFor(members.map(({ name }) => name.slice(owner.length + 1)));
  if (!text) return [parameter];
  return members[0] === parameter ? [queryParameter(owner, text)] : [];
}

function ownerOf(parameter: Parameter): string | undefined {
  return parameter.in === "query" ? /^(.+)\.\w+$/.exec(parameter.name)?.[1] : undefined;
}

function textFor(names: string[]): JsonObject | undefined {
  const match = CLASSES.find(
    ({ getters }) => names.length >= 4 && names.every((name) => getters.includes(name)),
  );
  return match && { ...match.schema };
}
