import { isObject } from "../../../text/json.js";
import { walk } from "../walk.js";
import type { Repair } from "./repair.js";

/** Java's `Object` is declared as a JSON object, which would refuse the text and numbers that such maps hold. */
export const openMaps: Repair = {
  name: "openMaps",
  summary: "let a Map<String, Object> hold any value",
  apply(document) {
    const changed: string[] = [];
    walk(document, (node, pointer) => {
      const values = node.additionalProperties;
      if (!isObject(values) || values.type !== "object" || Object.keys(values).length > 1) return;
      node.additionalProperties = true;
      changed.push(pointer);
    });
    return changed;
  },
};
