// A large generated file writes a repeated value once, in a table at its end, and elsewhere its name.
import { isObject, type JsonObject } from "./json.js";

export const SHARED_KEY = "$shared";
export const SHARED_MARK = "=";

/** Puts each shared value back, in place, and takes the table away. Its uses are then one object. */
export function expandShared<Data>(data: Data): Data {
  const holder: unknown = Array.isArray(data) ? data.at(-1) : data;
  const table = isObject(holder) && holder[SHARED_KEY];
  if (!isObject(table)) return data;
  if (Array.isArray(data)) data.pop();
  else delete (data as JsonObject)[SHARED_KEY];

  const expand = (node: JsonObject): void => {
    for (const key in node) {
      const value = node[key];
      if (typeof value === "object" && value !== null) expand(value as JsonObject);
      else if (typeof value === "string" && value[0] === SHARED_MARK && value in table)
        node[key] = table[value];
    }
  };
  expand(data as JsonObject);
  return data;
}
