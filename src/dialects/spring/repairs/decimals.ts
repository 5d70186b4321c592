import { hasType } from "../schemas.js";
import { walk } from "../walk.js";
import type { Repair } from "./repair.js";

/** `double` and `float` have formats, so a bare number is a `BigDecimal`, and usually money. */
export const decimals: Repair = {
  name: "decimals",
  summary: "marked BigDecimal fields, so that they keep their digits",
  apply(document) {
    const changed: string[] = [];
    walk(document, (node, pointer) => {
      if (!hasType(node, "number") || hasType(node, "string")) return;
      // springfox 3 has a format of its own for it.
      if (node.format !== undefined && node.format !== "bigdecimal") return;
      node.format = "decimal";
      changed.push(pointer);
    });
    return changed;
  },
};
