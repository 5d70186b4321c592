import { follow } from "../../source/refs/resolver.js";
import { contentOf } from "../operations.js";
import { isText } from "./media-types.js";
import { repairOperations, type Repair } from "./repair.js";

/** A `@RequestBody String` gets the body as it came, so sent as JSON it would keep the quotes. */
export const textBodies: Repair = {
  name: "textBodies",
  summary: "made a String body go as it is, without JSON's quotes",
  apply: (document) =>
    repairOperations(document, ({ operation }) => {
      const [[type, media] = [], ...others] = contentOf(document, operation.requestBody);
      if (type !== "application/json" || others.length > 0) return false;
      if (!isText(document, media?.schema)) return false;
      const content = { "text/plain": media };
      operation.requestBody = { ...follow(document, operation.requestBody), content };
      return true;
    }),
};
