// The build puts this in place of the SDK's bindings to Node, which load Ajv at every start.
import { createRequire } from "node:module";
import type * as ajv from "@modelcontextprotocol/server/validators/ajv";

export const { process } = globalThis;

type Validator = Pick<ajv.AjvJsonSchemaValidator, "getValidator">;

/** Loads Ajv for the first schema. The SDK cannot wait for it, so `import()` will not do. */
export class DefaultJsonSchemaValidator implements Validator {
  #validator: Validator | undefined;

  getValidator: Validator["getValidator"] = (schema) => {
    if (!this.#validator) {
      const loaded = createRequire(import.meta.url)("./ajv.js") as typeof ajv;
      this.#validator = new loaded.AjvJsonSchemaValidator();
    }
    return this.#validator.getValidator(schema);
  };
}
