// What generated schemas are built from, beside Zod itself.
export {
  base64Text,
  date,
  dateTime,
  fieldsOf,
  file,
  type FileArgument,
  ifType,
  joined,
  jsonLiteral,
  time,
} from "./builders.js";
export { timed } from "./timed-pattern.js";
export { decimal, int64 } from "../../wire/schema/numbers.js";
export {
  contains,
  not,
  propertyCount,
  propertyNames,
  uniqueItems,
  when,
  whenPresent,
  withPatterns,
} from "./builders.js";
