import { isObject, pointerTo, type JsonObject } from "../../../text/json.js";
import { parametersOf, queryParameter, setParameters, type Parameter } from "../operations.js";
import { fieldNames, namedSchemas } from "../schemas.js";
import { repairOperations, type Repair } from "./repair.js";

const TIME_GETTERS = ["hour", "minute", "second", "nano"];
const DAY_GETTERS =
  "year month monthValue dayOfMonth dayOfWeek dayOfYear chronology era leapYear".split(" ");
/** springfox adds `Req`, `Res` or `_1` where getters and setters differ, and merging adds a group's name. */
const CLASS_NAME = /(^|\.)(LocalTime|Timestamp)(?![a-z])/;

/** Date and time classes that a spec shows by their getters, though they travel as text. */
const CLASSES: { getters: string[]; schema: JsonObject }[] = [
  {
    getters: TIME_GETTERS,
    schema: { type: "string", description: "A time of day, such as 09:30:00." },
  },
  {
    getters: "year month date day hours minutes seconds nanos time timezoneOffset".split(" "),
    schema: { type: "string", format: "date-time" },
  },
  // These two are spread only as the elements of a list.
  { getters: DAY_GETTERS, schema: { type: "string", format: "date" } },
  {
    getters: [...DAY_GETTERS, ...TIME_GETTERS],
    schema: { type: "string", format: "date-time" },
  },
];

export const timeObjects: Repair = {
  name: "timeObjects",
  summary: "replaced the getters of a date or a time with one text",
  apply(document) {
    const schemas = namedSchemas(document);
    const changed = Object.entries(schemas).flatMap(([name, schema]) => {
      const text = isObject(schema) && textFor(fieldNames(document, schema));
      if (!text || !CLASS_NAME.test(name)) return [];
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
  const getters = members.map(({ name }) => name.slice(owner.length + 1).replace(/\..*/, ""));
  const text = textFor(getters);
  if (!text) return [parameter];
  if (members[0] !== parameter) return [];
  const list = owner.replace(/\[0\]$/, "");
  return [queryParameter(list, list === owner ? text : { type: "array", items: text })];
}

function ownerOf(parameter: Parameter): string | undefined {
  return parameter.in === "query"
    ? /^(.+?)(\.chronology)?\.\w+$/.exec(parameter.name)?.[1]
    : undefined;
}

function textFor(names: string[]): JsonObject | undefined {
  const match = CLASSES.find(
    ({ getters }) =>
      names.length >= 4 &&
      names.every((name) => getters.includes(name)) &&
      (!getters.includes("monthValue") || names.includes("monthValue")),
  );
  return match && { ...match.schema };
}
